package wire

import "math"

// Each Shift function adds t times the difference b-a to a value. If the value starts equal to a, the
// result is an interpolation from a to b. A client also uses them to fade out the error of a prediction.

// Shift adds t times b-a to *out. It does nothing if the difference is not finite.
func Shift[T Float](out *T, a, b T, t float64) {
	difference := float64(b) - float64(a)
	if difference != 0 && finite(difference) {
		*out = T(float64(*out) + difference*t)
	}
}

// ShiftAngle is [Shift] for an angle. It takes the shorter way round, and keeps *out in [lo, hi).
func ShiftAngle[T Float](out *T, a, b T, t float64, lo, hi T) {
	difference := math.Remainder(float64(b)-float64(a), float64(hi)-float64(lo))
	if difference != 0 && finite(difference) {
		var ignored Packer
		*out = WrapFloat(&ignored, T(float64(*out)+difference*t), lo, hi, "")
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

// rotationBetween returns the shorter rotation from a to b, as an axis and half of the angle about that axis. The
// axis is not normalised, and the result named length is the length of the axis.
func rotationBetween(a, b Rotation) (axis Rotation, length, halfAngle float64) {
	axis = b.times(Rotation{-a[0], -a[1], -a[2], a[3]})
	length = math.Sqrt(axis[0]*axis[0] + axis[1]*axis[1] + axis[2]*axis[2])
	return axis, length, math.Copysign(math.Atan2(length, math.Abs(axis[3])), axis[3])
}

// ShiftQuat is [Shift] for a rotation whose components are *x, *y, *z and *w. It takes the shorter way round.
func ShiftQuat[T Float](x, y, z, w *T, a, b Rotation, t float64) {
	axis, length, halfAngle := rotationBetween(a, b)
	if !(length > 0) || !finite(length) {
		return
	}
	sin, cos := math.Sincos(halfAngle * t)
	step := Rotation{axis[0] * sin / length, axis[1] * sin / length, axis[2] * sin / length, cos}
	q := step.times(Rotation{float64(*x), float64(*y), float64(*z), float64(*w)})
	*x, *y, *z, *w = T(q[0]), T(q[1]), T(q[2]), T(q[3])
}

// Apart reports whether two numbers differ by more than half of step. If step is 0, the tolerance is only large
// enough to cover the rounding differences between processors. If period is positive, the numbers are angles.
func Apart(a, b, step, period float64) bool {
	if math.Float64bits(a) == math.Float64bits(b) {
		return false
	}
	difference := b - a
	if period > 0 {
		difference = math.Remainder(difference, period)
	}
	if step == 0 {
		step = 2e-6 * max(math.Abs(a), 1)
	}
	return !(math.Abs(difference) <= step/2)
}

// QuatsApart reports whether two rotations differ by more than half of the precision with which they are sent.
// bits is the size of each component on the wire.
func QuatsApart(a, b Rotation, bits uint) bool {
	_, _, halfAngle := rotationBetween(a, b)
	return a != b && !(math.Abs(halfAngle) <= 0.5/(float64(quatLimit(bits))*math.Sqrt2))
}
