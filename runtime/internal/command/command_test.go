package command_test

import (
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// newWorld returns a server whose one channel marks the entities that take a Counter as their command.
func newWorld(t *testing.T) fixture.World {
	marker := fixture.Channel(protocol.Policy{})
	marker.Command = fixture.CounterType()
	return fixture.NewWorld(t, true, marker)
}

func commandOf(n uint32) message.Command { return message.Command{Lanes: []uint32{n, 0}} }

// advance runs some ticks, and returns the Public field of a cell's command in each.
func advance(w fixture.World, c *entity.Cell, ticks int) (commands []int32) {
	for range ticks {
		w.Clock.Tick++
		w.Commands.Advance()
		commands = append(commands, w.Commands.Current(c).(*fixture.Counter).Public)
	}
	return commands
}

func TestTheLastCommandStandsInForAQuarterOfASecond(t *testing.T) {
	w := newWorld(t)
	c := w.Spawn(1, fixture.Counter{})
	w.Commands.Input(c).Put(1, commandOf(5))
	w.Commands.Input(c).Put(7, commandOf(6))
	fixture.Same(t, "the commands", advance(w, c, 7), []int32{5, 5, 5, 5, 0, 0, 6})
	fixture.Same(t, "the command before the outage", w.Commands.Previous(c).(*fixture.Counter).Public, 5)
}

func TestANewOwnerInheritsNoCommands(t *testing.T) {
	w := newWorld(t)
	c := w.Spawn(1, fixture.Counter{})
	w.Commands.Input(c).Put(1, commandOf(5))
	c.Entity.SetOwner(2)
	c.Entity.SetOwner(1)
	fixture.Same(t, "the commands", advance(w, c, 1), []int32{0})
}

func TestAHandOffJoinsExportedAndEarlyCommands(t *testing.T) {
	from, to := newWorld(t), newWorld(t)
	leaving := from.Spawn(1, fixture.Counter{})
	from.Commands.Input(leaving).Put(1, commandOf(5))
	to.Commands.Early.Input(1, leaving.Entity.ID, to.Table, 0).Put(2, commandOf(6))

	var w wire.Writer
	from.Commands.Export(&w, leaving)
	arrived := to.Spawn(1, fixture.Counter{})
	r := wire.ReaderOn(w.Bytes())
	to.Commands.Import(&r, arrived)
	if err := r.Finish(); err != nil {
		t.Fatal(err)
	}
	fixture.Same(t, "the commands", advance(to, arrived, 2), []int32{5, 6})
}
