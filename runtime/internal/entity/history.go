package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

// history holds a cell's earlier states. Every client's baselines are read from this one copy.
type history struct {
	// ChangedAt is the last snapshot in which any field changed.
	ChangedAt timeline.Snapshot
	// publicChangedAt is the last snapshot in which a field that everyone sees changed.
	publicChangedAt timeline.Snapshot
	// ring holds a datagram channel's lanes for the [limits.History] snapshots before ChangedAt.
	ring laneRing
}

// previousStates holds the earlier states of a stream channel. The stream is ordered, so one baseline is enough.
type previousStates struct {
	// forOwner is the state before the last change.
	forOwner datedState
	// forOthers is the state before the last change that everyone sees. If other players were sent deltas from
	// forOwner, the size of a message would betray changes to the owner fields.
	forOthers datedState
}

type datedState struct {
	state wire.State
	// since is the snapshot from which the cell had the state. Zero means that there is no state.
	since timeline.Snapshot
}

func (d *datedState) set(state *wire.State, since timeline.Snapshot) {
	d.state.Set(state)
	d.since = since
}

// ChangedFor returns the last snapshot in which one of the given fields changed.
func (c *Cell) ChangedFor(fields wire.View) timeline.Snapshot {
	if fields.Owner() {
		return c.ChangedAt
	}
	return c.publicChangedAt
}

// LanesAt returns a datagram channel's lanes at two of the last [limits.History] snapshots, of which olderAt must not
// be the later. Each result is either the lanes of State, or a part of scratch, which grows if it must.
func (c *Cell) LanesAt(newerAt, olderAt timeline.Snapshot, scratch *[]uint32) (newer, older []uint32) {
	present := c.State.Lanes
	if olderAt >= c.ChangedAt {
		return present, present
	}
	count := len(present)
	if len(*scratch) < 2*count {
		*scratch = make([]uint32, 2*count)
	}
	newer, older = (*scratch)[:count], (*scratch)[count:2*count]
	c.ring.read(newer, older, present, newerAt, olderAt)
	if newerAt >= c.ChangedAt {
		return present, older
	}
	return newer, older
}

// FarLanesAt is like [Cell.LanesAt], for one snapshot.
func (c *Cell) FarLanesAt(at timeline.Snapshot, scratch *[]uint32) []uint32 {
	present := c.State.Lanes
	if at >= c.ChangedAt {
		return present
	}
	if len(*scratch) < len(present) {
		*scratch = make([]uint32, len(present))
	}
	lanes := (*scratch)[:len(present)]
	c.ring.readOne(lanes, present, at)
	return lanes
}

// Prefetch reads the fields of the cell that [Cell.LanesAt] needs, which brings them into the processor's cache.
// The result has no meaning, but the caller must store it, or the compiler will remove the reads.
func (c *Cell) Prefetch() uint32 {
	return uint32(c.Table.Number + c.ring.low.stride + len(c.State.Lanes))
}

// PrefetchLanes is like [Cell.Prefetch], for the lanes that [Cell.LanesAt] reads.
func (c *Cell) PrefetchLanes(newerAt, olderAt timeline.Snapshot) uint32 {
	low := &c.ring.low
	if low.halves == nil || len(c.State.Lanes) == 0 {
		return 0
	}
	return c.State.Lanes[0] + uint32(low.row(newerAt, 1)[0]+low.row(olderAt, 1)[0])
}

// StateAt returns what the given fields of a stream channel held at a snapshot before their last change.
// It returns nil if that state has been forgotten.
func (c *Cell) StateAt(at timeline.Snapshot, fields wire.View) *wire.State {
	if c.previous == nil {
		return nil
	}
	previous := &c.previous.forOthers
	if fields.Owner() {
		previous = &c.previous.forOwner
	}
	if previous.since == 0 || at < previous.since {
		return nil
	}
	return &previous.state
}

func (c *Cell) forgetPrevious() {
	if c.previous != nil {
		c.previous.forOwner.since = 0
		c.previous.forOthers.since = 0
	}
}

// advance moves the cell's state into its history, and makes next the state from snapshot now.
func (c *Cell) advance(next *wire.State, now timeline.Snapshot) {
	isPublic := c.Channel.differsInPublic(&c.State, next)
	if c.Channel.Policy.OnStream() {
		c.keepPrevious(isPublic)
	} else {
		c.ring.push(&c.Table.rings, c.State.Lanes, next.Lanes, c.ChangedAt, now)
	}
	c.ChangedAt = now
	if isPublic {
		c.publicChangedAt = now
	}
	c.State.Set(next)
}

func (c *Cell) keepPrevious(isPublic bool) {
	if c.previous == nil {
		c.previous = &previousStates{}
	}
	c.previous.forOwner.set(&c.State, c.ChangedAt)
	if isPublic {
		c.previous.forOthers.set(&c.State, c.publicChangedAt)
	}
}
