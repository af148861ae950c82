// Package timeline keeps a world's time, and converts between ticks, snapshots and durations.
// It reads no clock: the server or the client sets the time.
package timeline

import (
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Snapshot is the sequence number of a snapshot, which is the update that a server sends every few ticks. The first
// snapshot is 1, so zero can stand for none.
type Snapshot uint64

// Clock is the present moment of one world.
type Clock struct {
	// Tick is the current tick, as gameplay code sees it.
	Tick protocol.Tick
	// TickRate is the number of ticks in a second. On a client it is zero until the server has answered.
	TickRate int
	// SnapshotTicks is the number of ticks from one snapshot to the next.
	SnapshotTicks protocol.Tick
	// Uptime is how long this server or client has been running, not counting Stalled. The timeouts of requests are
	// measured against Uptime.
	Uptime time.Duration
	// Stalled is the total time that a server has skipped because the game did not update it.
	Stalled time.Duration
}

// RealUptime returns how long this server or client has been running, stalls included. Rate limits use it, because
// clients go on calling while the server stalls.
func (c *Clock) RealUptime() time.Duration { return c.Uptime + c.Stalled }

// Ticks returns the fewest ticks that last at least d.
func (c *Clock) Ticks(d time.Duration) protocol.Tick {
	// Whole seconds are converted apart from the rest, so that a very long duration does not overflow.
	rate := time.Duration(c.TickRate)
	return protocol.Tick(d/time.Second*rate + (d%time.Second*rate+time.Second-1)/time.Second)
}

// Duration returns how long a number of ticks lasts.
func (c *Clock) Duration(ticks protocol.Tick) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(c.TickRate)
}

// Snapshot returns the latest snapshot that is not after the current tick.
func (c *Clock) Snapshot() Snapshot { return c.SnapshotOf(c.Tick) }

// SnapshotOf returns the latest snapshot that is not after a tick.
func (c *Clock) SnapshotOf(tick protocol.Tick) Snapshot { return Snapshot(tick / c.SnapshotTicks) }

// TickOf returns the tick on which a snapshot is taken.
func (c *Clock) TickOf(snapshot Snapshot) protocol.Tick {
	return protocol.Tick(snapshot) * c.SnapshotTicks
}
