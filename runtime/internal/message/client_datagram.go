package message

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A client's datagram holds, in this order:
//
//  1. an acknowledgement, if there is anything new to acknowledge;
//  2. in a game with commands or prediction, the client's [Simulation] and any runs of commands;
//  3. any unreliable RPC frames, after a counter that lets the server drop a duplicate.

// MaxDatagramFrames is the most bytes of frames in one datagram: the largest unreliable payload, and its header.
const MaxDatagramFrames = protocol.MaxUnreliable + 40

// ErrTooMuchWork says that a datagram's commands would cost more to decode than its sender is allowed.
var ErrTooMuchWork = errors.New("the commands are over the client's allowance")

// Simulation is what each of a client's datagrams says about the client's ticks.
type Simulation struct {
	// Tick is the tick of the last command of each run.
	Tick protocol.Tick
	// Restarts counts the times that the client's clock has jumped back, modulo [RestartCycle]. After such a jump the
	// client makes new commands for ticks that it has already sent commands for. Version 1 does not have it.
	Restarts uint8
	// Predicts says which entities the client wants the exact state of. In version 1 it is always [PredictsAll].
	Predicts Predicts
}

// Predicts is a client's choice of how much to predict: nothing, only its player's entities, or also the entities that
// the server marks for everyone.
type Predicts uint8

// The choices.
const (
	PredictsNothing Predicts = iota // the client has no Step
	PredictsOwn                     // the client predicts only its player's entities
	PredictsAll                     // the client also predicts the entities that the server marks for everyone
)

const (
	restartBits = 2
	// RestartCycle is the value at which [Simulation.Restarts] starts again from zero.
	RestartCycle = 1 << restartBits
)

// ClientDatagramWriter writes one connection's datagrams to the server.
type ClientDatagramWriter struct {
	Version Version
	// Timed says that the game has commands or prediction, so that each datagram carries the client's tick.
	Timed bool

	w wire.Writer
	// withFrames counts the datagrams that have carried frames.
	withFrames uint64
}

// Begin starts a datagram. The acknowledgement may be nil.
func (d *ClientDatagramWriter) Begin(ack *Ack, sim Simulation) {
	d.w.Reset()
	d.w.Bool(ack != nil)
	if ack != nil {
		ack.write(&d.w, d.Version)
	}
	if !d.Timed {
		return
	}
	d.w.Bits(uint64(uint16(sim.Tick)), counterBits)
	if d.Version == Version1 {
		return
	}
	d.w.Bits(uint64(sim.Restarts%RestartCycle), restartBits)
	d.w.Bool(sim.Predicts != PredictsAll)
	if sim.Predicts != PredictsAll {
		d.w.Bool(sim.Predicts == PredictsOwn)
	}
	if ack != nil {
		d.w.Count(uint64(ack.StateAge))
	}
}

// HasRoomFor reports whether the datagram can take the run of commands that was last encoded.
func (d *ClientDatagramWriter) HasRoomFor(run *CommandEncoder) bool {
	const flagBits = 3 // one before the run, and the two that End writes
	return d.w.Len()+run.w.Len()+flagBits <= 8*protocol.MaxDatagram
}

// HasRoomForFrames reports whether the datagram can end with a run of frames.
func (d *ClientDatagramWriter) HasRoomForFrames(frames []byte) bool {
	const flagBits = 2
	return d.w.Len()+flagBits+counterBits+8*len(frames) <= 8*protocol.MaxDatagram
}

// AddCommands adds the run of commands that was last encoded.
func (d *ClientDatagramWriter) AddCommands(run *CommandEncoder) {
	d.w.Bool(true)
	d.w.Splice(&run.w, 0, run.w.Len())
}

// End adds a run of frames, which may be empty, and returns the datagram. It is valid until the next call of Begin.
func (d *ClientDatagramWriter) End(frames []byte) []byte {
	if d.Timed {
		d.w.Bool(false) // no more commands
	}
	d.w.Bool(len(frames) > 0)
	if len(frames) > 0 {
		d.withFrames++
		d.w.Bits(uint64(uint16(d.withFrames)), counterBits)
		d.w.Raw(frames)
	}
	return d.w.Bytes()
}

// Expected is what the server must know about a connection to read a datagram from it.
type Expected struct {
	Version Version
	// SentSeq is the number of the last datagram that the server sent.
	SentSeq uint64
	// SentBytes is how many bytes the server has sent on the stream.
	SentBytes uint64
	// Timed says that the client's build has commands or prediction.
	Timed bool
	// Tick is the server's current tick.
	Tick protocol.Tick
	// Commands has the shape of each command type in the client's build, by the client's number for it.
	Commands []*wire.Shape
	// FramesSeq is the highest [ClientDatagram.FramesSeq] that the client has sent so far.
	FramesSeq uint64
}

// ClientDatagram is a datagram from a client, once it has been read. Reading another one reuses its memory.
type ClientDatagram struct {
	// Ack is the zero Ack if the datagram has none.
	Ack Ack
	// Simulation is set only in a game that has commands or prediction.
	Simulation
	// Runs holds the commands, one run for each entity and command type.
	Runs []CommandRun
	// Frames is a run of unreliable RPC frames.
	Frames []byte
	// FramesSeq counts the client's datagrams that have carried frames. It is set only if this one has any.
	FramesSeq uint64

	reader   wire.Reader
	commands commandDecoder
}

// Read reads a whole datagram. A few bytes can stand for a very large command, so each lane that is decoded is
// subtracted from *work, and Read stops with [ErrTooMuchWork] when no work is left.
func (d *ClientDatagram) Read(data []byte, expected Expected, work *int) error {
	r := &d.reader
	*r = wire.ReaderOn(data)
	d.Ack = Ack{}
	d.Runs = d.Runs[:0]
	d.Frames = nil
	d.commands.reset(expected.Version)

	hasAck := r.Bool()
	if hasAck {
		d.Ack = readAck(r, expected.Version, expected.SentSeq, expected.SentBytes)
	}
	if expected.Timed {
		d.readSimulation(expected, hasAck)
		for r.Bool() && r.Err() == nil {
			d.Runs = append(d.Runs, CommandRun{})
			if err := d.commands.read(r, &d.Runs[len(d.Runs)-1], expected.Commands, work); err != nil {
				return err
			}
		}
	}
	if r.Bool() {
		d.FramesSeq = Nearest(r.Take(counterBits), expected.FramesSeq)
		r.Align()
		d.Frames = r.Raw(uint64(max(r.Remaining(), 0) / 8))
	}
	return r.Finish()
}

func (d *ClientDatagram) readSimulation(expected Expected, hasAck bool) {
	r := &d.reader
	tick := protocol.Tick(Nearest(r.Take(counterBits), uint64(expected.Tick)))
	d.Simulation = Simulation{Tick: tick, Predicts: PredictsAll}
	if expected.Version == Version1 {
		return
	}
	d.Restarts = uint8(r.Take(restartBits))
	if r.Bool() {
		d.Predicts = PredictsNothing + Predicts(r.Take(1))
	}
	if hasAck {
		d.Ack.StateAge = timeline.Snapshot(r.Below(int(NoState) + 1))
	}
}
