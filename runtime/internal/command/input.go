package command

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Input holds one entity's commands of one type. Each command is a slice of quantised lanes, and a nil slice stands
// for the zero command.
type Input struct {
	// Current is the command for the tick that is running.
	Current []uint32
	// Previous is the command that Current is compared with to find a button press.
	Previous []uint32
	// Intent is the command that this machine last set. It holds for each tick until another is set.
	Intent []uint32
	// Relayed says that this machine is a client, and that Current is another machine's command: see [Input.Relay].
	Relayed bool

	// ring holds the commands for the ticks around the present, indexed by tick.
	ring [limits.CommandWindow]tickCommand
	// newest is the newest command that a server has run. It is repeated for ticks whose commands are missing.
	newest tickCommand
	// lastApplied is the last value of Current, ignoring the zero commands that fill in during an outage.
	lastApplied []uint32
	backlog     backlog
}

// tickCommand is the command for one tick.
type tickCommand struct {
	tick  protocol.Tick
	lanes []uint32
	// lag is the command's [message.Command.Lag].
	lag uint16
	// isRepeat says that the command is a copy of the last one, stored after a jump of the clock, and so is no press.
	isRepeat bool
}

func (c *tickCommand) set(tick protocol.Tick, lanes []uint32) {
	*c = tickCommand{tick: tick, lanes: assign(c.lanes, lanes)}
}

// assign copies src into the memory of dst. The result is nil if and only if src is nil.
func assign(dst, src []uint32) []uint32 {
	if src == nil {
		return nil
	}
	if dst == nil {
		dst = []uint32{}
	}
	return append(dst[:0], src...)
}

func (in *Input) slot(tick protocol.Tick) *tickCommand { return &in.ring[tick%limits.CommandWindow] }

// stored returns the valid command that is stored for a tick, or nil.
func (in *Input) stored(tick protocol.Tick) *tickCommand {
	if c := in.slot(tick); c.tick == tick && tick != 0 && c.lanes != nil {
		return c
	}
	return nil
}

// At returns the command that is stored for a tick. Its lanes are nil if there is none.
func (in *Input) At(tick protocol.Tick) message.Command {
	if c := in.stored(tick); c != nil {
		return message.Command{Lanes: c.lanes, Lag: c.lag}
	}
	return message.Command{}
}

// Has reports whether a command has been stored for a tick, or the tick is too old to matter.
func (in *Input) Has(tick protocol.Tick) bool { return in.slot(tick).tick >= tick }

// Put stores the command for a tick. Nil lanes record that the tick has no valid command.
func (in *Input) Put(tick protocol.Tick, c message.Command) {
	slot := in.slot(tick)
	slot.set(tick, c.Lanes)
	slot.lag = c.Lag
}

// PutRepeat stores Intent for the tick that a client's clock has jumped to. A button that was held before the jump is
// then not pressed again after it.
func (in *Input) PutRepeat(tick protocol.Tick, lag uint16) {
	in.Put(tick, message.Command{Lanes: in.Intent, Lag: lag})
	in.slot(tick).isRepeat = true
}

// SetIntent sets the command for each tick from now on.
func (in *Input) SetIntent(lanes []uint32) { in.Intent = assign(in.Intent, lanes) }

// ApplyIntent makes Intent the command of a tick that has already begun.
func (in *Input) ApplyIntent(tick protocol.Tick) {
	in.Put(tick, message.Command{Lanes: in.Intent})
	in.Current = assign(in.Current, in.Intent)
	in.lastApplied = assign(in.lastApplied, in.Intent)
}

// Recall makes the stored command for a tick current. A client uses it both for a new tick and for a replay.
func (in *Input) Recall(tick protocol.Tick) {
	in.Current = assign(in.Current, in.At(tick).Lanes)
	if c := in.stored(tick); c == nil || !c.isRepeat {
		tick--
	}
	in.Previous = assign(in.Previous, in.At(tick).Lanes)
}

// Relay makes a command that the server has already run current, for every later tick. It sets Previous too, so
// that nothing is pressed. The result says whether the command differs from the one that was relayed before.
func (in *Input) Relay(lanes []uint32) (changed bool) {
	changed = !in.Relayed || !slices.Equal(in.Current, lanes)
	in.Relayed = true
	in.Current = assign(in.Current, lanes)
	in.Previous = assign(in.Previous, lanes)
	return changed
}

// advance makes the next command current on the server, and returns it. If no new command is waiting, it returns nil.
// The newest command is then repeated until it is more than repeatTicks old. After that the zero command is used.
func (in *Input) advance(tick, repeatTicks protocol.Tick, turns *TurningPoints) *tickCommand {
	next := in.takeNext(tick, turns)
	age := tick - min(in.newest.tick, tick)
	if next != nil {
		in.newest.set(next.tick, next.lanes)
	} else if in.newest.lanes == nil || age > repeatTicks {
		in.Previous = assign(in.Previous, in.Current)
		in.Current = nil
		return nil
	}
	// Compare with the last real command, so that a button held through an outage is not pressed again afterwards.
	in.Previous = assign(in.Previous, in.lastApplied)
	in.Current = assign(in.Current, in.newest.lanes)
	in.lastApplied = assign(in.lastApplied, in.newest.lanes)
	return next
}

// ForgetStored forgets the commands that are stored by tick, and keeps their memory.
func (in *Input) ForgetStored() {
	for i := range in.ring {
		in.ring[i].tick = 0
	}
}

// reset forgets every command, and keeps the ring's memory.
func (in *Input) reset() {
	in.Current = nil
	in.Previous = nil
	in.Intent = nil
	in.Relayed = false
	in.lastApplied = nil
	in.newest = tickCommand{}
	in.backlog = backlog{}
	in.ForgetStored()
}
