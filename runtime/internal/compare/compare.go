// Package compare finds the differences between a server's world and a client's copy of it, for tests.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// comparison collects the differences between the server's world and one client's world. It reads the live values
// on both sides and ignores the server's records of what was sent, so a bug in those records cannot hide a difference.
type comparison struct {
	// authority is the server's world.
	authority *core.World
	// replica is the client's world.
	replica *core.World
	// differences holds one sentence for each difference that was found.
	differences []string
}

// Worlds describes each way in which a client's world differs from what the client may see of the server's.
func Worlds(authority, replica *core.World) []string {
	both := comparison{authority: authority, replica: replica}
	both.comparePeers()
	both.findExtraEntities()
	both.compareVisibleEntities()
	return both.differences
}

func (c *comparison) notef(format string, args ...any) {
	c.differences = append(c.differences, fmt.Sprintf(format, args...))
}

func (c *comparison) comparePeers() {
	if !slices.Equal(c.replica.Roster.Peers, c.authority.Roster.Peers) {
		c.notef("it has the peers %v, and the server %v", c.replica.Roster.Peers, c.authority.Roster.Peers)
	}
}

// findExtraEntities notes the entities that the client has and must not have.
func (c *comparison) findExtraEntities() {
	viewer := c.replica.Roster.Local
	for copied := range c.replica.Entities.All {
		original := c.authority.Entities.Find(copied.ID)
		if original == nil || !c.authority.Visibility.MayKeep(viewer, original) {
			c.notef("it has entity %d, which is gone or hidden", copied.ID)
		}
	}
}

// compareVisibleEntities checks that the client has a correct copy of each entity that the client must see.
func (c *comparison) compareVisibleEntities() {
	viewer := c.replica.Roster.Local
	for original := range c.authority.Entities.All {
		copied := c.replica.Entities.Find(original.ID)
		// A client need not have an entity that is beyond the interest radius, even if the entity is within the margin.
		// It must still have the children of an entity that it does have.
		hasParent := c.replica.Entities.Find(original.Parent.Ref().ID()) != nil
		if copied == nil && !hasParent && c.authority.Visibility.Nearness(viewer, original) != interest.Near {
			continue
		}
		if !c.authority.Visibility.Relevant(viewer, original) {
			continue
		}
		if copied == nil {
			c.notef("it lacks entity %d", original.ID)
			continue
		}
		c.compareEntity(original, copied)
	}
}

// compareEntity compares the owner and the channels of a server's entity with those of the client's copy.
func (c *comparison) compareEntity(original, copied *entity.Entity) {
	if copied.Owner != original.Owner {
		c.notef("entity %d has the owner %d, and on the server %d", original.ID, copied.Owner, original.Owner)
	}

	c.compareParent(original, copied)

	// shown has a bit for each of the server's cells that no ShowIf rule hides from the client.
	shown := c.authority.Visibility.ShownCells(c.replica.Roster.Local, original)
	unmatched := slices.Clone(copied.Cells)
	for i, cell := range original.Cells {
		name := cell.Channel.Name
		if shown>>i&1 == 0 || !c.clientKnowsChannel(name) {
			continue
		}
		index := slices.IndexFunc(unmatched, func(other *entity.Cell) bool { return other.Channel.Name == name })
		if index < 0 {
			c.notef("entity %d lacks channel %s", original.ID, name)
			continue
		}
		c.compareCell(cell, unmatched[index])
		unmatched = slices.Delete(unmatched, index, index+1)
	}
	for _, cell := range unmatched {
		c.notef("entity %d has channel %s, which is gone or hidden", original.ID, cell.Channel.Name)
	}
}

// compareParent checks that the client's copy of a child has the same parent, if the client sees that parent.
func (c *comparison) compareParent(original, copied *entity.Entity) {
	want := c.replica.Entities.Find(original.Parent.Ref().ID())
	if c.replica.WireVersion == message.Version1 {
		want = nil
	}
	if copied.Parent != want {
		c.notef("entity %d has the parent %d, and should have %d",
			original.ID, copied.Parent.Ref().ID(), want.Ref().ID())
	}
}

// clientKnowsChannel reports whether the client's version of the schema has a channel.
func (c *comparison) clientKnowsChannel(name string) bool {
	hasName := func(table *entity.Table) bool { return table.Channel.Name == name }
	return slices.ContainsFunc(c.replica.Entities.Tables, hasName)
}

// compareCell compares the server's and the client's value of one channel on one entity.
// Only the fields that exist in the client's minor version count.
func (c *comparison) compareCell(original, copied *entity.Cell) {
	acceptable := c.acceptableStates(original)
	got, _ := quantize(copied)
	if c.replica.Prediction.Policy.Predicted(copied.Entity) && original.Channel.Reconciled() {
		// A prediction may come to rest up to half a quantisation step away, so use the state that the server sent.
		got = copied.State
	}

	minor := c.replica.Protocol.MinorOf(copied.Channel)
	encoded := encodeFields(copied.Table, &got, minor)
	for _, want := range acceptable {
		if encodeFields(original.Table, want, minor) == encoded {
			return
		}
	}
	c.notef("entity %d has %s %s, and on the server %s", original.Entity.ID, original.Channel.Name,
		describe(copied.Channel.Type, &got), describe(original.Channel.Type, acceptable[0]))
}

// acceptableStates returns the states that the client may correctly hold for one of the server's cells.
func (c *comparison) acceptableStates(original *entity.Cell) []*wire.State {
	live, err := quantize(original)
	states := []*wire.State{&live}
	if err != nil {
		// The live value cannot be sent, so the client has the last good value. The owner's fields, or all fields,
		// are zero if they were hidden from the client while that value was current.
		states = []*wire.State{&original.State, original.Blanked(true), original.Blanked(false)}
	}
	view := original.Entity.FieldsFor(c.replica.Roster.Local)
	for i, state := range states {
		states[i] = asReceived(original.Channel.Type, state, view)
	}
	return states
}

// encodeFields encodes the fields of a state that exist in a minor version. Two builds of a schema may lay
// a state out differently in memory, but they encode equal values to equal bytes.
func encodeFields(table *entity.Table, state *wire.State, minor int) string {
	var w wire.Writer
	var values message.ValueCoder
	values.Write(&w, table.Channel.Type.Shape, state, &table.Zero, wire.ViewOf(minor, true))
	return string(w.Bytes())
}

// quantize packs a cell's live value into a newly allocated state.
func quantize(c *entity.Cell) (wire.State, error) {
	var packer wire.Packer
	state := c.Channel.Type.Shape.NewState()
	c.Channel.Type.Pack(&packer, &state, c.Value)
	return state, packer.Err()
}

// asReceived returns the state as a client would hold it if the client received only the given fields. The other fields
// are zero.
func asReceived(t *erased.Type, state *wire.State, fields wire.View) *wire.State {
	v := t.New()
	received := t.Shape.NewState()
	if t.Unpack(v, state, fields) == nil {
		t.Pack(&wire.Packer{}, &received, v)
	}
	return &received
}

// describe prints the value that a state stands for.
func describe(t *erased.Type, state *wire.State) string {
	v := t.New()
	if err := t.Unpack(v, state, wire.Whole); err != nil {
		return err.Error()
	}
	return strings.TrimPrefix(fmt.Sprintf("%+v", v), "&")
}
