// Package trace reads and makes movement traces: where each entity was on each tick.
package trace

import (
	"math"
	"math/rand/v2"
)

// Row is one entity on one tick, in metres, metres a second and degrees.
type Row struct {
	ID         int64
	Player     bool // and not an item, a door or a projectile
	Pos, Vel   [3]float64
	Yaw, Pitch float64
	Rot        [4]float64 // X, Y, Z, W
	Flags      int64
}

// Trace is a recording.
type Trace struct {
	FirstTick int64
	// Ticks has the rows of each tick from the first to the last, in order of ID.
	Ticks [][]Row
}

// Players returns the trace without its other entities.
func (t *Trace) Players() *Trace {
	players := &Trace{FirstTick: t.FirstTick, Ticks: make([][]Row, len(t.Ticks))}
	for i, rows := range t.Ticks {
		for _, row := range rows {
			if row.Player {
				players.Ticks[i] = append(players.Ticks[i], row)
			}
		}
	}
	return players
}

// Rows counts the rows.
func (t *Trace) Rows() int {
	total := 0
	for _, rows := range t.Ticks {
		total += len(rows)
	}
	return total
}

// Synthetic returns cars that steer, change speed and now and then jump, at 20 ticks a second.
func Synthetic(cars, ticks int, seed uint64) *Trace {
	const delta, gravity, arena = 0.05, 6.5, 50
	random := rand.New(rand.NewPCG(seed, 0))
	trace := &Trace{Ticks: make([][]Row, ticks)}
	for id := range int64(cars) {
		row := Row{ID: id, Player: true, Pos: [3]float64{arena * (random.Float64() - 0.5), arena * (random.Float64() - 0.5)}}
		heading, steer, speed := 2*math.Pi*random.Float64(), 0.0, 10.0
		for tick := range ticks {
			if random.IntN(15) == 0 {
				steer, row.Flags = 4*(random.Float64()-0.5), random.Int64N(4)
			}
			if math.Hypot(row.Pos[0], row.Pos[1]) > arena && row.Pos[0]*row.Vel[0]+row.Pos[1]*row.Vel[1] > 0 {
				steer = 2
			}
			heading, speed = heading+steer*delta, min(max(speed+random.NormFloat64()/2, 2), 23)
			row.Vel[0], row.Vel[1] = speed*math.Cos(heading), speed*math.Sin(heading)
			switch {
			case row.Pos[2] > 0:
				row.Vel[2] -= gravity * delta
			case random.IntN(60) == 0:
				row.Vel[2] = 5
			default:
				row.Vel[2] = 0
			}
			for axis := range row.Pos {
				row.Pos[axis] += row.Vel[axis] * delta
			}
			row.Pos[2] = max(row.Pos[2], 0)
			row.face(heading, math.Atan2(row.Vel[2], speed))
			trace.Ticks[tick] = append(trace.Ticks[tick], row)
		}
	}
	return trace
}

func (r *Row) face(yaw, pitch float64) {
	const degrees = 180 / math.Pi
	r.Yaw, r.Pitch = math.Mod(math.Mod(yaw*degrees, 360)+360, 360), pitch*degrees
	sinYaw, cosYaw := math.Sincos(yaw / 2)
	sinPitch, cosPitch := math.Sincos(pitch / 2)
	r.Rot = [4]float64{-sinYaw * sinPitch, cosYaw * sinPitch, sinYaw * cosPitch, cosYaw * cosPitch}
}
