// Package trace reads and makes movement traces: where each entity was on each tick.
package trace

// Row is one entity on one tick.
type Row struct {
	ID int64
	// Player is false for an item, a door or a projectile.
	Player bool
	Pos    [3]float64 // in metres
	Vel    [3]float64 // in metres a second
	Yaw    float64    // in degrees
	Pitch  float64    // in degrees
	Rot    [4]float64 // a quaternion, as X, Y, Z and W
	// Flags is a set of bits, whose meaning depends on the game that was recorded.
	Flags int64
}

// Trace is a recording of how a match's entities moved.
type Trace struct {
	// FirstTick is the number that the trace gives to Ticks[0].
	FirstTick int64
	// Ticks has an element for every tick from the first to the last. Each tick's rows are in order of ID.
	Ticks [][]Row
}

// Players returns a copy of the trace that has only the players' rows.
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

// Rows returns the total number of rows in all ticks.
func (t *Trace) Rows() int {
	total := 0
	for _, rows := range t.Ticks {
		total += len(rows)
	}
	return total
}
