package trace

import (
	"math"
	"math/rand/v2"
)

const (
	tickSeconds = 0.05
	gravity     = 6.5 // in metres a second squared
	// arenaRadius is how far from the origin, in metres, a car goes before it turns back.
	arenaRadius = 50
)

// Synthetic returns a trace of cars that steer, change speed and now and then jump, at 20 ticks a second.
func Synthetic(cars, ticks int, seed uint64) *Trace {
	random := rand.New(rand.NewPCG(seed, 0))
	trace := &Trace{Ticks: make([][]Row, ticks)}
	for id := range int64(cars) {
		c := newCar(id, random)
		for tick := range ticks {
			c.steer(random)
			c.move(random)
			trace.Ticks[tick] = append(trace.Ticks[tick], c.row)
		}
	}
	return trace
}

// car is one entity of a synthetic trace.
type car struct {
	row      Row
	heading  float64 // in radians
	turnRate float64 // in radians a second
	speed    float64 // along the ground, in metres a second
}

func newCar(id int64, random *rand.Rand) *car {
	x := arenaRadius * (random.Float64() - 0.5)
	y := arenaRadius * (random.Float64() - 0.5)
	return &car{
		row:     Row{ID: id, Player: true, Pos: [3]float64{x, y}},
		heading: 2 * math.Pi * random.Float64(),
		speed:   10,
	}
}

// steer changes the car's heading and speed for one tick.
func (c *car) steer(random *rand.Rand) {
	if random.IntN(15) == 0 {
		c.turnRate = 4 * (random.Float64() - 0.5)
		c.row.Flags = random.Int64N(4)
	}
	pos, vel := c.row.Pos, c.row.Vel
	isOutside := math.Hypot(pos[0], pos[1]) > arenaRadius
	isHeadingAway := pos[0]*vel[0]+pos[1]*vel[1] > 0
	if isOutside && isHeadingAway {
		c.turnRate = 2
	}
	c.heading += c.turnRate * tickSeconds
	c.speed = min(max(c.speed+random.NormFloat64()/2, 2), 23)
}

// move advances the car by one tick. A car on the ground may jump.
func (c *car) move(random *rand.Rand) {
	row := &c.row
	row.Vel[0] = c.speed * math.Cos(c.heading)
	row.Vel[1] = c.speed * math.Sin(c.heading)
	switch {
	case row.Pos[2] > 0:
		row.Vel[2] -= gravity * tickSeconds
	case random.IntN(60) == 0:
		row.Vel[2] = 5
	default:
		row.Vel[2] = 0
	}

	for axis := range row.Pos {
		row.Pos[axis] += row.Vel[axis] * tickSeconds
	}
	row.Pos[2] = max(row.Pos[2], 0)
	row.face(c.heading, math.Atan2(row.Vel[2], c.speed))
}

// face sets the row's angles and its quaternion from angles in radians.
func (r *Row) face(yaw, pitch float64) {
	const degrees = 180 / math.Pi
	r.Yaw = math.Mod(math.Mod(yaw*degrees, 360)+360, 360)
	r.Pitch = pitch * degrees

	sinYaw, cosYaw := math.Sincos(yaw / 2)
	sinPitch, cosPitch := math.Sincos(pitch / 2)
	r.Rot = [4]float64{-sinYaw * sinPitch, cosYaw * sinPitch, sinYaw * cosPitch, cosYaw * cosPitch}
}
