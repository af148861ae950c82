package wire

// Mask returns the bits that say which of n lanes changed: one bit if none did.
func Mask(changed uint64, n uint) (code uint64, size uint) {
	if changed == 0 {
		return 0, 1
	}
	return changed<<1 | 1, n + 1
}

// Mask reads the bits of [Mask], given the result of [Reader.Peek].
func (r *Reader) Mask(next uint64, n uint) uint64 {
	if r.pos++; next&1 == 0 {
		return 0
	}
	r.pos += n
	return next >> 1 & (1<<n - 1)
}

// Next reads the gap to the next changed element of an array of n, after the
// one at index last. It returns n at the end of the list.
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

// Within returns lane, or refuses it and returns 0 if it is outside [lo, lo+span].
func (r *Reader) Within(lane, lo int64, span uint64, field string, cause error) int64 {
	if uint64(lane-lo) > span {
		r.Refuse(field, cause)
		return 0
	}
	return lane
}

// Bounded returns v, and refuses it unless it is in [lo, hi], or in [lo, hi) if it wraps.
func Bounded[T Float](r *Reader, v, lo, hi T, wraps bool, field string) T {
	if !(v >= lo && v <= hi) || wraps && v == hi {
		r.Refuse(field, ErrRange)
	}
	return v
}
