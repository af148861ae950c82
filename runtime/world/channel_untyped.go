package world

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// untypedChannel does the work of [Channel], for a struct of any type.
type untypedChannel struct{ desc entity.Channel }

func (c *untypedChannel) init(name string, policy protocol.Policy, t *erased.Type) {
	c.desc = entity.NewChannel(name, policy, t)
}

func (c *untypedChannel) join(pkg *core.Package) { pkg.Channels = append(pkg.Channels, &c.desc) }

// blame adds the channel's name to an error. It returns nil for a nil error.
func (c *untypedChannel) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("channel %s: %w", c.desc.Name, err)
}

// table returns the channel's table in a world, or an error if the world's protocol lacks the channel.
func (c *untypedChannel) table(w *core.World) (*entity.Table, error) {
	table := w.Entities.Table(&c.desc)
	if table == nil {
		return nil, c.blame(ErrNotInProtocol)
	}
	return table, nil
}

// tableOrReport is for a caller that has no error to return. It reports the error, and returns nil.
func (c *untypedChannel) tableOrReport(w *World) *entity.Table {
	table, err := c.table(w.core())
	if err != nil {
		w.report(err)
	}
	return table
}

// cell returns an entity's cell of the channel, or nil if the entity is gone or lacks the channel.
func (c *untypedChannel) cell(e Entity) *entity.Cell {
	if record := e.live(); record != nil {
		return record.Cell(&c.desc)
	}
	return nil
}

func (c *untypedChannel) get(e Entity) erased.Value {
	if cell := c.cell(e); cell != nil {
		return cell.Value
	}
	return nil
}

// beginSet checks that an entity may be changed. The caller must then fill the table's Staged, and call finishSet.
func (c *untypedChannel) beginSet(e Entity) (*entity.Table, error) {
	if _, err := e.changeable(); err != nil {
		return nil, e.blame("change", err)
	}
	table, err := c.table(e.core())
	return table, e.blame("change", err)
}

func (c *untypedChannel) finishSet(e Entity, table *entity.Table) error {
	return e.blame("change", c.blame(table.SetStaged(e.live())))
}

func (c *untypedChannel) remove(e Entity) error {
	return e.change("change", func(record *entity.Entity) error {
		if cell := record.Cell(&c.desc); cell != nil {
			record.Remove(cell)
		}
		return nil
	})
}

func (c *untypedChannel) each(w *World, yield func(Entity, erased.Value) bool) {
	table := c.tableOrReport(w)
	if table == nil {
		return
	}
	cells := table.BeginLoop()
	defer table.EndLoop()
	for _, cell := range cells {
		if cell.Removed() || cell.Hidden || cell.Entity.Absent() {
			continue
		}
		if !yield(w.entityOf(cell.Entity), cell.Value) {
			return
		}
	}
}

func (c *untypedChannel) eachSimulated(w *World, yield func(Entity, erased.Value) bool) {
	if w.IsServer() {
		c.each(w, yield)
		return
	}
	c.each(w, func(e Entity, v erased.Value) bool {
		simulated := c.desc.Reconciled() && e.Predicted()
		return !simulated || yield(e, v)
	})
}

func (c *untypedChannel) firstOwnedBy(w *World, owner Peer) (first Entity) {
	c.each(w, func(e Entity, _ erased.Value) bool {
		if e.Owner() == owner {
			first = e
		}
		return first == Entity{}
	})
	return first
}

// watch adds a watcher. If isNil is set, the game's function that the watcher would call is nil.
func (c *untypedChannel) watch(w *World, isNil bool, watcher func(e Entity, old, cur erased.Value)) {
	if isNil {
		w.report(c.blame(fmt.Errorf("Watch: %w", errNilFunction)))
		return
	}
	if table := c.tableOrReport(w); table != nil {
		table.Watch(func(ref entity.Ref, old, cur erased.Value) { watcher(w.entityOfRef(ref), old, cur) })
	}
}

func (c *untypedChannel) showIf(w *World, rule func(viewer Peer, e Entity) bool) error {
	table, err := c.table(w.core())
	if err != nil {
		return err
	}
	if !c.desc.Policy.Filtered {
		return c.blame(errors.New("everyone sees it; add filtered to its directive"))
	}
	w.core().Visibility.SetRule(table, func(viewer Peer, ref entity.Ref) bool {
		return rule != nil && rule(viewer, w.entityOfRef(ref))
	})
	return nil
}

// guard sets the guard. If isNil is set, the game's function that the guard would call is nil.
func (c *untypedChannel) guard(
	w *World, isNil bool, guard func(from Peer, e Entity, old, next erased.Value) error,
) error {
	table, err := c.table(w.core())
	switch {
	case err != nil:
		return err
	case isNil:
		return c.blame(fmt.Errorf("Guard: %w", errNilFunction))
	case !c.desc.Writable():
		return c.blame(errors.New("no client can write it; add ownership=owner or ownership=shared to its directive"))
	}
	table.Guard = func(from Peer, ref entity.Ref, old, next erased.Value) error {
		return guard(from, w.entityOfRef(ref), old, next)
	}
	return nil
}

// position returns a Position. If isNil is set, the game's function that read would call is nil.
func (c *untypedChannel) position(isNil bool, read func(erased.Value) (x, y float32)) Position {
	if isNil {
		read = nil // the server reports it, since Position has no error to return
	}
	return Position(core.NewPosition(&c.desc, read))
}

func (c *untypedChannel) view(e Entity) erased.Value {
	if cell := c.cell(e); cell != nil {
		return e.core().Prediction.Display.View(cell)
	}
	return nil
}

func (c *untypedChannel) setSmoothing(w *World, smoothing predict.Smoothing) error {
	table, err := c.table(w.core())
	switch {
	case err != nil:
		return err
	case !c.desc.Smoothed():
		return c.blame(errors.New("it is not smoothed; declare it with prediction=interpolate or prediction=reconcile"))
	case smoothing.Time < 0:
		return c.blame(fmt.Errorf("the smoothing's Time is %v; it must not be negative", smoothing.Time))
	case !(smoothing.Snap >= 0):
		return c.blame(fmt.Errorf("the smoothing's Snap is %v; it must be a distance, or 0 for never", smoothing.Snap))
	}
	w.core().Prediction.Display.SetSmoothing(table, smoothing)
	return nil
}

func (c *untypedChannel) readLatest(e Entity, out erased.Value) (found bool) {
	cell := c.cell(e)
	if cell == nil {
		return false
	}
	e.core().Prediction.Display.ReadLatest(cell, out)
	return true
}
