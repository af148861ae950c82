package store

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Sweep quantises every value, once for all clients, and lists those that changed.
func (w *World) Sweep(now Snapshot) {
	for _, table := range w.Tables {
		interval := w.Ticks(table.Channel.Policy.Interval)
		for _, c := range table.cells.items {
			if !c.removed && c.due <= w.Tick && c.sweep(now) {
				c.due = w.Tick + interval
			}
		}
	}
}

// Ticks returns the fewest ticks that last at least d.
func (w *World) Ticks(d time.Duration) protocol.Tick {
	rate := time.Duration(w.TickRate)
	return protocol.Tick(d/time.Second*rate + (d%time.Second*rate+time.Second-1)/time.Second)
}

func (c *Cell) sweep(now Snapshot) (news bool) {
	w, next := c.Table.world, &c.Table.scratch
	copy(next.Blobs, c.State.Blobs) // so that an unchanged blob is not allocated again
	w.packer.Reset()
	c.value.pack(&w.packer, next)
	for _, field := range w.packer.Clamped() {
		w.Faults.Clamped++
		if w.Faults.due(c.Table, field) {
			w.Report(c.describeFault(&wire.FieldError{Field: field, Err: errClamped}))
		}
	}
	if err := w.packer.Err(); err != nil {
		c.fault(err)
		next = &c.State
	}
	switch {
	case c.fresh:
		c.State.Set(next)
		c.fresh, c.ChangedAt, c.publicChangedAt = false, now, now
		c.note(added, 0)
	case c.State.Equal(next):
		return false
	case c.Channel.Policy.Ownership == protocol.OwnershipObserver:
		c.fault(fmt.Errorf("%w: an observer channel keeps the value it was first sent with", protocol.ReadOnly))
		c.load(wire.Whole)
		return false
	default:
		c.noteChange(&c.State)
		c.advance(next, now)
		w.Changed = append(w.Changed, c)
	}
	return true
}

// EndSnapshot empties the lists that replication has read.
func (w *World) EndSnapshot() {
	for _, e := range w.Restructured {
		e.queued = false
	}
	w.Restructured, w.Changed = w.Restructured[:0], w.Changed[:0]
}
