package nettest

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
)

// ErrTimeout is returned by [Net.Until] when the time limit passes before the condition is met.
var ErrTimeout = errors.New("the condition was not met in time")

// workLimit is how long, in real time, the network waits for the jobs of world.Go before it updates a world.
// A job that ends within the limit takes no virtual time, which keeps a run repeatable.
const workLimit = 2 * time.Second

// never is the time of the next tick on a network that has no server.
const never = time.Duration(math.MaxInt64)

// startTime returns the virtual time at which every network starts.
func startTime() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) }

// Now returns the virtual time.
func (n *Net) Now() time.Time { return startTime().Add(n.now) }

// Advance moves virtual time forward by the duration d, and runs everything that becomes due.
func (n *Net) Advance(d time.Duration) { n.run(d, func() bool { return false }) }

// Until lets virtual time pass until done reports true. If the limit passes first, Until returns [ErrTimeout].
func (n *Net) Until(limit time.Duration, done func() bool) error {
	if !n.run(limit, done) {
		return fmt.Errorf("%w: %v, with seed %d", ErrTimeout, limit, n.seed)
	}
	return nil
}

// run jumps from each instant at which something happens to the next, until done reports true or d has passed. It
// returns true if it stopped because done reported true. An event that is due exactly at the end of d is left for the
// next call.
func (n *Net) run(d time.Duration, done func() bool) bool {
	end := n.now + d
	for !done() {
		next := n.nextTick
		if len(n.events) > 0 {
			next = min(next, n.events[0].at)
		}
		if next >= end {
			n.now = end
			return false
		}

		n.now = next
		n.deliver()
		if n.now == n.nextTick {
			hooks.Of(n.server.World()).AwaitJobs(workLimit)
			n.nextTick = n.server.Update(n.Now()).Sub(startTime())
			for _, conn := range n.connections {
				conn.needsUpdate = true
			}
			n.deliver()
		}
	}
	return true
}

// deliver runs the events that are due, and updates the clients that need an update. It repeats until no
// client needs one, because on a link with no delay a client's packets are due as soon as they are sent.
func (n *Net) deliver() {
	for updated := true; updated; {
		n.runDueEvents()
		updated = false
		for _, conn := range n.connections {
			if conn.needsUpdate && conn.client != nil && !conn.paused {
				conn.needsUpdate = false
				updated = true
				hooks.Of(conn.client.World()).AwaitJobs(workLimit)
				conn.client.Update(n.Now())
			}
		}
	}
}
