package game

// These are the distances from the floor's centre to its edges, in metres.
const (
	HalfWidth  = 20
	HalfHeight = 12
)

// Walls returns the obstacles that never move.
func Walls() [14]Box {
	return [...]Box{
		// The walls that give cover come in matching pairs, so that the floor is the same for both teams.
		{Centre: Vec{-13, 0}, Half: Vec{0.5, 2.5}},
		{Centre: Vec{13, 0}, Half: Vec{0.5, 2.5}},
		{Centre: Vec{-7, -6}, Half: Vec{2.5, 0.5}},
		{Centre: Vec{7, 6}, Half: Vec{2.5, 0.5}},
		{Centre: Vec{-7, 5.5}, Half: Vec{1, 1}},
		{Centre: Vec{7, -5.5}, Half: Vec{1, 1}},
		{Centre: Vec{0, -10}, Half: Vec{0.5, 2}},
		{Centre: Vec{0, 10}, Half: Vec{0.5, 2}},
		{Centre: Vec{-14.5, 8}, Half: Vec{0.75, 0.75}},
		{Centre: Vec{14.5, -8}, Half: Vec{0.75, 0.75}},

		// The four sides enclose the floor.
		{Centre: Vec{-HalfWidth - 2, 0}, Half: Vec{2, HalfHeight + 4}},
		{Centre: Vec{HalfWidth + 2, 0}, Half: Vec{2, HalfHeight + 4}},
		{Centre: Vec{0, -HalfHeight - 2}, Half: Vec{HalfWidth + 4, 2}},
		{Centre: Vec{0, HalfHeight + 2}, Half: Vec{HalfWidth + 4, 2}},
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

// blockByWalls keeps a circle out of every wall.
func blockByWalls(pos, vel *Vec, radius float32) {
	for _, wall := range Walls() {
		wall.block(pos, vel, radius)
	}
}
