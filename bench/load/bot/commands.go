package bot

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// repeatedCommands is how many commands that have been sent already go again with the new ones.
	repeatedCommands = 2
	// usualRun is the length of a run that takes only one bit to state.
	usualRun = 3
	// longestRun is the most commands that one run holds.
	longestRun = 8
	// lag is how far in the past a bot claims to see other entities: 8 ticks, in sixteenths of a tick.
	lag = 8 * 16
)

// commandWriter writes the commands part of a client's datagram.
type commandWriter struct {
	shape *wire.Shape
	// quantize stores the command for an entity and a tick in state.
	quantize func(state *wire.State, entity world.ID, tick world.Tick)
	// current is the command that is being written.
	current wire.State
	// previous is the command before current.
	previous wire.State
	// baseline points at the lanes of previous.
	baseline wire.Baseline
}

func newCommandWriter[T any](layout *wire.Layout[T], input func(world.ID, world.Tick) T) commandWriter {
	var packer wire.Packer
	var value T
	c := commandWriter{shape: &layout.Shape, current: layout.NewState(), previous: layout.NewState()}
	c.baseline = c.previous.Alone()
	c.quantize = func(state *wire.State, entity world.ID, tick world.Tick) {
		value = input(entity, tick)
		packer.Reset()
		layout.Pack(&packer, state, &value)
	}
	return c
}

// writeSimulation writes the fields that start the commands part of a client's datagram.
func writeSimulation(w *wire.Writer, tick world.Tick, hasAck bool) {
	const predictsNothing = 0b01
	w.Bits(uint64(uint16(tick)), 16)
	w.Bits(0, 2) // a bot's clock never jumps back
	w.Bits(predictsNothing, 2)
	if hasAck {
		w.Count(0) // the bot has the predicted state of the newest snapshot, which is empty
	}
}

// write writes one run that ends with the given number of new commands.
func (c *commandWriter) write(w *wire.Writer, entity world.ID, newest world.Tick, newCommands int) {
	count := min(newCommands+repeatedCommands, longestRun)
	w.Bool(true)
	w.Count(uint64(entity))
	w.Count(0)   // the game's only command
	w.Bool(true) // the lag is short
	w.Bits(lag, 9)
	w.Bool(count == usualRun)
	if count != usualRun {
		w.Bits(uint64(count-1), 3)
	}
	w.Count(0) // no earlier commands

	clear(c.previous.Lanes)
	for i := range count {
		c.quantize(&c.current, entity, newest-world.Tick(count-1-i))
		changed := !slices.Equal(c.current.Lanes, c.previous.Lanes)
		w.Bool(changed)
		if changed {
			w.Reserve(c.shape.MaxBits)
			c.shape.Encode(w, &c.current, &c.baseline, wire.Whole)
		}
		if i > 0 {
			w.Int(0) // the change in the lag
		}
		copy(c.previous.Lanes, c.current.Lanes)
	}
	w.Bool(false) // no more runs
}
