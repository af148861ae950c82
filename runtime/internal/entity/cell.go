package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Cell is one entity's value of one channel. The fields that encoding a record needs come first,
// so that they share a cache line.
type Cell struct {
	Table *Table
	history
	// State is the quantised value as of the last snapshot. On a server [Store.Sweep] sets it, and on a client it is
	// the last state that was received.
	State   wire.State
	Channel *Channel
	// Value is the live value, which gameplay reads and writes.
	Value erased.Value
	// dueAt is the first tick at which the channel's interval allows State to change again.
	dueAt protocol.Tick
	// EntityIndex is a copy of the entity's Index, which saves fetching the entity.
	EntityIndex int32
	// fresh says that neither watchers nor clients have been told of the cell yet.
	fresh   bool
	removed bool
	// unsendable says that the live value could not be encoded at the last snapshot, so the cell kept its earlier
	// state.
	unsendable bool
	// idle says that the last [Store.Sweep] found the live value unchanged and valid, and copied it to idleValue.
	idle bool
	// Hidden keeps the cell out of gameplay's loops. Lag compensation sets it while the world is rewound to a time
	// before the cell appeared.
	Hidden bool
	// idleValue is a copy of the live value, which lets [Store.Sweep] see that nothing has changed without quantising.
	// It is nil on a client, and if the channel's values cannot be compared.
	idleValue erased.Value

	Entity *Entity
	// FirstSnapshot is the first snapshot that had the cell.
	FirstSnapshot timeline.Snapshot
	// previous holds a stream channel's earlier states. It is nil until the channel first changes.
	previous *previousStates
	// packed is nil until the cell is first packed, and stays nil unless the channel has blobs.
	packed *packedBlobs
	// written is the quantised live value, with its override counter, as the runtime last set or saw it. If the live
	// value differs, gameplay has written to the cell. It is nil except on a server, for a channel that clients may
	// write.
	written *wire.State
	// number is the cell's index in a [PerCell]. Each table counts its cells from zero.
	number int32
	// life counts the times that the cell's memory has been used, including the present use.
	life uint32
}

func (c *Cell) sortKey() protocol.ID { return c.Entity.ID }

func (c *Cell) gone() bool { return c.removed }

// Removed reports whether the cell has been taken from its entity.
func (c *Cell) Removed() bool { return c.removed }

// Fresh reports whether the cell is so new that watchers have not been told of it.
func (c *Cell) Fresh() bool { return c.fresh }

// WritableBy reports whether a player's client may write the cell.
func (c *Cell) WritableBy(player protocol.Peer) bool {
	return c.Channel.Shared() || c.Channel.Policy.Ownership == protocol.OwnershipOwner && c.Entity.Owner == player
}

// Pack quantises the live value. The result is valid until another value of the same channel is packed. A string, list
// or map that is the same as in previous shares its memory, so packing an unchanged value allocates nothing.
func (c *Cell) Pack(previous *wire.State) (*wire.State, error) {
	packer := &c.Table.store.packer
	next := &c.Table.packed
	copy(next.Blobs, previous.Blobs)
	packer.Reset()
	isTracked := c.Channel.Type.Track != nil
	if isTracked {
		c.skipIdleBlobs(packer, next)
	}
	c.Channel.Type.Pack(packer, next, c.Value)
	if isTracked {
		c.keepBlobs(packer, next)
	}
	if packer.Err() == nil && c.Channel.Shape.Refuses && !next.Equal(previous) {
		return next, c.Channel.Type.CheckPacked(next)
	}
	return next, packer.Err()
}

// Load sets the live value from State. The value then shares no list or map with any other.
func (c *Cell) Load(fields wire.View) {
	// This fails only if a custom type or a conversion refuses the state.
	if err := c.Channel.Type.Store(c.Value, &c.State, fields); err != nil {
		c.ReportUnsendable(err)
	}
}

// WriteExact writes the live value bit for bit. It returns an error if the value cannot be encoded.
func (c *Cell) WriteExact(p *wire.Packer, w *wire.Writer, fields wire.View) error {
	p.Reset()
	c.Channel.Type.WriteExact(p, w, c.Value, fields)
	return p.Err()
}
