package entity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ErrTooLarge is returned for a channel that an entity has no room for. Package world exports it.
var ErrTooLarge = errors.New("the entity is too large")

// Entity holds one entity's ID, owner and channels. After the entity has died, the struct is reused for another entity.
// So to refer to an entity for longer than a tick, hold a [Ref] and not a pointer.
type Entity struct {
	ID protocol.ID
	// Index numbers the store's Entity structs from zero with no gaps, so that other packages can use it to index
	// arrays.
	Index int
	// Owner is the player who owns the entity, or zero for the server. Change it with [Entity.SetOwner].
	Owner protocol.Peer
	// Cells holds the entity's channels, in order of channel number.
	Cells []*Cell
	// Logs holds the entity's retained logs.
	Logs []*eventlog.Log
	family
	// SentParent is, on a client, the ID of the parent that a server last named. It outlasts the parent itself.
	SentParent protocol.ID
	// ReparentedAt is, on a server, the first snapshot in which the entity has had its present parent, or none. It is
	// zero if the parent has never changed.
	ReparentedAt timeline.Snapshot
	// Cause is the entity that spawned this one in a predicted spawn, or zero.
	Cause protocol.ID
	// BornAt is the tick on which Cause spawned the entity. Client and server match a predicted spawn by Cause and
	// BornAt.
	BornAt protocol.Tick
	// TeleportedAt is the snapshot of the entity's last teleport, or zero.
	TeleportedAt timeline.Snapshot
	// FirstSnapshot is the first snapshot that had the entity.
	FirstSnapshot timeline.Snapshot
	// Prefab is the ID of the prefab that the entity was spawned from, or zero.
	Prefab uint32
	// Transfers counts the changes of Owner. Another package can compare it with an earlier count, to tell that its
	// data about the entity belongs to a previous owner.
	Transfers uint32
	Dead      bool
	// Leaving says that the entity has been despawned, and is kept only so that it can be drawn a little longer.
	Leaving bool
	// Hidden keeps the entity out of gameplay's loops. A client sets it on a predicted spawn while it replays the ticks
	// before that spawn.
	Hidden bool
	// Ended says that a client predicts that the entity has been despawned. It keeps the entity out of gameplay's
	// loops, until the server despawns it too or turns out not to have.
	Ended bool
	// Kept says that the entity passes to the server when its owner leaves.
	Kept bool
	// AlwaysNear exempts the entity from spatial interest.
	AlwaysNear bool
	// PredictForAll says that every client should predict the entity while the server owns it, or while it
	// takes a relayed command.
	PredictForAll bool

	// restructured says that the entity is in [Journal.Restructured].
	restructured bool
	// logged says that the entity is in [Journal.Logged].
	logged bool
	// overrides is the last override counter that was given to any of the entity's cells.
	overrides uint32

	store *Store
	// life counts the earlier entities that have used this struct.
	life uint64
	// firstID is the ID that the entity was created with. References hold it, so that they stay equal if ID changes.
	firstID protocol.ID
	watched watchedEntity
	// sameOwner links the entity into its owner's list in the [ownerIndex].
	sameOwner ownerLinks
}

// Ref is a reference to an entity that is safe to keep. It never leads to a later entity that reuses the same memory.
type Ref struct {
	record *Entity
	life   uint64
	id     protocol.ID
}

// Ref returns a reference to e. A nil e gives the zero Ref.
func (e *Entity) Ref() Ref {
	if e == nil {
		return Ref{}
	}
	return Ref{record: e, life: e.life, id: e.firstID}
}

// ID returns the entity's ID, even after the entity has gone.
func (r Ref) ID() protocol.ID {
	if e := r.Record(); e != nil {
		return e.ID
	}
	return r.id
}

// Record returns the entity if it is alive, or if it is dead and [Store.Recycle] has not freed it yet. Otherwise it
// returns nil.
func (r Ref) Record() *Entity {
	if r.record == nil || r.record.life != r.life {
		return nil
	}
	return r.record
}

// Live returns the entity, or nil if it has died.
func (r Ref) Live() *Entity {
	if e := r.Record(); e != nil && !e.Dead {
		return e
	}
	return nil
}

func (e *Entity) sortKey() protocol.ID { return e.ID }

func (e *Entity) gone() bool { return e.Dead }

// Absent reports whether gameplay's loops must leave the entity out, because it is Hidden or has ended.
func (e *Entity) Absent() bool { return e.Hidden || e.HasEnded() }

// Destroy removes the entity, with its channels and logs. Its children live on, with no parent.
func (e *Entity) Destroy() {
	s := e.store
	e.unlinkAll()
	e.Clear()
	e.noteLostCells()
	s.owners.remove(e)
	e.Dead = true
	s.entities.hasGone = true
	delete(s.byID, e.ID)
	e.noteDespawn()
	e.MarkRestructured()
}

// Clear removes all the entity's channels and logs.
func (e *Entity) Clear() {
	e.Logs = nil
	for len(e.Cells) > 0 {
		e.Remove(e.Cells[len(e.Cells)-1])
	}
}

// SetOwner gives the entity to another owner.
func (e *Entity) SetOwner(owner protocol.Peer) {
	if e.Owner == owner {
		return
	}
	s := e.store
	s.owners.remove(e)
	e.Owner = owner
	e.Transfers++
	s.owners.add(e)
	e.MarkRestructured()
	for _, c := range e.Cells {
		if c.written != nil {
			c.Override()
		}
	}
	if s.mode == Immediate {
		e.noteTransfer()
	}
}

// Cell returns the entity's cell of a channel, or nil if it has none.
func (e *Entity) Cell(ch *Channel) *Cell {
	for _, c := range e.Cells {
		if c.Channel == ch {
			return c
		}
	}
	return nil
}

// Add gives the entity the zero value of a channel. The entity must not have that channel yet.
func (e *Entity) Add(table *Table) *Cell {
	c := table.newCell(e)
	at, _ := slices.BinarySearchFunc(e.Cells, table.Number, func(c *Cell, number int) int {
		return c.Table.Number - number
	})
	e.Cells = slices.Insert(e.Cells, at, c)
	if c.written != nil {
		c.Override()
	}
	e.MarkRestructured()
	return c
}

// Remove takes one of its channels from the entity.
func (e *Entity) Remove(c *Cell) {
	e.Cells = slices.DeleteFunc(e.Cells, func(other *Cell) bool { return other == c })
	c.removed = true
	c.Table.cells.hasGone = true
	c.noteRemoved()
	e.MarkRestructured()
}

// CheckRoom returns an [ErrTooLarge] unless the entity has room for one more channel.
func (e *Entity) CheckRoom(ch *Channel) error {
	if len(e.Cells) >= limits.MaxEntityChannels {
		return fmt.Errorf("%w: it has %d channels, which is the limit", ErrTooLarge, len(e.Cells))
	}
	if ch.Command != nil && ch.Command.Shape.MaxBits > 8*protocol.MaxUnreliable {
		return fmt.Errorf("%w: the command could take more than %d bytes", ErrTooLarge, protocol.MaxUnreliable)
	}
	recordBits := ch.maxRecordBits()
	for _, c := range e.Cells {
		recordBits += c.Channel.maxRecordBits()
	}
	if size := (recordBits + 7) / 8; size > protocol.MaxEntityBytes {
		return fmt.Errorf("%w: a change could take %d bytes, and one datagram has room for %d; "+
			"mark the channel reliable, or split the entity", ErrTooLarge, size, protocol.MaxEntityBytes)
	}
	return nil
}

// FieldsFor returns the fields of the entity's channels that a player may have. Only the owner has the owner fields.
func (e *Entity) FieldsFor(player protocol.Peer) wire.View {
	if e.Owner == player {
		return wire.Whole
	}
	return wire.Whole.Public()
}

// HasWritable reports whether the entity has a channel that some client may write.
func (e *Entity) HasWritable() bool {
	return slices.ContainsFunc(e.Cells, func(c *Cell) bool { return c.Channel.Writable() })
}

// HasReconciled reports whether the entity has a reconcile channel.
func (e *Entity) HasReconciled() bool {
	return slices.ContainsFunc(e.Cells, func(c *Cell) bool { return c.Channel.Reconciled() })
}

// Reconciled visits the cells of the entity's reconcile channels.
func (e *Entity) Reconciled(yield func(*Cell) bool) {
	for _, c := range e.Cells {
		if c.Channel.Reconciled() && !yield(c) {
			return
		}
	}
}

// Smoothed visits the cells of the entity's interpolate and reconcile channels.
func (e *Entity) Smoothed(yield func(*Cell) bool) {
	for _, c := range e.Cells {
		if c.Channel.Smoothed() && !yield(c) {
			return
		}
	}
}

// Log returns the entity's log of one type of event, and makes that log if the entity has none.
// After changing the log, call [Entity.MarkLogged].
func (e *Entity) Log(base, event eventlog.Method) *eventlog.Log {
	for _, log := range e.Logs {
		if log.Event.Number == event.Number {
			return log
		}
	}
	log := eventlog.New(e.ID, base, event)
	e.Logs = append(e.Logs, log)
	return log
}
