package wire

import "math/bits"

// This file codes a vector whose fields have the tag smooth. docs/wire.md specifies the code.
//
// An ordinary vector is predicted from two neighbouring baselines, so their rounding errors make its residuals noisy.
// A smooth vector is also predicted from a far baseline. If the two predictions agree, the body is moving steadily: the
// far one is then the more precise, and the residuals are so small that one short symbol stands for all of them.

// Triple has one number for each lane of a vector. The lanes that the vector lacks are zero.
type Triple struct{ X, Y, Z int64 }

func (t Triple) plus(u Triple) Triple { return Triple{t.X + u.X, t.Y + u.Y, t.Z + u.Z} }

func (t Triple) minus(u Triple) Triple { return Triple{t.X - u.X, t.Y - u.Y, t.Z - u.Z} }

// isWithin reports whether no number's magnitude is above limit.
func (t Triple) isWithin(limit int64) bool {
	return max(uint64(t.X+limit), uint64(t.Y+limit), uint64(t.Z+limit)) <= uint64(2*limit)
}

// nonzero returns a mask with one bit for each number that is not zero.
func (t Triple) nonzero() uint {
	return uint(uint64(t.X|-t.X)>>63 | uint64(t.Y|-t.Y)>>63<<1 | uint64(t.Z|-t.Z)>>63<<2)
}

// Signed returns the difference between two 32-bit lanes as a signed number.
func Signed(difference uint32) int64 { return int64(int32(difference)) }

// Forecast is what both ends expect of a smooth vector, from its baselines.
type Forecast struct {
	// change is the predicted change since the newer baseline.
	change Triple
	// code is nil if the motion is too rough for any table. The residuals then go as an ordinary vector.
	code *smoothCode
}

// maxDisagreement is the most by which the two predictions may differ in a lane, if a table is to be used.
const maxDisagreement = 23

// Forecast predicts a smooth vector. near is the vector's change from the older baseline to the newer, and far is its
// change from the far baseline to the newer.
func (b *Baseline) Forecast(near, far Triple) Forecast {
	moving := Triple{near.X | far.X, near.Y | far.Y, near.Z | far.Z}.nonzero()
	near = Triple{b.Slope.Of64(near.X), b.Slope.Of64(near.Y), b.Slope.Of64(near.Z)}
	far = Triple{b.FarSlope.of(far.X), b.FarSlope.of(far.Y), b.FarSlope.of(far.Z)}
	disagreement := near.minus(far)
	// One unit of rounding error in the near change grows by the slope.
	roundingError := (int64(b.Slope) + 1<<slopeShift - 1) >> slopeShift
	switch {
	case disagreement.isWithin(roundingError):
		return Forecast{change: far, code: &smoothCodes[steady][moving&7]}
	case disagreement.isWithin(maxDisagreement):
		return Forecast{change: near, code: &smoothCodes[unsteady][moving&7]}
	default:
		return Forecast{change: near}
	}
}

// PutSmooth writes the change in a smooth vector of n lanes since the newer baseline.
func (w *Writer) PutSmooth(f Forecast, n int, change Triple) {
	residual := change.minus(f.change)
	if symbol := f.code.small(residual); symbol != 0 {
		w.Put(symbol.bits())
		return
	}
	if !w.putAtWidth(f.code, residual) {
		w.putEscaped(f.code, n, residual)
	}
}

// PutSmoothQuat is [Writer.PutSmooth] for a quaternion. largest and lastLargest are its first lane, now and in the
// newer baseline.
func (w *Writer) PutSmoothQuat(f Forecast, change Triple, largest, lastLargest uint32) {
	residual := change.minus(f.change)
	if largest == lastLargest {
		if symbol := f.code.small(residual); symbol != 0 {
			w.Put(symbol.bits())
			return
		}
		if w.putAtWidth(f.code, residual) {
			return
		}
	}
	w.putEscaped(f.code, 3, residual)
	w.Put(uint64(largest), 2)
}

// putAtWidth writes a width and then the residual of each moving lane, if the code can express that.
func (w *Writer) putAtWidth(code *smoothCode, residual Triple) (written bool) {
	if code == nil || residual.nonzero()&^code.moving != 0 {
		return false
	}
	reach := (residual.X ^ residual.X<<1) | (residual.Y ^ residual.Y<<1) | (residual.Z ^ residual.Z<<1)
	width := max(uint(bits.Len64(uint64(reach))), code.minWidth)
	if width > maxSmoothWidth {
		return false
	}
	all, size := code.widths[width].bits()
	for i, lane := range [...]int64{residual.X, residual.Y, residual.Z} {
		if code.moving>>i&1 != 0 {
			all |= (uint64(lane) + bias(width)) << size
			size += width
		}
	}
	w.Put(all, size)
	return true
}

func (w *Writer) putEscaped(code *smoothCode, n int, residual Triple) {
	if code != nil {
		w.Put(code.escape.bits())
	}
	lanes := [...]int64{residual.X, residual.Y, residual.Z}
	w.PutWide(lanes[:n]...)
}

// Smooth reads what [Writer.PutSmooth] wrote.
func (r *Reader) Smooth(f Forecast, n int) (change Triple) {
	residual, isRead := r.tabled(f.code)
	if !isRead {
		residual.X, residual.Y, residual.Z = r.Wide(n)
	}
	return f.change.plus(residual)
}

// SmoothQuat reads what [Writer.PutSmoothQuat] wrote.
func (r *Reader) SmoothQuat(f Forecast, lastLargest uint32) (change Triple, largest uint32) {
	residual, isRead := r.tabled(f.code)
	if isRead {
		return f.change.plus(residual), lastLargest
	}
	residual.X, residual.Y, residual.Z = r.Wide(3)
	return f.change.plus(residual), uint32(r.Take(2))
}

// tabled reads a symbol, and returns the residuals that it gives. It returns false if an ordinary vector follows.
func (r *Reader) tabled(code *smoothCode) (residual Triple, isRead bool) {
	if code == nil {
		return Triple{}, false
	}
	meaning := code.meanings[r.Peek()%(1<<maxSymbolBits)]
	r.pos += meaning.size()
	if meaning.isSmall() {
		return smallAt(meaning.value()), true
	}
	width := meaning.value()
	if width == 0 {
		return Triple{}, false
	}
	var lanes [3]int64
	for i := range lanes {
		if code.moving>>i&1 != 0 {
			lanes[i] = int64(r.Take(width) - bias(width))
		}
	}
	return Triple{lanes[0], lanes[1], lanes[2]}, true
}
