package message

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// runBits is the width of the field that holds a run's number of recent commands, minus one.
	runBits = 3
	// lagBits is the width of the field that holds the lag of a run's first command.
	lagBits = 12
	// shortLagBits replaces lagBits, from version 2, for a lag of under 32 ticks.
	shortLagBits = 9
	// usualRecent is how many recent commands a client sends if it sends on every tick. Version 2 says so in one bit.
	usualRecent = 3
	// gapBits is the most bits that the gap after an earlier command takes.
	gapBits = 15

	// MaxRecent is the most commands for consecutive ticks that a run may end with.
	MaxRecent = 1 << runBits
	// maxEarlier is the most commands that a run may have before those.
	maxEarlier = 32

	// LagUnits is how many units of lag make one tick.
	LagUnits = 16
	// MaxLag is the largest lag that a command can carry. Divide it by LagUnits to get ticks.
	MaxLag = 1<<lagBits - 1
)

// Command is one tick's input for one entity.
type Command struct {
	// Lanes is the quantised command.
	Lanes []uint32
	// Lag is how far in the past the player was seeing other entities when they made the command. See [LagUnits].
	Lag uint16
	// Age is how many ticks older the command is than the last command of its run. It is set only in a [CommandRun].
	Age protocol.Tick
}

// CommandRun is the commands of one entity in one datagram.
//
// A run ends with the recent commands, which are for consecutive ticks. A client repeats its recent commands in each
// datagram, so that one lost datagram loses no input. From version 2, some earlier commands may come first. Those are
// the button presses that the client does not yet know to have arrived.
type CommandRun struct {
	Entity protocol.ID
	// Number is the client's number for the command's type.
	Number int
	// Commands holds the earlier commands and then the recent ones, oldest first.
	Commands []Command
	// Earlier is how many of the Commands come before the recent ones. There is always at least one recent command.
	Earlier int
	// Bits is the size that the run had in its datagram. Only reading sets it.
	Bits int
}

// MaxRunLength returns the most recent commands of a shape that one run may have, so that the run always fits a
// datagram.
func MaxRunLength(shape *wire.Shape) int {
	fitting := 8 * protocol.MaxUnreliable / (shape.MaxBits + 2*lagBits)
	return min(max(fitting, 1), MaxRecent)
}

// MaxEarlier returns the most earlier commands of a shape that fit in a run beside a number of recent ones.
func MaxEarlier(shape *wire.Shape, recent int) int {
	fitting := 8 * protocol.MaxUnreliable / (shape.MaxBits + 2*lagBits + gapBits)
	return min(max(fitting-recent, 0), maxEarlier)
}

// CommandEncoder encodes one run at a time, for [ClientDatagramWriter.AddCommands].
type CommandEncoder struct {
	w      wire.Writer
	values ValueCoder
	// current is the command that is being written.
	current wire.State
	// previous is the command before current, which is its baseline.
	previous wire.State
	// zero is the baseline of a run's first command.
	zero []uint32
}

// Encode encodes a run, in place of the last one. In version 1 the run must have no earlier commands.
func (e *CommandEncoder) Encode(version Version, run *CommandRun, shape *wire.Shape) {
	w := &e.w
	w.Reset()
	w.Count(uint64(run.Entity))
	w.Count(uint64(run.Number))
	writeLag(w, version, run.Commands[0].Lag)
	writeAges(w, version, run)

	e.zero = append(e.zero[:0], make([]uint32, shape.Lanes)...)
	e.previous.Lanes = e.zero
	for i, c := range run.Commands {
		e.current.Lanes = c.Lanes
		changed := !slices.Equal(c.Lanes, e.previous.Lanes)
		w.Bool(changed)
		if changed {
			e.values.Write(w, shape, &e.current, &e.previous, wire.Whole)
		}
		if i > 0 {
			w.Int(int64(c.Lag) - int64(run.Commands[i-1].Lag))
		}
		e.previous.Lanes = c.Lanes
	}
}

func writeLag(w *wire.Writer, version Version, lag uint16) {
	width := uint(lagBits)
	if version >= Version2 {
		isShort := lag < 1<<shortLagBits
		w.Bool(isShort)
		if isShort {
			width = shortLagBits
		}
	}
	w.Bits(uint64(lag), width)
}

func readLag(r *wire.Reader, version Version) uint16 {
	if version >= Version2 && r.Bool() {
		return uint16(r.Take(shortLagBits))
	}
	return uint16(r.Take(lagBits))
}

// writeAges writes how many commands a run has, and for which ticks.
func writeAges(w *wire.Writer, version Version, run *CommandRun) {
	recent := len(run.Commands) - run.Earlier
	if version == Version1 {
		w.Bits(uint64(recent-1), runBits)
		return
	}
	w.Bool(recent == usualRecent)
	if recent != usualRecent {
		w.Bits(uint64(recent-1), runBits)
	}
	w.Count(uint64(run.Earlier))
	for i := range run.Earlier {
		w.Count(uint64(run.Commands[i].Age - run.Commands[i+1].Age - 1))
	}
}

// commandDecoder reads what a [CommandEncoder] wrote, and owns the memory of one datagram's commands.
type commandDecoder struct {
	version  Version
	commands []Command
	lanes    []uint32
	values   ValueCoder
	// state points at the lanes of the command that is being read.
	state wire.State
}

func (d *commandDecoder) reset(version Version) {
	d.version = version
	d.commands = d.commands[:0]
	d.lanes = d.lanes[:0]
}

func (d *commandDecoder) read(r *wire.Reader, run *CommandRun, shapes []*wire.Shape, work *int) error {
	run.Entity = protocol.ID(r.Count())
	before := r.Remaining()
	run.Number = r.Below(len(shapes))
	lag := readLag(r, d.version)
	d.readAges(r, run)
	if r.Err() != nil {
		return r.Err()
	}
	shape := shapes[run.Number]
	if shape.MaxBits > 8*protocol.MaxUnreliable {
		return wire.ErrMalformed // no entity can be given such a command
	}
	if *work <= 0 {
		return ErrTooMuchWork
	}
	*work -= len(run.Commands) * shape.Lanes

	start := len(d.lanes)
	d.lanes = append(d.lanes, make([]uint32, len(run.Commands)*shape.Lanes)...)
	for i := range run.Commands {
		lanes := d.lanes[start+i*shape.Lanes:][:shape.Lanes:shape.Lanes]
		if i > 0 {
			copy(lanes, run.Commands[i-1].Lanes)
		}
		if r.Bool() {
			d.state.Lanes = lanes
			d.values.Read(r, shape, &d.state, &d.state, wire.Whole)
		}
		if i > 0 {
			lag += uint16(r.Int())
		}
		run.Commands[i].Lanes = lanes
		run.Commands[i].Lag = lag
	}
	run.Bits = before - r.Remaining()
	return nil
}

// readAges reads how many commands a run has, and for which ticks. It sets run.Commands, with only their ages.
func (d *commandDecoder) readAges(r *wire.Reader, run *CommandRun) {
	recent := usualRecent
	if d.version == Version1 || !r.Bool() {
		recent = int(r.Take(runBits)) + 1
	}
	if d.version >= Version2 {
		run.Earlier = r.Below(maxEarlier + 1)
	}
	start := len(d.commands)
	d.commands = append(d.commands, make([]Command, run.Earlier+recent)...)
	run.Commands = d.commands[start:]

	// Each command first holds the number of ticks that are skipped after it.
	for i := range run.Earlier {
		run.Commands[i].Age = protocol.Tick(r.Below(limits.CommandWindow))
	}
	for i := len(run.Commands) - 2; i >= 0; i-- {
		run.Commands[i].Age += run.Commands[i+1].Age + 1
	}
	if run.Commands[0].Age >= limits.CommandWindow {
		r.Fail(wire.ErrRange)
	}
}
