package store

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Snapshot counts the ticks on which a server sends. The first is 1.
type Snapshot uint64

// history is a server cell's earlier states, which all clients share as baselines.
type history struct {
	// ChangedAt is when any field last changed, and publicChangedAt when one that everyone sees did.
	ChangedAt, publicChangedAt Snapshot
	// ring has a datagram channel's lanes for the snapshots before ChangedAt. An
	// entity that never changes has none.
	ring []uint32
	// previous is a stream channel's state from previousAt until ChangedAt.
	previous   wire.State
	previousAt Snapshot
}

func (h *history) emptied() history {
	return history{ring: h.ring, previous: wire.State{Lanes: h.previous.Lanes}}
}

// ChangedFor returns when a field in the view last changed.
func (c *Cell) ChangedFor(view wire.View) Snapshot {
	if view.Owner() {
		return c.ChangedAt
	}
	return c.publicChangedAt
}

// LanesAt returns a datagram channel's lanes at one of the last [protocol.History] snapshots.
func (c *Cell) LanesAt(at Snapshot) []uint32 {
	if at >= c.ChangedAt {
		return c.State.Lanes
	}
	size := len(c.State.Lanes)
	return c.ring[int(at%protocol.History)*size:][:size]
}

// StateAt returns a stream channel's state at a snapshot before its last change, or nil if that is forgotten.
func (c *Cell) StateAt(at Snapshot) *wire.State {
	if c.previousAt == 0 || at < c.previousAt {
		return nil
	}
	return &c.previous
}

// advance makes next the cell's state from snapshot now.
func (c *Cell) advance(next *wire.State, now Snapshot) {
	shape := c.Channel.Shape
	if c.Channel.Policy.OnStream() {
		c.previous.Set(&c.State)
		c.previousAt = c.ChangedAt
	} else {
		if c.ring == nil {
			c.ring = make([]uint32, protocol.History*shape.Lanes)
		}
		for at := now - min(now-c.ChangedAt, protocol.History); at < now; at++ {
			copy(c.ring[int(at%protocol.History)*shape.Lanes:], c.State.Lanes)
		}
	}
	if allPublic := shape.PublicLanes == shape.Lanes && shape.PublicBlobs == shape.Blobs; allPublic || !shape.SamePublic(&c.State, next) {
		c.publicChangedAt = now
	}
	c.ChangedAt = now
	c.State.Set(next)
}
