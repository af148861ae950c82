package wire

import "math"

// A quaternion travels as the position of its largest component, counted in
// the order W, X, Y, Z so that zero lanes are the identity, and the other
// three in that order. The largest is made positive and rebuilt from the rest.

func quatLimit(bits uint) int64 { return 1<<(bits-1) - 1 }

// Quat returns the lanes of a rotation. The zero quaternion is the identity.
func (p *Packer) Quat(x, y, z, w float64, bits uint, field string) (largest, a, b, c uint32) {
	norm := x*x + y*y + z*z + w*w
	if norm == 0 {
		return 0, 0, 0, 0
	}
	if !(math.Abs(norm-1) < 0.02) {
		p.clamp(field)
		if !finite(norm) {
			return 0, 0, 0, 0
		}
	}
	top, r0, r1, r2 := w, x, y, z
	if math.Abs(x) > math.Abs(top) {
		largest, top, r0 = 1, x, w
	}
	if math.Abs(y) > math.Abs(top) {
		largest, top, r0, r1 = 2, y, w, x
	}
	if math.Abs(z) > math.Abs(top) {
		largest, top, r0, r1, r2 = 3, z, w, x, y
	}
	scale := math.Copysign(float64(quatLimit(bits))*math.Sqrt2/math.Sqrt(norm), top)
	q0, q1, q2 := int32(math.RoundToEven(r0*scale)), int32(math.RoundToEven(r1*scale)), int32(math.RoundToEven(r2*scale))
	// Near a tie, rounding can make another component the largest. Quantising the
	// result again would then give other lanes, and the two ends' baselines would differ.
	for !QuatValid(uint32(q0), uint32(q1), uint32(q2), bits) {
		rival := &q0
		if abs(q1) > abs(*rival) {
			rival = &q1
		}
		if abs(q2) > abs(*rival) {
			rival = &q2
		}
		*rival -= *rival / abs(*rival)
	}
	return largest, uint32(q0), uint32(q1), uint32(q2)
}

func abs(v int32) int32 { return max(v, -v) }

// QuatValid reports whether the component that three lanes leave out is the
// largest, by a margin that survives rounding to float32.
func QuatValid(a, b, c uint32, bits uint) bool {
	x, y, z, limit := int64(int32(a)), int64(int32(b)), int64(int32(c)), quatLimit(bits)
	x, y, z = x*x, y*y, z*z
	top := max(x, y, z)
	// The sum overflows only if one square alone is too large.
	return max(top, x+y+z+top) < 2*limit*limit-limit/4
}

// SetQuat stores the rotation that valid lanes stand for.
func SetQuat[T Float](x, y, z, w *T, largest, a, b, c uint32, bits uint) {
	unit := 1 / (float64(quatLimit(bits)) * math.Sqrt2)
	r0, r1, r2 := float64(int32(a))*unit, float64(int32(b))*unit, float64(int32(c))*unit
	// The conversions forbid fused multiply-add, so every machine gets the same bits.
	top := math.Sqrt(1 - float64(r0*r0) - float64(r1*r1) - float64(r2*r2))
	switch largest {
	case 0:
		*w, *x, *y, *z = T(top), T(r0), T(r1), T(r2)
	case 1:
		*w, *x, *y, *z = T(r0), T(top), T(r1), T(r2)
	case 2:
		*w, *x, *y, *z = T(r0), T(r1), T(top), T(r2)
	default:
		*w, *x, *y, *z = T(r0), T(r1), T(r2), T(top)
	}
}

// WriteQuat writes a rotation at a fixed width.
func (p *Packer) WriteQuat(out *Writer, x, y, z, w float64, bits uint, field string) {
	largest, a, b, c := p.Quat(x, y, z, w, bits, field)
	out.Bits(uint64(largest), 2)
	for _, lane := range [...]uint32{a, b, c} {
		out.Ranged(int64(int32(lane)), -quatLimit(bits), bits)
	}
}

// ReadQuat reads what [Packer.WriteQuat] wrote.
func ReadQuat[T Float](r *Reader, x, y, z, w *T, bits uint, field string) {
	largest := uint32(r.Take(2))
	lane := func() uint32 { return uint32(int64(r.Take(bits)) - quatLimit(bits)) }
	a, b, c := lane(), lane(), lane()
	if !QuatValid(a, b, c, bits) {
		r.Refuse(field, ErrRange)
		return
	}
	SetQuat(x, y, z, w, largest, a, b, c, bits)
}
