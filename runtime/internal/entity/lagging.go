package entity

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A cell's State is what clients are sent, and after a snapshot it usually matches the live value. It lags behind in
// two cases: while the channel's interval holds a change back, and while the live value cannot be encoded.
//
// A player who has only just gained the right to see the cell must not be sent a lagging State, because that State
// dates from a time when the cell was hidden from them. Replication uses the methods here to find something else
// to send.

// Lagging reports whether State may be older than the live value. Call it just after [Store.Sweep].
func (c *Cell) Lagging() bool {
	s := c.Table.store
	heldByInterval := c.dueAt > s.clock.Tick && c.ChangedAt != s.Journal.Swept
	return c.unsendable || heldByInterval
}

// LiveState returns the state that [Store.Sweep] would give the cell now, or nil if the live value cannot be encoded.
// The result is valid until another value of the same channel is packed.
func (c *Cell) LiveState() *wire.State {
	if c.Channel.Policy.Ownership == protocol.OwnershipObserver && !c.fresh {
		return &c.State
	}
	if c.Channel.Smoothed() && c.Table.store.Rewound {
		return &c.State
	}
	live, err := c.Pack(&c.State)
	if err != nil {
		return nil
	}
	if c.written != nil {
		c.stampLive(live)
	}
	return live
}

// Differs reports whether s differs from the cell's State in any of the given fields.
func (c *Cell) Differs(s *wire.State, fields wire.View) bool {
	return !c.State.Equal(s) && (fields.Owner() || c.Channel.differsInPublic(&c.State, s))
}

// Blanked returns a copy of State with its owner fields set to zero. Unless keepPublic is set, its other fields are set
// to zero too. The counters that [Channel.Stamp] returns are always kept.
func (c *Cell) Blanked(keepPublic bool) *wire.State {
	shape := c.Channel.Type.Shape
	keptLanes, keptBlobs := 0, 0
	if keepPublic {
		keptLanes, keptBlobs = shape.PublicLanes, shape.PublicBlobs
	}
	var blanked wire.State
	blanked.Set(&c.State)
	clear(blanked.Lanes[keptLanes:shape.Lanes])
	clear(blanked.Blobs[keptBlobs:])
	return &blanked
}
