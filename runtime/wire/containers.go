package wire

import (
	"bytes"
	"encoding"
	"fmt"
	"iter"
	"slices"
)

// A slice or map starts with a count: 0 for nil, otherwise its length plus one.

func (p *Packer) fits(n, limit int, field string) bool {
	if n > limit {
		p.Refuse(field, fmt.Errorf("%w: %d, and len=%d", ErrTooLong, n, limit))
	}
	return n <= limit
}

func (p *Packer) length(w *Writer, n int, isNil bool, limit int, field string) bool {
	if isNil || !p.fits(n, limit, field) {
		w.Count(0)
		return false
	}
	w.Count(uint64(n) + 1)
	return true
}

// length reads a container's count and checks it against the input that is
// left, given the least that an element takes.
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

// Bytes reads what [Packer.Bytes] wrote into new memory.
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

// ReadSlice reads a count, gives dst that many new elements and returns it.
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

// entry is where one key and value lie in a writer, in bytes.
type entry struct{ start, end int }

// WriteMap writes the count of m and returns the entries that must follow, each
// closed by [Packer.EndEntry], and the mark to give [Packer.SortEntries] after them.
func WriteMap[M ~map[K]V, K comparable, V any](p *Packer, w *Writer, m M, limit int, field string) (entries M, mark int) {
	if !p.length(w, len(m), m == nil, limit, field) {
		m = nil
	}
	mark = len(p.entries)
	w.Align()
	p.entries = append(p.entries, entry{end: w.Len() / 8})
	return m, mark
}

// Entries visits a map. It points at a copy of each value, which vet may forbid generated code to make.
func Entries[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		for key, value := range m {
			if !yield(key, &value) {
				return
			}
		}
	}
}

// EndEntry closes a map entry.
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

// AddEntry closes a map entry and stores it.
func AddEntry[M ~map[K]V, K comparable, V any](r *Reader, m M, key K, value *V) {
	r.Align()
	if _, taken := m[key]; taken {
		r.Fail(errDuplicate)
	}
	m[key] = *value
}

// Custom writes the bytes that v marshals to.
func (p *Packer) Custom(w *Writer, v encoding.BinaryMarshaler, limit int, field string) {
	data, err := v.MarshalBinary()
	if err != nil {
		p.Refuse(field, err)
	}
	if !p.fits(len(data), limit, field) {
		data = nil
	}
	w.Count(uint64(len(data)))
	w.Raw(data)
}

// ReadCustom unmarshals what [Packer.Custom] wrote into a fresh value.
func ReadCustom[T any, P interface {
	*T
	encoding.BinaryUnmarshaler
}](r *Reader, dst P, limit int, field string) {
	data := r.Raw(uint64(r.capped(r.Count(), limit, field)))
	if r.Err() != nil {
		return
	}
	// A peer chooses these bytes, and must not be able to end the process with them.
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
