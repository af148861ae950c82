package game

import "math"

// These are the sizes of things, in metres. The centre spot is at the origin.
const (
	CarLength  = 3.0
	CarWidth   = 1.7
	BallRadius = 1.1
	// GoalLine is the distance along the X axis from the centre spot to each goal.
	GoalLine = 26.0

	sideLine  = 16.0
	goalPost  = 6.0
	goalDepth = 4.5
	cornerCut = 5.0
)

// Seats is the number of cars.
const Seats = 4

// Outline returns the corners of the wall that runs round the pitch and both goals.
func Outline() []Vec {
	corners := []Vec{
		{GoalLine - cornerCut, -sideLine},
		{GoalLine, cornerCut - sideLine},
		{GoalLine, -goalPost},
		{GoalLine + goalDepth, -goalPost},
		{GoalLine + goalDepth, goalPost},
		{GoalLine, goalPost},
		{GoalLine, sideLine - cornerCut},
		{GoalLine - cornerCut, sideLine},
	}
	for _, corner := range corners {
		corners = append(corners, corner.times(-1))
	}
	return corners
}

// forwards returns 1 if the team attacks the goal at positive X, and otherwise -1.
func (t Team) forwards() float64 {
	if t == Orange {
		return 1
	}
	return -1
}

// kickOffPlace returns where a car starts. One car of each team is near the ball, and the other is near its goal.
func (s Seat) kickOffPlace() Body {
	place := Vec{-12, -7}
	if s.Number >= 2 {
		place = Vec{-20, 3}
	}
	place = place.times(s.Team().forwards())
	return Body{X: float32(place.X), Y: float32(place.Y), Angle: float32(math.Atan2(-place.Y, -place.X))}
}
