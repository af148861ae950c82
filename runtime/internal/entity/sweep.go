package entity

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Sweep finds the changes for a snapshot. It quantises each live value, once for all clients, and compares the
// result with the cell's state. It lists the cells that changed in the journal, and queues events for the watchers.
func (s *Store) Sweep(now timeline.Snapshot) {
	s.Journal.Swept = now
	for _, e := range s.Journal.Restructured {
		e.noteSpawn()
		e.noteTransfer()
		e.noteLostCells()
	}
	tick := s.clock.Tick
	for _, table := range s.Tables {
		interval := s.clock.Ticks(table.Channel.Policy.Interval)
		same := table.Channel.Type.Same
		for _, c := range table.cells.items {
			if c.removed || c.dueAt > tick {
				continue
			}
			// If the value was unchanged last time, compare it with the copy from then. That is quicker than
			// quantising.
			c.idle = c.idle && same(c.Value, c.idleValue)
			if !c.idle && c.sweep(now) {
				c.dueAt = tick + interval
			}
		}
	}
}

// sweep brings the cell's state up to date with its live value, and reports whether the state is new.
func (c *Cell) sweep(now timeline.Snapshot) (isNew bool) {
	next, err := c.Pack(&c.State)
	c.ReportPackFaults(err)
	c.unsendable = err != nil
	if c.unsendable {
		next.Set(&c.State)
	}
	if c.written != nil {
		c.stampLive(next)
	}

	switch {
	case c.fresh:
		c.start(next, now)
		return true
	case c.State.Equal(next):
		c.becomeIdle()
		return false
	case c.Channel.Policy.Ownership == protocol.OwnershipObserver:
		c.undoChange()
		return false
	default:
		c.change(next, now)
		return true
	}
}

// start gives a new cell its first state.
func (c *Cell) start(first *wire.State, now timeline.Snapshot) {
	c.State.Set(first)
	c.fresh = false
	c.FirstSnapshot = now
	c.ChangedAt = now
	c.publicChangedAt = now
	c.noteFirstSweep()
}

// becomeIdle copies the live value, so that later snapshots can compare with the copy and skip quantising. It does
// nothing for a cell with a fault, which must be reported at each snapshot. Nor does it for a channel that clients may
// write, whose override counter can change while its value does not.
func (c *Cell) becomeIdle() {
	faulty := c.unsendable || len(c.Table.store.packer.Clamped()) > 0
	if c.idleValue != nil && !faulty && c.written == nil {
		c.idle = true
		c.Channel.Type.Copy(c.idleValue, c.Value)
	}
}

// undoChange puts back the value of an observer channel, which gameplay must not change.
func (c *Cell) undoChange() {
	c.ReportUnsendable(fmt.Errorf("%w: an observer channel keeps the value it was first sent with", protocol.ReadOnly))
	c.Load(wire.Whole)
}

func (c *Cell) change(next *wire.State, now timeline.Snapshot) {
	// Watchers are not told of a change that affects only the counters of writes.
	if c.written == nil || !c.Channel.SameValue(&c.State, next) {
		c.NoteChange(&c.State)
	}
	c.advance(next, now)

	change := Change{
		Cell:        c,
		EntityIndex: c.EntityIndex,
		OnStream:    c.Channel.Policy.OnStream(),
		Public:      c.publicChangedAt == now,
	}
	if c.Table.Locate != nil {
		change.Position, change.HasPosition = c.Position()
	}
	journal := &c.Table.store.Journal
	journal.Changed = append(journal.Changed, change)
}

// SkipIntervals lets the next snapshot send the entity's changes, even for a channel whose interval has not passed.
func (e *Entity) SkipIntervals() {
	for _, c := range e.Cells {
		c.dueAt = 0
	}
}
