package wire

import "math"

// A quaternion is sent as four lanes. The first lane is the index of the largest component, in the order
// W, X, Y, Z. W is first so that four zero lanes are the identity. The other lanes are the remaining
// components, in the same order. The sender makes the largest component positive, and the receiver
// computes it from the other three.

// quatLimit returns the highest quantised value of a component that is sent in the given number of bits.
func quatLimit(bits uint) int64 { return 1<<(bits-1) - 1 }

// quatGrid holds the numbers that depend only on how many bits a component has.
type quatGrid struct {
	// perUnit is one over a component's step.
	perUnit float64
	// bound is the lowest sum of squares that [QuatValid] refuses.
	bound int64
}

// quatGrids is indexed by the bits of a component. It is never written after it is built.
var quatGrids = buildQuatGrids()

func buildQuatGrids() (grids [32]quatGrid) {
	for bits := uint(1); bits < uint(len(grids)); bits++ {
		grids[bits].perUnit = float64(quatLimit(bits)) * math.Sqrt2
		grids[bits].bound = quatBound(bits)
	}
	return grids
}

// quatBound returns the square of a component of 1, in steps, less a margin for rounding to float32.
func quatBound(bits uint) int64 {
	limit := quatLimit(bits)
	return 2*limit*limit - limit/4
}

// Quat quantises a rotation into its four lanes. A quaternion of four zeros is treated as no rotation.
func (p *Packer) Quat(x, y, z, w float64, bits uint, field string) (largest, a, b, c uint32) {
	norm := x*x + y*y + z*z + w*w
	if !(norm > 0.98 && norm < 1.02) {
		if norm == 0 {
			return 0, 0, 0, 0
		}
		p.clamp(field)
		if !finite(norm) {
			return 0, 0, 0, 0
		}
	}
	var top, r0, r1, r2 float64
	switch max(magnitude(w), magnitude(x), magnitude(y), magnitude(z)) {
	case magnitude(w):
		largest, top, r0, r1, r2 = 0, w, x, y, z
	case magnitude(x):
		largest, top, r0, r1, r2 = 1, x, w, y, z
	case magnitude(y):
		largest, top, r0, r1, r2 = 2, y, w, x, z
	default:
		largest, top, r0, r1, r2 = 3, z, w, x, y
	}
	grid := &quatGrids[bits]
	scale := math.Copysign(grid.perUnit, top) / math.Sqrt(norm)
	q0, q1, q2 := round(r0*scale), round(r1*scale), round(r2*scale)
	// This is the test of QuatValid, for lanes that are too small to overflow the sum.
	s0, s1, s2 := q0*q0, q1*q1, q2*q2
	if s0+s1+s2+max(s0, s1, s2) < grid.bound {
		return largest, uint32(q0), uint32(q1), uint32(q2)
	}
	a, b, c = breakQuatTie(int32(q0), int32(q1), int32(q2), bits)
	return largest, a, b, c
}

// magnitude returns an integer that orders finite numbers by their absolute values.
func magnitude(x float64) uint64 { return math.Float64bits(x) << 1 }

// breakQuatTie moves the largest of three lanes towards zero until the lanes are valid.
//
// Near a tie, rounding can make another component the largest. Quantising the result again would then give
// other lanes, and the two ends' baselines would differ.
func breakQuatTie(q0, q1, q2 int32, bits uint) (a, b, c uint32) {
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
	return uint32(q0), uint32(q1), uint32(q2)
}

func abs(v int32) int32 { return max(v, -v) }

// QuatValid reports whether a, b and c are valid as the three smallest components of a rotation. The fourth
// component, which is computed from them, must be the largest by a margin that survives rounding to float32.
func QuatValid(a, b, c uint32, bits uint) bool {
	x, y, z := int64(int32(a)), int64(int32(b)), int64(int32(c))
	x, y, z = x*x, y*y, z*z
	top := max(x, y, z)
	// The sum can overflow only if top is itself over the limit, which is why top is compared too.
	return max(top, x+y+z+top) < quatBound(bits)
}

// SetQuat converts the four lanes of a rotation back into *x, *y, *z and *w. The lanes must be valid.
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
