package hooks

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/meter"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/tap"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// This file holds what a recorder needs.

// EntityState is a copy of an entity as a client has it.
type EntityState struct {
	ID     world.ID
	Owner  world.Peer
	Prefab uint32
	// Parent is zero unless the entity has a parent that the client sees.
	Parent world.ID
	// Channels holds the entity's channels, in order of number.
	Channels []ChannelState
}

// ChannelState is a copy of one entity's quantised value of one channel, without the counters that follow the value of
// a channel that clients may write.
type ChannelState struct {
	// Channel is the channel's number.
	Channel int
	State   wire.State
}

func copyEntity(e *entity.Entity) EntityState {
	copied := EntityState{ID: e.ID, Owner: e.Owner, Prefab: e.Prefab, Parent: e.SentParent}
	for _, c := range e.Cells {
		copied.Channels = append(copied.Channels, copyCell(c))
	}
	return copied
}

func copyCell(c *entity.Cell) ChannelState {
	copied := ChannelState{Channel: c.Table.Number}
	copied.State.Set(&wire.State{Lanes: c.State.Lanes[:c.Channel.Type.Shape.Lanes], Blobs: c.State.Blobs})
	return copied
}

// ReceivedEntities visits a copy of each entity that a client has from a server, in order of ID. It leaves out the
// spawns that the client has only predicted, and the despawned entities that are still being drawn.
func (w World) ReceivedEntities(yield func(EntityState) bool) {
	for e := range w.core.Entities.All {
		if !entity.IsLocalID(e.ID) && !e.Leaving && !yield(copyEntity(e)) {
			return
		}
	}
}

// Tap is told of all that a client applies to its world. Each event names the snapshot that it came from,
// and snapshots need not come in order.
type Tap interface {
	// Polled is called in every update of a client that has a connection, even if nothing has arrived.
	Polled()
	// Opened is told of an entity that has been sent whole.
	Opened(e EntityState, at timeline.Snapshot, teleported bool)
	// Changed is told of a new value of one of an entity's channels.
	Changed(id world.ID, value ChannelState, at timeline.Snapshot)
	// Closed is told of an entity that has gone for good.
	Closed(id world.ID, at timeline.Snapshot)
	// Applied follows each whole set of changes once the client is connected. It comes before that set's frames.
	Applied(at timeline.Snapshot)
	// Frame is given each call, reply and entry of a log. The frame's payload is valid only for the call.
	Frame(method Method, f message.Frame, at timeline.Snapshot)
	// Ended is told that the client has disconnected. Whatever follows comes from a new connection.
	Ended()
}

// AddTap adds a tap to a client's world, and returns the function that removes it.
func (w World) AddTap(t Tap) (remove func()) {
	return w.core.Taps.Add(&tap.Tap{
		Received: func(int) { t.Polled() },
		Opened: func(e *entity.Entity, at timeline.Snapshot, teleported bool) {
			t.Opened(copyEntity(e), at, teleported)
		},
		Changed: func(c *entity.Cell, at timeline.Snapshot) { t.Changed(c.Entity.ID, copyCell(c), at) },
		Closed:  t.Closed,
		Applied: t.Applied,
		Frame:   func(method *rpc.Entry, f message.Frame, at timeline.Snapshot) { t.Frame(methodOf(method), f, at) },
		Ended:   t.Ended,
	})
}

// MeterClient is like [World.Meter] for a client's world. Calling flush reports the current second early.
func (w World) MeterClient(each func(status.Traffic)) (flush, stop func()) {
	m := meter.StartClient(w.core, each)
	return m.Flush, m.Stop
}
