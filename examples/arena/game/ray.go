package game

import "math"

// ray is the path of a shot or a line of sight. Each stopAt method shortens the ray if an obstacle is in its way.
type ray struct {
	from Vec
	// direction has a length of one.
	direction Vec
	length    float32
}

func (r *ray) end() Vec { return r.from.plus(r.direction.times(r.length)) }

func (r *ray) stopAtWalls() {
	for _, wall := range Walls() {
		r.stopAtBox(wall)
	}
}

// stopAtBox shortens the ray so that it ends where it enters a box. It uses the slab method: the ray is inside
// the box wherever it is between the box's sides on both axes.
func (r *ray) stopAtBox(b Box) {
	from := r.from.minus(b.Centre)
	axes := [...]struct{ from, direction, half float32 }{
		{from.X, r.direction.X, b.Half.X},
		{from.Y, r.direction.Y, b.Half.Y},
	}
	enter := float32(0)
	leave := r.length
	for _, axis := range axes {
		if axis.direction != 0 {
			toLowSide := (-axis.half - axis.from) / axis.direction
			toHighSide := (axis.half - axis.from) / axis.direction
			enter = max(enter, min(toLowSide, toHighSide))
			leave = min(leave, max(toLowSide, toHighSide))
		} else if abs(axis.from) > axis.half {
			return // The ray runs beside the box.
		}
	}
	if enter <= leave {
		r.length = enter
	}
}

// stopAtCircle shortens the ray so that it ends where it enters a circle. It reports whether the ray met the
// circle before any obstacle that had already shortened the ray.
func (r *ray) stopAtCircle(centre Vec, radius float32) bool {
	toCentre := centre.minus(r.from)
	along := toCentre.dot(r.direction) // This is the distance along the ray to the point nearest the centre.
	halfChordSquared := radius*radius - (toCentre.dot(toCentre) - along*along)
	if along < 0 || halfChordSquared < 0 {
		return false
	}
	enter := max(along-float32(math.Sqrt(float64(halfChordSquared))), 0)
	if enter > r.length {
		return false
	}
	r.length = enter
	return true
}
