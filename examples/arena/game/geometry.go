package game

import "math"

// Vec is a point or a direction, in metres. Y points down the screen.
type Vec struct{ X, Y float32 }

func (v Vec) plus(o Vec) Vec       { return Vec{v.X + o.X, v.Y + o.Y} }
func (v Vec) minus(o Vec) Vec      { return Vec{v.X - o.X, v.Y - o.Y} }
func (v Vec) times(by float32) Vec { return Vec{v.X * by, v.Y * by} }
func (v Vec) dot(o Vec) float32    { return v.X*o.X + v.Y*o.Y }
func (v Vec) length() float32      { return float32(math.Sqrt(float64(v.dot(v)))) }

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

func heading(degrees float32) Vec {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	return Vec{float32(cos), float32(sin)}
}

// approach moves v towards a goal by at most step, and lands on it exactly.
func (v Vec) approach(goal Vec, step float32) Vec {
	if gap := goal.minus(v); gap.length() > step {
		return v.plus(gap.unit().times(step))
	}
	return goal
}

// Box is a rectangle.
type Box struct{ Centre, Half Vec }

// overlap returns the way out of b for a circle, and how deep it is in.
func (b Box) overlap(centre Vec, radius float32) (out Vec, depth float32) {
	from := centre.minus(b.Centre)
	nearest := Vec{min(max(from.X, -b.Half.X), b.Half.X), min(max(from.Y, -b.Half.Y), b.Half.Y)}
	if gap := from.minus(nearest); gap != (Vec{}) {
		return gap.unit(), radius - gap.length()
	}
	insideX, insideY := b.Half.X-abs(from.X), b.Half.Y-abs(from.Y)
	if insideX < insideY {
		return Vec{X: sign(from.X)}, radius + insideX
	}
	return Vec{Y: sign(from.Y)}, radius + insideY
}

// block moves a circle out of b, and takes away its speed into it.
func (b Box) block(pos, vel *Vec, radius float32) {
	if out, depth := b.overlap(*pos, radius); depth > 0 {
		*pos = pos.plus(out.times(depth))
		*vel = vel.minus(out.times(min(vel.dot(out), 0)))
	}
}

// ray has a direction of length one, and is shortened by whatever it meets.
type ray struct {
	from, dir Vec
	length    float32
}

func (r *ray) end() Vec { return r.from.plus(r.dir.times(r.length)) }

func (r *ray) stopAtBox(b Box) {
	enter, leave := float32(0), r.length
	for _, axis := range [...]struct{ from, dir, half float32 }{{r.from.X - b.Centre.X, r.dir.X, b.Half.X}, {r.from.Y - b.Centre.Y, r.dir.Y, b.Half.Y}} {
		if axis.dir != 0 {
			near, far := (-axis.half-axis.from)/axis.dir, (axis.half-axis.from)/axis.dir
			enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
		} else if abs(axis.from) > axis.half {
			return
		}
	}
	if enter <= leave {
		r.length = enter
	}
}

// stopAtCircle reports whether the circle is the nearest thing so far.
func (r *ray) stopAtCircle(centre Vec, radius float32) bool {
	to := centre.minus(r.from)
	along := to.dot(r.dir)
	inside := radius*radius - (to.dot(to) - along*along)
	if along < 0 || inside < 0 {
		return false
	}
	enter := max(along-float32(math.Sqrt(float64(inside))), 0)
	if enter > r.length {
		return false
	}
	r.length = enter
	return true
}

func abs(x float32) float32  { return max(x, -x) }
func sign(x float32) float32 { return float32(math.Copysign(1, float64(x))) }
