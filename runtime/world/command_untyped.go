package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// untypedCommand does the work of [Command], for a struct of any type.
type untypedCommand struct {
	// name is the command's name. Once it has joined a package, it starts with that package's name.
	name string
	// marker is a channel with no fields. An entity takes the command if it has that channel.
	marker untypedChannel
	// attachment is the part that adds the marker.
	attachment channelPart
}

func (c *untypedCommand) init(policy protocol.RPC, t *erased.Type) {
	empty := erased.TypeOf(wire.EmptyLayout[struct{}]())
	c.name = policy.Name
	c.marker.init(c.name, protocol.Policy{Ownership: protocol.OwnershipObserver, Since: policy.Since}, empty)
	c.marker.desc.Command = t
	c.marker.desc.Relayed = policy.Relay
	c.attachment = channelPart{channel: &c.marker, value: empty.New()}
}

func (c *untypedCommand) join(pkg *core.Package) {
	c.name = pkg.Identity.Name + "." + c.name
	c.marker.desc.Name = "command:" + c.name
	c.marker.join(pkg)
}

func (c *untypedCommand) attachTo(e Entity) error {
	return e.change("change", func(record *entity.Entity) error { return c.attachment.addTo(e.core(), record, false) })
}

func (c *untypedCommand) blameSet(e Entity, err error) error {
	return fmt.Errorf("set %s of %v: %w", c.name, e, err)
}

// beginSet checks that this machine may set an entity's command.
// The caller must then fill the coder's Staged, and call finishSet.
func (c *untypedCommand) beginSet(e Entity) (*rpc.Coder, error) {
	cell := c.marker.cell(e)
	if cell == nil {
		return nil, c.blameSet(e, ErrNotAttached)
	}
	w := e.core()
	if err := w.Access.CheckGoroutine(); err != nil {
		return nil, c.blameSet(e, err)
	}
	if !w.Roster.Controls(cell.Entity.Owner) {
		return nil, c.blameSet(e, protocol.NotOwner)
	}
	return w.Commands.Coder(cell.Table), nil
}

func (c *untypedCommand) finishSet(e Entity, coder *rpc.Coder) error {
	w := e.core()
	input := w.Commands.Input(c.marker.cell(e))
	err := coder.Pack()
	if len(coder.Packer.Clamped()) > 0 {
		describe := func(err error) error { return fmt.Errorf("%s: %w", c.name, err) }
		w.Faults.Clamps(&coder.Packer, coder.Type.Shape, c.name, describe)
	}
	if err == nil {
		err = coder.Check()
	}
	if err != nil {
		input.SetIntent(nil) // otherwise the command before this one would be held for ever
		return c.blameSet(e, err)
	}

	input.SetIntent(coder.State.Lanes)
	if w.Roster.IsServer && w.Loop.Phase != core.BetweenSteps {
		input.ApplyIntent(w.Clock.Tick)
	}
	return nil
}

func (c *untypedCommand) each(w *World, yield func(Entity, erased.Value) bool) {
	table := c.marker.tableOrReport(w)
	if table == nil {
		return
	}
	inner := w.core()
	everyone := inner.Roster.IsServer && inner.Loop.Phase != core.TakingInput
	for cell := range table.All {
		if !everyone && !hasCommand(inner, cell) {
			continue
		}
		if !yield(w.entityOf(cell.Entity), inner.Commands.Current(cell)) {
			return
		}
	}
}

// hasCommand reports whether a client, or a host's Input callback, is to be given the command of a cell.
func hasCommand(w *core.World, cell *entity.Cell) bool {
	e := cell.Entity
	policy := w.Prediction.Policy
	isOwn := e.Owner == w.Roster.Local
	switch {
	case e.Absent():
		return false
	case w.Roster.IsServer || w.Loop.Phase != core.Stepping:
		return isOwn
	case isOwn:
		// A client must not step an entity until it has the entity's exact state to start from.
		return !e.HasReconciled() || policy.Predicted(e)
	default:
		return policy.Relayed(e) && w.Commands.Input(cell).Relayed
	}
}

func (c *untypedCommand) current(e Entity) erased.Value {
	if cell := c.marker.cell(e); cell != nil {
		return e.core().Commands.Current(cell)
	}
	return nil
}

func (c *untypedCommand) previous(e Entity) erased.Value {
	if cell := c.marker.cell(e); cell != nil {
		return e.core().Commands.Previous(cell)
	}
	return nil
}
