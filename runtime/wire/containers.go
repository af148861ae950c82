package wire

import (
	"bytes"
	"encoding"
	"fmt"
	"iter"
	"slices"
)

// A slice or map starts with a count: 0 for nil, otherwise its length plus one.

// fits reports whether a length is within its limit, and refuses the field if it is not.
func (p *Packer) fits(n, limit int, field string) bool {
	if n > limit {
		p.Refuse(field, fmt.Errorf("%w: %d, and len=%d", ErrTooLong, n, limit))
	}
	return n <= limit
}

// length writes the count that starts a container, and reports whether the elements must follow.
func (p *Packer) length(w *Writer, n int, isNil bool, limit int, field string) bool {
	if isNil || !p.fits(n, limit, field) {
		w.Count(0)
		return false
	}
	w.Count(uint64(n) + 1)
	return true
}

// length reads the count that starts a container. Each element takes at least elemBits, so a count
// that the rest of the input could not hold is refused before anything is allocated.
func (r *Reader) length(limit, elemBits int, field string) (n int, present bool) {
	count := r.Count()
	if count == 0 {
		return 0, false
	}
	n = r.capped(count-1, limit, field)
	if int64(n)*int64(elemBits) > int64(r.Remaining()) {
		r.Fail(errCount)
	}
	if r.Err() != nil {
		return 0, false
	}
	return n, true
}

// Text writes a string of at most limit bytes.
func (p *Packer) Text(w *Writer, s string, limit int, field string) {
	if !p.fits(len(s), limit, field) {
		s = ""
	}
	w.Text(s)
}

// Bytes writes a byte slice of at most limit bytes.
func (p *Packer) Bytes(w *Writer, b []byte, limit int, field string) {
	if p.length(w, len(b), b == nil, limit, field) {
		w.Raw(b)
	}
}

// Bytes reads a byte slice that [Packer.Bytes] wrote, and returns a copy that does not share the input's memory.
func (r *Reader) Bytes(limit int, field string) []byte {
	n, present := r.length(limit, 8, field)
	if !present {
		return nil
	}
	return append([]byte{}, r.Raw(uint64(n))...)
}

// WriteSlice writes the count of s and returns how many elements must follow.
func WriteSlice[S ~[]E, E any](p *Packer, w *Writer, s S, limit int, field string) int {
	if !p.length(w, len(s), s == nil, limit, field) {
		return 0
	}
	return len(s)
}

// ReadSlice reads a slice's length, points dst at a new slice of that length, and returns the length. elemBits is
// the fewest bits that an element takes, and is used to refuse a length that the input could not hold.
func ReadSlice[S ~[]E, E any](r *Reader, dst *S, limit, elemBits int, field string) int {
	n, present := r.length(limit, elemBits, field)
	*dst = nil
	if present {
		*dst = make(S, n)
	}
	return n
}

// ReadPointer reads whether a value follows and, if so, points dst at a new one.
func ReadPointer[P ~*E, E any](r *Reader, dst *P) bool {
	*dst = nil
	if r.Bool() && r.Err() == nil {
		*dst = new(E)
	}
	return *dst != nil
}

// entry is the position of one encoded map entry in a writer's buffer.
type entry struct {
	// start is the offset of the entry's first byte.
	start int
	// end is the offset after the entry's last byte.
	end int
}

// WriteMap writes the count of m, and returns the entries that the caller must write. The caller calls
// [Packer.EndEntry] after each entry, and passes mark to [Packer.SortEntries] after the last.
func WriteMap[M ~map[K]V, K comparable, V any](
	p *Packer, w *Writer, m M, limit int, field string,
) (entries M, mark int) {
	if !p.length(w, len(m), m == nil, limit, field) {
		m = nil
	}
	mark = len(p.entries)
	w.Align()
	p.entries = append(p.entries, entry{end: w.Len() / 8})
	return m, mark
}

// Entries iterates over a map, and yields a pointer to a copy of each value. Generated code cannot make
// the copy itself, because go vet forbids copying a type that holds a lock.
func Entries[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		for key, value := range m {
			if !yield(key, &value) {
				return
			}
		}
	}
}

// EndEntry pads the map entry that was just written to a whole byte, and records its position for [Packer.SortEntries].
func (p *Packer) EndEntry(w *Writer) {
	w.Align()
	p.entries = append(p.entries, entry{start: p.entries[len(p.entries)-1].end, end: w.Len() / 8})
}

// SortEntries puts a map's entries in the order of their encoded keys, so that
// equal maps give equal bytes whatever the type of key.
func (p *Packer) SortEntries(w *Writer, mark int) {
	start, entries := p.entries[mark].end, p.entries[mark+1:]
	p.entries = p.entries[:mark]
	slices.SortFunc(entries, func(a, b entry) int {
		return bytes.Compare(w.buf[a.start:a.end], w.buf[b.start:b.end])
	})
	p.sorted = p.sorted[:0]
	for _, e := range entries {
		p.sorted = append(p.sorted, w.buf[e.start:e.end]...)
	}
	copy(w.buf[start:], p.sorted)
}

// ReadMap reads a count, points dst at a new map and returns how many entries follow.
func ReadMap[M ~map[K]V, K comparable, V any](r *Reader, dst *M, limit, entryBits int, field string) int {
	n, present := r.length(limit, entryBits, field)
	r.Align()
	*dst = nil
	if present {
		*dst = make(M, n)
	}
	return n
}

// NewEntry returns a zero key and value for m.
func NewEntry[M ~map[K]V, K comparable, V any](M) (key K, value V) { return key, value }

// AddEntry reads the padding that ends a map entry, and stores the entry. It fails r if the key is in m already.
func AddEntry[M ~map[K]V, K comparable, V any](r *Reader, m M, key K, value *V) {
	r.Align()
	if _, taken := m[key]; taken {
		r.Fail(errDuplicate)
	}
	m[key] = *value
}

// Custom writes the bytes that v marshals to.
func (p *Packer) Custom(w *Writer, v encoding.BinaryMarshaler, limit int, field string) {
	data, err := marshal(v)
	if err != nil {
		p.Refuse(field, err)
	}
	if !p.fits(len(data), limit, field) {
		data = nil
	}
	w.Count(uint64(len(data)))
	w.Raw(data)
}

// marshal calls MarshalBinary and turns a panic into an error, because a peer may have chosen the value.
func marshal(v encoding.BinaryMarshaler) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("MarshalBinary panicked: %v", cause)
		}
	}()
	return v.MarshalBinary()
}

// ReadCustom reads the bytes that [Packer.Custom] wrote, and unmarshals them into a fresh value.
func ReadCustom[T any, P interface {
	*T
	encoding.BinaryUnmarshaler
}](r *Reader, dst P, limit int, field string) {
	data := r.Raw(uint64(r.capped(r.Count(), limit, field)))
	if r.Err() != nil {
		return
	}
	// These bytes come from a peer, so a panic in UnmarshalBinary must not end the process.
	defer func() {
		if cause := recover(); cause != nil {
			r.Refuse(field, fmt.Errorf("%w: UnmarshalBinary panicked: %v", ErrMalformed, cause))
		}
	}()
	SetZero((*T)(dst))
	if err := dst.UnmarshalBinary(bytes.Clone(data)); err != nil {
		r.Refuse(field, fmt.Errorf("%w: %w", ErrMalformed, err))
	}
}
