package store

import "github.com/netgen-go/netgen/runtime/wire"

type eventKind uint8

const (
	added eventKind = iota
	changed
	removed
)

// event is a change that watchers have yet to hear of.
type event struct {
	cell   *Cell
	entity EntityRef
	kind   eventKind
	old    int // where the table keeps the value from before
}

func (c *Cell) note(kind eventKind, old int) {
	if w := c.Table.world; c.Table.watched {
		w.events = append(w.events, event{c, c.Entity.Ref(), kind, old})
	}
}

// noteChange takes the old value from a state, or if that is nil from the cell.
func (c *Cell) noteChange(old *wire.State) {
	if c.Table.watched {
		c.note(changed, c.value.keepOld(old))
	}
}

// Notify runs the watchers. It is called once a set of changes is whole, so that
// none of them sees half of one.
func (w *World) Notify() {
	if len(w.events) == 0 {
		return
	}
	// A watcher can remove things, which adds events.
	for i := 0; i < len(w.events); i++ {
		e := w.events[i]
		e.cell.value.notify(e)
	}
	w.events = w.events[:0]
	for _, table := range w.Tables {
		table.values.forgetOld()
	}
}
