package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Watcher is told of one change to a channel. A nil old means that the entity has gained the channel,
// and a nil cur that the entity has lost it.
type Watcher func(e Ref, old, cur erased.Value)

// Watchers holds the game's callbacks about entities, and the events that those callbacks have yet to hear of.
// Events wait for [Store.Notify], so that no callback sees half of a set of changes.
type Watchers struct {
	faults *fault.Reporter
	// onEntity holds the WatchEntities callbacks.
	onEntity []func(e Ref, alive bool)
	// onOwner holds the WatchOwners callbacks.
	onOwner []func(e Ref, old, cur protocol.Peer)

	// spawned lists the new entities that onEntity has yet to hear of.
	spawned []Ref
	// despawned lists the dead entities that onEntity has yet to hear of.
	despawned []Ref
	// events lists the changes to channels and owners, oldest first.
	events []event
}

// event is a change to one cell or, if cell is nil, a change of owner.
type event struct {
	entity Ref
	cell   *Cell
	// old and cur are the arguments for the cell's watchers.
	old, cur erased.Value
	// oldOwner and newOwner are the arguments for the watchers of owners.
	oldOwner, newOwner protocol.Peer
}

// Watch adds a watcher of the table's channel.
func (t *Table) Watch(watch Watcher) { t.watchers = append(t.watchers, watch) }

// WatchEntities adds a watcher of spawns and despawns.
func (w *Watchers) WatchEntities(watch func(e Ref, alive bool)) {
	w.onEntity = append(w.onEntity, watch)
}

// WatchOwners adds a watcher of transfers.
func (w *Watchers) WatchOwners(watch func(e Ref, old, cur protocol.Peer)) {
	w.onOwner = append(w.onOwner, watch)
}

func (w *Watchers) hasWaiting() bool { return len(w.spawned)+len(w.events)+len(w.despawned) > 0 }

// Notify reports any deferred faults, and then runs the watchers: first for spawns, then for changes, and last for
// despawns. Call it once a set of changes is whole. It also delivers the events that the watchers themselves cause.
func (s *Store) Notify() {
	w := &s.Watchers
	s.faults.Flush()
	for w.hasWaiting() {
		// The loops use an index, because a watcher can make these lists longer.
		for i := 0; i < len(w.spawned); i++ {
			w.tellOfEntity(w.spawned[i], true)
		}
		w.spawned = w.spawned[:0]

		for i := 0; i < len(w.events); i++ {
			w.tellOfEvent(w.events[i])
		}
		w.events = w.events[:0]
		for _, table := range s.Tables {
			table.oldValues.Clear(table.Channel.Type)
		}

		// If a watcher despawns another entity, stop and tell of that entity's lost channels first.
		for len(w.despawned) > 0 && len(w.events) == 0 {
			gone := w.despawned[0]
			w.despawned = w.despawned[1:]
			w.tellOfEntity(gone, false)
		}
	}
}

func (w *Watchers) tellOfEntity(e Ref, alive bool) {
	for _, watch := range w.onEntity {
		w.faults.Protect("WatchEntities", func() { watch(e, alive) })
	}
}

func (w *Watchers) tellOfEvent(ev event) {
	if ev.cell == nil {
		for _, watch := range w.onOwner {
			w.faults.Protect("WatchOwners", func() { watch(ev.entity, ev.oldOwner, ev.newOwner) })
		}
		return
	}
	for _, watch := range ev.cell.Table.watchers {
		w.faults.Protect("Watch", func() { watch(ev.entity, ev.old, ev.cur) })
	}
}
