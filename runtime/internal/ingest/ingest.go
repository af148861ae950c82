// Package ingest is the receiving half of a server. It reads each client's stream and datagrams, checks what they
// hold, and applies it: acknowledgements, commands, writes and calls. [Receiver.Receive] is where that starts.
//
// Nothing that a client sends is trusted. Every client has a limited allowance of work in each tick, so that no client
// can stall the server. One unit of work is decoding one lane, which is one quantised number.
package ingest

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Intake is what the receivers of one server share.
type Intake struct {
	// OnInput is told the size of each command, write and call, with its name. It is nil unless traffic is metered.
	OnInput func(name string, bits int)

	world *core.World
	// timeout is how long a client may go without acknowledging anything.
	timeout  time.Duration
	workload workload

	// The remaining fields are scratch memory.

	datagram message.ClientDatagram
	reader   wire.Reader
	values   message.ValueCoder
}

// NewIntake returns the intake of a server's world. A client is dropped after a silence as long as timeout.
func NewIntake(w *core.World, timeout time.Duration) *Intake {
	return &Intake{world: w, timeout: timeout}
}

// BeginTick must be called in each tick, before any receiver runs.
func (in *Intake) BeginTick() { in.workload.beginTick(in.world.Clock.TickRate) }

func (in *Intake) noteInput(name string, bits int) {
	if in.OnInput != nil {
		in.OnInput(name, bits)
	}
}
