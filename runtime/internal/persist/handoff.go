package persist

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/internal/zoned"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// errMayBeSecret refuses the hand-off of an entity that has a value which cannot be encoded. The last value that could
// be encoded would become the live value in the next zone. That zone might then show the value to a player from whom it
// was hidden.
var errMayBeSecret = errors.New("its last good value may have been meant for another player")

// CheckHandOff returns an error if handing an entity to another zone could show a player what was hidden from them.
func CheckHandOff(world *core.World, e *entity.Entity) error {
	for _, c := range e.Cells {
		mayBeSecret := c.Channel.Policy.Filtered ||
			c.Channel.HasOwnerFields() && e.Owner != 0 ||
			world.Visibility.Relevance != nil && withheld(world, c) != zoned.NothingWithheld
		if !mayBeSecret {
			continue
		}
		if err := checkTravels(c); err != nil {
			return c.Blame(fmt.Errorf("%w, and %w", err, errMayBeSecret))
		}
	}
	return nil
}

// checkTravels returns an error if the cell's live value cannot be encoded.
func checkTravels(c *entity.Cell) error {
	return c.WriteExact(&wire.Packer{}, &wire.Writer{}, wire.Whole)
}

// withheld returns how much of a cell's State is being kept from the players who see the cell. If that differs between
// players, it returns the largest amount.
func withheld(world *core.World, c *entity.Cell) zoned.Withheld {
	most := zoned.NothingWithheld
	if c.Entity.HasUnsweptTransfer() && c.Channel.HasOwnerFields() {
		most = zoned.OwnerFieldsWithheld // the State has the fields of the previous owner
	}
	if server := world.Zone.Server; server != nil {
		most = max(most, server.Withheld(c))
	}
	return most
}

// Export returns all that another zone needs to go on with an entity. That is what a saved world has of the entity,
// followed by its commands and by the counters that order its clients' writes and calls. A child ends with the ID of
// its parent.
func Export(world *core.World, e *entity.Entity) ([]byte, error) {
	var writer entityWriter
	w := &writer.w
	if writer.write(e, writer.writeLiveValue) != nil {
		w.Reset()
		writeValue := func(c *entity.Cell) error { return writer.writeLastGoodValue(world, c) }
		if err := writer.write(e, writeValue); err != nil {
			return nil, err
		}
	}
	w.Count(*world.Zone.LastCall(e))
	w.Count(uint64(e.Cause))
	w.Count(uint64(e.BornAt))
	w.Count(uint64(e.TeleportedAt))
	for _, c := range e.Cells {
		switch {
		case c.Channel.Command != nil:
			world.Commands.Export(w, c)
		case c.Channel.Writable():
			command.WriteLanes(w, c.CurrentStamp())
		}
	}
	w.Count(uint64(e.Overrides()))
	if e.Parent != nil {
		w.Count(uint64(e.Parent.ID))
	}
	return w.Bytes(), nil
}

// writeLastGoodValue writes the live value if it can be encoded. Otherwise it writes the cell's State, which is the
// last value that could be. From that State it leaves out the fields that are being kept from any player, because the
// next zone would show them.
func (ew *entityWriter) writeLastGoodValue(world *core.World, c *entity.Cell) error {
	if checkTravels(c) == nil {
		return ew.writeLiveValue(c)
	}
	state := &c.State
	if kept := withheld(world, c); kept != zoned.NothingWithheld {
		state = c.Blanked(kept == zoned.OwnerFieldsWithheld)
	}
	valueType := c.Channel.Type
	lastGood := valueType.New()
	_ = valueType.Unpack(lastGood, state, wire.Whole) // the state was packed from a good value
	valueType.WriteExact(&ew.packer, &ew.w, lastGood, wire.Whole)
	return nil
}

// Imported is an entity that [Import] has made. Once all related entities are in place, the caller must call
// LinkParent for each of them, and then ReplayLogs.
type Imported struct {
	Entity *entity.Entity
	// LinkParent gives the entity its parent. After a crash the parent may be in another zone, and the entity then has
	// none.
	LinkParent func()
	// ReplayLogs gives the entity's logs to the game.
	ReplayLogs func() error
}

// Import makes the entity that another zone exported, or for the root replaces its contents. It adds the entity's owner
// to the game. The parameter build says how the exporting zone numbers its channels and methods. The zero value means
// that the exporting zone has this build.
func Import(world *core.World, id protocol.ID, exported []byte, build message.Terms) (Imported, error) {
	isRoot := id == entity.RootID
	if id == 0 || entity.IsLocalID(id) || !isRoot && world.Entities.Find(id) != nil {
		return Imported{}, fmt.Errorf("entity %d is here already, or cannot be", id)
	}
	peek := wire.ReaderOn(exported)
	if owner := protocol.Peer(peek.Count()); owner != 0 {
		world.Roster.Add(owner)
	}
	if isRoot {
		world.Entities.Root.Clear()
	}

	r := wire.ReaderOn(exported)
	reader := &entityReader{world: world, r: &r, build: build}
	e := reader.read(id)
	*world.Zone.LastCall(e) = r.Count()
	e.Cause = protocol.ID(r.Count())
	e.BornAt = protocol.Tick(r.Count())
	e.TeleportedAt = timeline.Snapshot(r.Count())
	for _, c := range e.Cells {
		importCell(&r, world, c)
	}
	e.RestoreOverrides(uint32(r.Count()))
	var parent protocol.ID
	if r.More() {
		parent = protocol.ID(r.Count())
	}

	if err := r.Finish(); err != nil {
		if !isRoot {
			e.Destroy()
		}
		return Imported{}, fmt.Errorf("entity %d: %w", id, err)
	}
	linkParent := func() { e.TryLink(world.Entities.Find(parent)) }
	return Imported{Entity: e, LinkParent: linkParent, ReplayLogs: reader.replayLogs}, nil
}

func importCell(r *wire.Reader, world *core.World, c *entity.Cell) {
	// If the live value cannot be encoded at the next snapshot, clients are sent this state instead.
	if state, err := c.Pack(&c.State); err == nil {
		c.State.Set(state)
	}
	switch {
	case c.Channel.Command != nil:
		world.Commands.Import(r, c)
	case c.Channel.Writable():
		c.RestoreStamp(command.ReadLanes(r, message.StampLanes))
	}
}
