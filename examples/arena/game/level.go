package game

// The floor reaches this far from its centre.
const (
	HalfWidth  = 20
	HalfHeight = 12
)

// Walls returns everything that is solid and still: the cover, and then the four sides.
func Walls() [14]Box {
	return [...]Box{
		{Vec{-13, 0}, Vec{0.5, 2.5}}, {Vec{13, 0}, Vec{0.5, 2.5}},
		{Vec{-7, -6}, Vec{2.5, 0.5}}, {Vec{7, 6}, Vec{2.5, 0.5}},
		{Vec{-7, 5.5}, Vec{1, 1}}, {Vec{7, -5.5}, Vec{1, 1}},
		{Vec{0, -10}, Vec{0.5, 2}}, {Vec{0, 10}, Vec{0.5, 2}},
		{Vec{-14.5, 8}, Vec{0.75, 0.75}}, {Vec{14.5, -8}, Vec{0.75, 0.75}},
		{Vec{-HalfWidth - 2, 0}, Vec{2, HalfHeight + 4}}, {Vec{HalfWidth + 2, 0}, Vec{2, HalfHeight + 4}},
		{Vec{0, -HalfHeight - 2}, Vec{HalfWidth + 4, 2}}, {Vec{0, HalfHeight + 2}, Vec{HalfWidth + 4, 2}},
	}
}

// SpawnPoints returns where a team's ships appear.
func SpawnPoints(team Team) [4]Vec {
	x := float32(-17.5)
	if team == Frost {
		x = -x
	}
	return [...]Vec{{x, -1.5}, {x, 1.5}, {x, -6}, {x, 6}}
}

func blockByWalls(pos, vel *Vec, radius float32) {
	for _, wall := range Walls() {
		wall.block(pos, vel, radius)
	}
}

func (r *ray) stopAtWalls() {
	for _, wall := range Walls() {
		r.stopAtBox(wall)
	}
}
