package wire

import (
	"encoding/binary"
	"math/bits"
)

// Reader unpacks what a [Writer] packed. Past the end of its input it reads zeros, and it keeps its
// first error. A caller therefore needs to check [Reader.Err] only once, before it uses what it has read.
type Reader struct {
	buf []byte
	// pos is the number of bits that have been read. It may be past the end of buf.
	pos uint
	// tail holds the last eight bytes of buf, or all of buf if buf is shorter. Peek uses tail where
	// loading a whole word from buf would run past the end.
	tail uint64
	// tailPos is the position in buf of the first bit of tail.
	tailPos uint
	// err is the first failure, apart from reading past the end.
	err error
	// blobDecoder is nil if blobs are read whole.
	blobDecoder BlobDecoder
}

// ReaderOn returns a Reader at the start of buf.
func ReaderOn(buf []byte) Reader {
	if last := len(buf) - 8; last >= 0 {
		return Reader{buf: buf, tail: binary.LittleEndian.Uint64(buf[last:]), tailPos: 8 * uint(last)}
	}
	var tail uint64
	for i, b := range buf {
		tail |= uint64(b) << (8 * i & 63)
	}
	return Reader{buf: buf, tail: tail}
}

// Peek returns at least the next 57 bits, and does not consume them.
func (r *Reader) Peek() uint64 {
	if r.pos < r.tailPos {
		at := r.pos >> 3
		return binary.LittleEndian.Uint64(r.buf[at:at+8:at+8]) >> (r.pos & 7)
	}
	return r.tail >> (r.pos - r.tailPos)
}

// Take reads n bits, at most 56.
func (r *Reader) Take(n uint) uint64 {
	v := r.Peek()
	r.pos += n
	return v & (1<<(n&63) - 1)
}

// Bits reads n bits, at most 64.
func (r *Reader) Bits(n uint) uint64 {
	if n > maxPut {
		low := r.Take(32)
		return low | r.Take(n-32)<<32
	}
	return r.Take(n)
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Take(1) != 0 }

// Count reads what [Writer.Count] wrote.
func (r *Reader) Count() uint64 {
	word := r.Peek()
	if n := uint(bits.TrailingZeros64(word)); 2*n+1 <= maxPut {
		r.pos += 2*n + 1
		return (word>>(n+1))&(1<<n-1) | 1<<n - 1
	}
	for n := range uint(64) {
		if r.Bool() {
			return r.Bits(n) | 1<<n - 1
		}
	}
	r.Fail(errNumber)
	return 0
}

// Below reads a count and fails unless it is less than limit.
func (r *Reader) Below(limit int) int {
	v := r.Count()
	if v >= uint64(limit) {
		r.Fail(errNumber)
		return 0
	}
	return int(v)
}

// Int reads what [Writer.Int] wrote.
func (r *Reader) Int() int64 {
	v, _, _ := r.Wide(1)
	return v
}

// Align skips to the next byte boundary. It fails r if the skipped bits are not all zero.
func (r *Reader) Align() {
	if r.Take(-r.pos&7) != 0 {
		r.Fail(errPadding)
	}
}

// Raw aligns r and returns the next n bytes of the input, without copying them.
func (r *Reader) Raw(n uint64) []byte {
	r.Align()
	if r.Err() != nil {
		return nil
	}
	if n > uint64(r.Remaining()/8) {
		r.Fail(errCount)
		return nil
	}
	start := r.pos >> 3
	r.pos += 8 * uint(n)
	return r.buf[start : r.pos>>3]
}

// Text reads a string of at most limit bytes.
func (r *Reader) Text(limit int, field string) string {
	return string(r.Raw(uint64(r.capped(r.Count(), limit, field))))
}

// capped returns n if it is at most limit. Otherwise it refuses the field and returns 0.
func (r *Reader) capped(n uint64, limit int, field string) int {
	if n > uint64(limit) {
		r.Refuse(field, ErrTooLong)
		return 0
	}
	return int(n)
}

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return int(r.pos) }

// Remaining returns the number of bits left, which is negative after an overrun.
func (r *Reader) Remaining() int { return 8*len(r.buf) - int(r.pos) }

// More reports whether there is still data to read, apart from padding. It returns false once r has failed.
func (r *Reader) More() bool { return r.err == nil && (r.Remaining() >= 8 || r.Peek() != 0) }

// Fail records err, unless something failed before. Reading past the end counts as an earlier failure,
// because it explains any bad value that was read afterwards.
func (r *Reader) Fail(err error) {
	r.err = r.Err()
	if r.err == nil {
		r.err = err
	}
}

// Refuse records that a field holds a value it must not.
//
//go:noinline // inlined, this cold path would be most of every decoder's code
func (r *Reader) Refuse(field string, cause error) {
	if r.Err() == nil {
		r.err = &FieldError{Field: field, Err: cause}
	}
}

// Err returns the first failure.
func (r *Reader) Err() error {
	if r.err == nil && r.Remaining() < 0 {
		return errTruncated
	}
	return r.err
}

// Finish returns the first failure, or an error if more than padding is left.
func (r *Reader) Finish() error {
	if r.More() {
		return errTrailing
	}
	return r.Err()
}
