package entity

import "github.com/netgen-go/netgen/runtime/internal/timeline"

// Journal lists what has changed in a store since the last snapshot, so that replication need not search for it.
type Journal struct {
	// Swept is the snapshot of the last call of [Store.Sweep].
	Swept timeline.Snapshot
	// Restructured lists the entities that were spawned, despawned or teleported, or whose owner, parent, flags or
	// set of channels changed.
	Restructured []*Entity
	// Changed lists the cells whose State the last call of [Store.Sweep] changed.
	Changed []Change
	// Logged lists the entities whose retained logs changed.
	Logged []*Entity
}

// Change is a cell whose state has changed. The other fields repeat what replication needs to know of the cell,
// so that the cell need not be fetched into the processor's cache again.
type Change struct {
	Cell *Cell
	// Position is where the cell says that its entity is. It is set only if HasPosition is.
	Position    Point
	EntityIndex int32
	// OnStream says that the channel travels on the stream.
	OnStream bool
	// Public says that a field which everyone sees has changed.
	Public bool
	// HasPosition says that spatial interest uses the channel, and that reading the position did not panic.
	HasPosition bool
}

// NextSnapshot returns the first snapshot that will carry a change made now.
func (j *Journal) NextSnapshot() timeline.Snapshot { return j.Swept + 1 }

// Clear empties the lists. Call it once replication has read them.
func (j *Journal) Clear() {
	for _, e := range j.Restructured {
		e.restructured = false
	}
	for _, e := range j.Logged {
		e.logged = false
	}
	j.Restructured = j.Restructured[:0]
	j.Changed = j.Changed[:0]
	j.Logged = j.Logged[:0]
}

// MarkRestructured lists the entity in [Journal.Restructured], so that each client who sees it is sent it whole.
func (e *Entity) MarkRestructured() {
	if s := e.store; s.mode == Journaled && !e.restructured {
		e.restructured = true
		s.Journal.Restructured = append(s.Journal.Restructured, e)
	}
}

// Restructured reports whether the entity is in [Journal.Restructured].
func (e *Entity) Restructured() bool { return e.restructured }

// MarkLogged lists the entity in [Journal.Logged].
func (e *Entity) MarkLogged() {
	if !e.logged {
		e.logged = true
		e.store.Journal.Logged = append(e.store.Journal.Logged, e)
	}
}
