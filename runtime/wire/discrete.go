package wire

// Mask encodes which of n lanes changed, as arguments for [Writer.Put]. The code is a single 0 bit if no lane
// changed, and otherwise a 1 bit followed by the n bits of changed.
func Mask(changed uint64, n uint) (code uint64, size uint) {
	if changed == 0 {
		return 0, 1
	}
	return changed<<1 | 1, n + 1
}

// Mask reads the code that the function [Mask] made, and returns one bit for each of n lanes, which is set if the
// lane changed. next must be the result of [Reader.Peek].
func (r *Reader) Mask(next uint64, n uint) uint64 {
	r.pos++
	if next&1 == 0 {
		return 0
	}
	r.pos += n
	return next >> 1 & (1<<n - 1)
}

// Next returns the index of the next changed element in an array of n elements. last is the index of the
// previous changed element, or -1. At the end of the list it returns n.
func (r *Reader) Next(last, n int) int {
	gap := r.Below(n - last)
	if gap == 0 || r.Err() != nil {
		return n
	}
	return last + gap
}

// Ranged writes a lane as its distance above lo.
func (w *Writer) Ranged(lane, lo int64, bits uint) { w.Bits(uint64(lane-lo), bits) }

// Ranged reads what [Writer.Ranged] wrote, and refuses a lane past lo+span.
func (r *Reader) Ranged(lo int64, span uint64, bits uint, field string, cause error) int64 {
	return r.Within(lo+int64(r.Bits(bits)), lo, span, field, cause)
}

// Within returns lane if it is in [lo, lo+span]. Otherwise it refuses the field and returns 0.
func (r *Reader) Within(lane, lo int64, span uint64, field string, cause error) int64 {
	if uint64(lane-lo) > span {
		r.Refuse(field, cause)
		return 0
	}
	return lane
}

// Bounded returns v, and refuses the field unless v is in [lo, hi]. If wraps is set, hi itself is refused too.
func Bounded[T Float](r *Reader, v, lo, hi T, wraps bool, field string) T {
	if !(v >= lo && v <= hi) || wraps && v == hi {
		r.Refuse(field, ErrRange)
	}
	return v
}
