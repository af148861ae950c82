package entity

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// This file queues the events that [Store.Notify] delivers.

// watchedEntity is what the watchers know of one entity.
type watchedEntity struct {
	// owner is the owner that the watchers last heard of.
	owner protocol.Peer
	// lostCells lists the watched cells that were removed since the last snapshot. The watchers are not told until the
	// next snapshot, because the channel may be back by then. Clients would then see only a change, and the server's
	// watchers must see the same.
	lostCells []*Cell
	// spawnNoted says that the spawn has been dealt with: it was queued for the watchers, or there was no watcher.
	spawnNoted bool
	// spawnQueued says that the spawn was queued for a watcher, so the despawn must be queued too.
	spawnQueued bool
}

func (e *Entity) noteSpawn() {
	if e.watched.spawnNoted {
		return
	}
	s := e.store
	e.watched.spawnNoted = true
	e.FirstSnapshot = s.Journal.Swept
	e.ForgetEarlierOwners()
	if !e.Dead && e.ID != RootID && len(s.Watchers.onEntity) > 0 {
		e.watched.spawnQueued = true
		s.Watchers.spawned = append(s.Watchers.spawned, e.Ref())
	}
}

func (e *Entity) noteDespawn() {
	if e.watched.spawnQueued {
		e.store.Watchers.despawned = append(e.store.Watchers.despawned, e.Ref())
	}
}

func (e *Entity) noteTransfer() {
	w := &e.store.Watchers
	if e.HasUnsweptTransfer() && !e.Dead && len(w.onOwner) > 0 {
		w.events = append(w.events, event{entity: e.Ref(), oldOwner: e.watched.owner, newOwner: e.Owner})
	}
	e.watched.owner = e.Owner
}

// HasUnsweptTransfer reports whether the entity's owner has changed since the last snapshot.
func (e *Entity) HasUnsweptTransfer() bool { return e.watched.owner != e.Owner }

// ForgetEarlierOwners makes it seem to the watchers that the entity has always had its present owner.
func (e *Entity) ForgetEarlierOwners() { e.watched.owner = e.Owner }

func (c *Cell) isWatched() bool { return len(c.Table.watchers) > 0 }

// queueEvent queues a call of the channel's watchers, if it has any.
func (c *Cell) queueEvent(old, cur erased.Value) {
	if c.isWatched() {
		w := &c.Table.store.Watchers
		w.events = append(w.events, event{entity: c.Entity.Ref(), cell: c, old: old, cur: cur})
	}
}

// keepOld returns a copy of the live value, to pass to the watchers as the old value. The copy lasts until the watchers
// have run. If state is not nil, the copy's replicated fields come from state.
func (c *Cell) keepOld(state *wire.State) erased.Value {
	old := c.Table.oldValues.Push(c.Channel.Type, c.Value)
	if state != nil {
		if err := c.Channel.Type.Store(old, state, wire.Whole); err != nil {
			c.ReportUnsendable(err)
		}
	}
	return old
}

// Announce tells the watchers of an [Immediate] store that the cell has been added, unless they have been told.
func (c *Cell) Announce() {
	if c.fresh {
		c.fresh = false
		c.queueEvent(nil, c.Value)
	}
}

// NoteChange tells the watchers that the cell has changed from the state old. If old is nil, the watchers are given the
// present live value as the old value, so call NoteChange before changing the live value.
func (c *Cell) NoteChange(old *wire.State) {
	if c.isWatched() {
		c.queueEvent(c.keepOld(old), c.Value)
	}
}

func (c *Cell) noteRemoved() {
	if c.fresh || !c.isWatched() {
		return
	}
	if c.Table.store.mode == Immediate {
		c.queueEvent(c.Value, nil)
		return
	}
	c.Entity.watched.lostCells = append(c.Entity.watched.lostCells, c)
}

// noteLostCells tells the watchers of the channels that the entity has lost and not regained. The watchers are given
// the value that clients last had.
func (e *Entity) noteLostCells() {
	e.watched.lostCells = slices.DeleteFunc(e.watched.lostCells, func(lost *Cell) bool {
		regained := e.Cell(lost.Channel) != nil
		if !regained {
			lost.queueEvent(lost.keepOld(&lost.State), nil)
		}
		return !regained
	})
}

// noteFirstSweep tells the watchers of a new cell. If the cell replaces one that was removed since the last snapshot,
// the watchers are told of a change instead, and only if the two values differ.
func (c *Cell) noteFirstSweep() {
	watched := &c.Entity.watched
	at := slices.IndexFunc(watched.lostCells, func(lost *Cell) bool { return lost.Channel == c.Channel })
	if at < 0 {
		c.queueEvent(nil, c.Value)
		return
	}
	lost := watched.lostCells[at]
	watched.lostCells = slices.Delete(watched.lostCells, at, at+1)
	if !c.Channel.SameValue(&lost.State, &c.State) {
		c.queueEvent(lost.keepOld(&lost.State), c.Value)
	}
}
