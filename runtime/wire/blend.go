package wire

import "math"

// The Shift functions move out by t times the way from a to b. With out equal to
// a that interpolates, and otherwise it adds a fading error.

// Shift moves a number.
func Shift[T Float](out *T, a, b T, t float64) {
	if way := float64(b) - float64(a); way != 0 && finite(way) {
		*out = T(float64(*out) + way*t)
	}
}

// ShiftAngle moves an angle the short way, and keeps it in [lo, hi).
func ShiftAngle[T Float](out *T, a, b T, t float64, lo, hi T) {
	if way := math.Remainder(float64(b)-float64(a), float64(hi)-float64(lo)); way != 0 && finite(way) {
		var unheard Packer
		*out = WrapFloat(&unheard, T(float64(*out)+way*t), lo, hi, "")
	}
}

// Rotation is a quaternion's X, Y, Z and W.
type Rotation [4]float64

func (q Rotation) times(r Rotation) Rotation {
	return Rotation{
		q[3]*r[0] + q[0]*r[3] + q[1]*r[2] - q[2]*r[1],
		q[3]*r[1] - q[0]*r[2] + q[1]*r[3] + q[2]*r[0],
		q[3]*r[2] + q[0]*r[1] - q[1]*r[0] + q[2]*r[3],
		q[3]*r[3] - q[0]*r[0] - q[1]*r[1] - q[2]*r[2],
	}
}

// turn returns the shorter rotation from a to b, as an axis of any length and half its angle.
func turn(a, b Rotation) (axis Rotation, length, halfAngle float64) {
	axis = b.times(Rotation{-a[0], -a[1], -a[2], a[3]})
	length = math.Sqrt(axis[0]*axis[0] + axis[1]*axis[1] + axis[2]*axis[2])
	return axis, length, math.Copysign(math.Atan2(length, math.Abs(axis[3])), axis[3])
}

// ShiftQuat turns a rotation the short way.
func ShiftQuat[T Float](x, y, z, w *T, a, b Rotation, t float64) {
	axis, length, halfAngle := turn(a, b)
	if !(length > 0) || !finite(length) {
		return
	}
	sin, cos := math.Sincos(halfAngle * t)
	q := Rotation{axis[0] * sin / length, axis[1] * sin / length, axis[2] * sin / length, cos}.times(Rotation{float64(*x), float64(*y), float64(*z), float64(*w)})
	*x, *y, *z, *w = T(q[0]), T(q[1]), T(q[2]), T(q[3])
}

// Apart reports whether two numbers differ by over half a step. With no step it
// allows only for the rounding that differs between processors. A period makes them angles.
func Apart(a, b, step, period float64) bool {
	if math.Float64bits(a) == math.Float64bits(b) {
		return false
	}
	way := b - a
	if period > 0 {
		way = math.Remainder(way, period)
	}
	if step == 0 {
		step = 2e-6 * max(math.Abs(a), 1)
	}
	return !(math.Abs(way) <= step/2)
}

// QuatsApart reports whether two rotations differ by over half a step.
func QuatsApart(a, b Rotation, bits uint) bool {
	_, _, halfAngle := turn(a, b)
	return a != b && !(math.Abs(halfAngle) <= 0.5/(float64(quatLimit(bits))*math.Sqrt2))
}
