package wire

import (
	"encoding/binary"
	"math/bits"
)

// Slack is the number of spare bytes that a [Writer] needs after its output, because it stores 8 bytes at a time.
const Slack = 8

// MaxReserve is the most bits that a method reserves for one number.
const MaxReserve = 128

// maxPut is the most bits that one unaligned 64-bit word is sure to hold.
const maxPut = 56

// Writer packs bits, least significant first. The zero value is ready to use.
//
// The methods whose names start with Put need room that [Writer.Reserve] or [WriterOn] has made. They
// never grow the buffer, which keeps them small enough to inline. The other methods make their own room.
type Writer struct {
	buf []byte
	// pos is the number of bits that have been written.
	pos uint
	// pending holds the bits of the last byte, if that byte is not full yet.
	pending uint64
	// blobEncoder is nil if blobs are written whole.
	blobEncoder BlobEncoder
}

// WriterOn returns a Writer that writes to buf. The last [Slack] bytes of buf do not count as room.
func WriterOn(buf []byte) Writer { return Writer{buf: buf} }

// Reset empties w and keeps its memory.
func (w *Writer) Reset() { w.pos, w.pending = 0, 0 }

// Len returns the number of bits written.
func (w *Writer) Len() int { return int(w.pos) }

// Bytes returns what was written, padded with zero bits. It is valid until the next write.
func (w *Writer) Bytes() []byte { return w.buf[:(w.pos+7)>>3] }

// Reserve makes room for n more bits.
func (w *Writer) Reserve(n int) {
	if need := (int(w.pos)+n)>>3 + Slack; need > len(w.buf) {
		// Using append here would move a buffer on the caller's stack to the heap.
		grown := make([]byte, need+len(w.buf))
		copy(grown, w.buf)
		w.buf = grown
	}
}

// Put writes the n bits of v, where n is at most 56 and v has no higher bit set.
func (w *Writer) Put(v uint64, n uint) {
	at, used := w.pos>>3, w.pos&7
	v = w.pending | v<<used
	w.pending = v >> ((used + n) & 56)
	w.pos += n
	binary.LittleEndian.PutUint64(w.buf[at:at+8:at+8], v)
}

// putWide is [Writer.Put] for up to 64 bits.
func (w *Writer) putWide(v uint64, n uint) {
	if n > maxPut {
		w.Put(uint64(uint32(v)), 32)
		v, n = v>>32, n-32
	}
	w.Put(v, n)
}

// PutCount writes v, which is below 2^64-1, in the Exp-Golomb code: one bit for 0, three for 1 and 2.
func (w *Writer) PutCount(v uint64) {
	v++
	n := uint(bits.Len64(v) - 1)
	v &^= 1 << n
	if 2*n+1 <= maxPut {
		w.Put((v<<1|1)<<n, 2*n+1)
		return
	}
	w.putWide(1<<n, n+1)
	w.putWide(v, n)
}

// CountBits returns the size of v in the code of [Writer.PutCount].
func CountBits(v uint64) int { return 2*bits.Len64(v+1) - 1 }

// Bits writes the n bits of v, where n is at most 64 and v has no higher bit set.
func (w *Writer) Bits(v uint64, n uint) {
	w.Reserve(64)
	w.putWide(v, n)
}

// Bool writes one bit.
func (w *Writer) Bool(b bool) { w.Bits(uint64(Bit(b)), 1) }

// Count is [Writer.PutCount], but makes its own room.
func (w *Writer) Count(v uint64) {
	w.Reserve(MaxReserve)
	w.PutCount(v)
}

// Int writes a signed number at a variable width, so that a number near zero takes few bits.
func (w *Writer) Int(v int64) {
	w.Reserve(MaxReserve)
	w.PutWide(v)
}

// Align pads with zero bits to the next byte.
func (w *Writer) Align() { w.pos, w.pending = (w.pos+7)&^7, 0 }

// Raw pads w to a byte boundary, and then writes the bytes of p.
func (w *Writer) Raw(p []byte) { copy(w.extend(len(p)), p) }

// Text writes the length of s and then its bytes.
func (w *Writer) Text(s string) {
	w.Count(uint64(len(s)))
	copy(w.extend(len(s)), s)
}

// extend aligns w, adds n bytes, and returns those bytes for the caller to fill.
func (w *Writer) extend(n int) []byte {
	w.Align()
	w.Reserve(8 * n)
	start := w.pos >> 3
	w.pos += 8 * uint(n)
	return w.buf[start : w.pos>>3]
}

// Splice appends n bits of src to w. The parameter "from" is the offset in src of the first bit, in bytes.
func (w *Writer) Splice(src *Writer, from, n int) {
	w.Reserve(n)
	in := src.buf[from:]
	out := w.buf[w.pos>>3:]
	if n <= shortSplice && len(in) >= 24 && len(out) >= 24 {
		w.spliceShort((*[24]byte)(out), (*[24]byte)(in), uint(n))
		return
	}
	for ; n > maxPut; n, from = n-maxPut, from+maxPut/8 {
		w.Put(binary.LittleEndian.Uint64(src.buf[from:])&(1<<maxPut-1), maxPut)
	}
	if n > 0 {
		w.Put(binary.LittleEndian.Uint64(src.buf[from:])&(1<<n-1), uint(n))
	}
}

// shortSplice is the most bits that fit in three 64-bit words, at any bit offset within the first byte.
const shortSplice = 3*64 - 8

// spliceShort always copies three words and then clears the excess. A loop would be slower, because a
// processor could not predict where the loop ends.
func (w *Writer) spliceShort(out, in *[24]byte, n uint) {
	order := binary.LittleEndian
	used := w.pos & 7
	a, b, c := order.Uint64(in[0:]), order.Uint64(in[8:]), order.Uint64(in[16:])
	order.PutUint64(out[0:], w.pending|a<<used)
	order.PutUint64(out[8:], b<<used|a>>1>>(63-used))
	order.PutUint64(out[16:], c<<used|b>>1>>(63-used))
	last := &out[(used+n)>>3]
	*last &= 1<<((used+n)&7) - 1
	w.pos += n
	w.pending = uint64(*last)
}

// Bit returns 1 for true and 0 for false.
func Bit[B ~bool](b B) uint32 {
	if b {
		return 1
	}
	return 0
}
