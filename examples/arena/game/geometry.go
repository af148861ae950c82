package game

import "math"

// Vec is a point or a direction, in metres. Y points down the screen.
type Vec struct{ X, Y float32 }

func (v Vec) plus(o Vec) Vec       { return Vec{v.X + o.X, v.Y + o.Y} }
func (v Vec) minus(o Vec) Vec      { return Vec{v.X - o.X, v.Y - o.Y} }
func (v Vec) times(by float32) Vec { return Vec{v.X * by, v.Y * by} }
func (v Vec) dot(o Vec) float32    { return v.X*o.X + v.Y*o.Y }
func (v Vec) length() float32      { return float32(math.Sqrt(float64(v.dot(v)))) }

func (v Vec) distance(to Vec) float32 { return v.minus(to).length() }

// unit returns a vector of length one in the direction of v, or zero if v is zero.
func (v Vec) unit() Vec {
	if length := v.length(); length > 0 {
		return v.times(1 / length)
	}
	return Vec{}
}

// Bearing returns the angle from v to another point, in degrees.
func (v Vec) Bearing(to Vec) float32 {
	return float32(math.Atan2(float64(to.Y-v.Y), float64(to.X-v.X)) * 180 / math.Pi)
}

// heading returns the vector of length one that points at an angle.
func heading(degrees float32) Vec {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	return Vec{float32(cos), float32(sin)}
}

// approach moves v towards a goal by at most step. It returns exactly the goal once the goal is within a step.
func (v Vec) approach(goal Vec, step float32) Vec {
	if gap := goal.minus(v); gap.length() > step {
		return v.plus(gap.unit().times(step))
	}
	return goal
}

// Box is a rectangle whose sides are parallel to the axes.
type Box struct {
	Centre Vec
	// Half is half of the width and half of the height.
	Half Vec
}

// overlap returns the direction of a circle's shortest way out of the box, and how far the circle must move to be out.
// The depth is zero or negative if the circle is outside already.
func (b Box) overlap(centre Vec, radius float32) (out Vec, depth float32) {
	offset := centre.minus(b.Centre)
	nearest := Vec{clamp(offset.X, b.Half.X), clamp(offset.Y, b.Half.Y)}
	if gap := offset.minus(nearest); gap != (Vec{}) {
		return gap.unit(), radius - gap.length()
	}

	// The circle's centre is inside the box, so the way out is through the nearest side.
	insideX := b.Half.X - abs(offset.X)
	insideY := b.Half.Y - abs(offset.Y)
	if insideX < insideY {
		return Vec{X: sign(offset.X)}, radius + insideX
	}
	return Vec{Y: sign(offset.Y)}, radius + insideY
}

// block moves a circle out of the box, and removes the part of the circle's velocity that points into the box.
func (b Box) block(pos, vel *Vec, radius float32) {
	if out, depth := b.overlap(*pos, radius); depth > 0 {
		*pos = pos.plus(out.times(depth))
		*vel = vel.minus(out.times(min(vel.dot(out), 0)))
	}
}

func abs(x float32) float32  { return max(x, -x) }
func sign(x float32) float32 { return float32(math.Copysign(1, float64(x))) }

// clamp keeps x between -limit and limit.
func clamp(x, limit float32) float32 { return min(max(x, -limit), limit) }

// wrapDegrees returns the same angle as a number between -180 and 180.
func wrapDegrees(angle float32) float32 { return float32(math.Remainder(float64(angle), 360)) }
