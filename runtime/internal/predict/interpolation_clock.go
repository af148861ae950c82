package predict

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxInterpolationSkew is how much faster or slower than real time the interpolation clock may run.
	maxInterpolationSkew = 0.1
	// restartBeyond is how early or late a snapshot must arrive for the interpolation clock to restart. A smaller
	// difference counts as jitter.
	restartBeyond = 500 * time.Millisecond
	// arrivalWeight is the weight of each snapshot in the moving averages of arrival times.
	arrivalWeight = 1.0 / 16
)

// InterpolationClock gives the tick in the past at which a client draws the entities that it does not predict.
// Like [TickClock], it counts in fractional ticks, and adds an offset to local time.
type InterpolationClock struct {
	// Offset is what is added to local time.
	Offset float64
	// local is the local time of the last call of Advance or Restart.
	local float64
}

// Tick returns the tick to draw.
func (c *InterpolationClock) Tick() float64 { return c.local + c.Offset }

// Advance sets the local time, and moves the offset towards a target slowly enough that motion stays smooth.
func (c *InterpolationClock) Advance(local, target float64) {
	most := maxInterpolationSkew * (local - c.local)
	c.Offset += min(max(target-c.Offset, -most), most)
	c.local = local
}

// Restart sets the local time, and makes the offset jump to a target.
func (c *InterpolationClock) Restart(local, target float64) {
	c.Offset = target
	c.local = local
}

// Arrivals measures when one server's snapshots reach the client.
type Arrivals struct {
	// Mean is the moving average of each snapshot's tick minus the local time at which the snapshot arrived.
	Mean float64
	// jitter is the moving average of how far each snapshot's measurement is from Mean.
	jitter float64
	// newest is the tick of the last snapshot that was measured.
	newest protocol.Tick
}

// IsNew reports whether a snapshot's tick is later than that of every snapshot so far.
func (a *Arrivals) IsNew(tick protocol.Tick) bool { return tick > a.newest }

// Add measures a new snapshot. It reports whether the snapshot is early or late by more than restartBeyond, in which
// case the interpolation clock should restart.
func (a *Arrivals) Add(tick protocol.Tick, local float64, tickRate int) (restart bool) {
	deviation := float64(tick) - local - a.Mean
	restart = a.newest == 0 || math.Abs(deviation) > restartBeyond.Seconds()*float64(tickRate)
	a.newest = tick
	if restart {
		a.Mean += deviation
		return true
	}
	a.Mean += arrivalWeight * deviation
	a.jitter += arrivalWeight * (math.Abs(deviation) - a.jitter)
	return false
}

// DefaultDelay returns how many ticks behind the newest snapshot to draw. That is the time of two snapshots, so that
// losing one still leaves a value to move towards. It is longer if snapshots arrive unevenly.
func (a *Arrivals) DefaultDelay(snapshotTicks protocol.Tick) float64 {
	return 2*float64(snapshotTicks) + 2*a.jitter
}
