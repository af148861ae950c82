// Package replica is the receiving half of a client. It reads a server's messages and datagrams, and applies them to
// the client's copy of the world. It is the counterpart of package replicate.
//
// A slot is the small number that stands for an entity on one connection. The server opens a slot by sending the entity
// whole, in an opening, and closes the slot when the entity goes or is out of sight. An epoch is the time from one
// opening until the slot is closed or opened again. A record is the state of all an entity's datagram channels at one
// snapshot.
//
// A [Source] holds what one server has sent. A client of a world of zones has several sources, and one [Replica].
// Input is always read to its end and checked before any of it is applied.
package replica

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Replica is what all of a client's sources share.
type Replica struct {
	// Writes finds what gameplay on this client has written.
	Writes *Writes
	// Despawns holds the entities that the server has despawned, and that are still being drawn.
	Despawns *Despawns

	world      *core.World
	reconciler *predict.Reconciler
}

// New returns the replica for a new connection to a game.
func New(w *core.World, reconciler *predict.Reconciler) *Replica {
	return &Replica{Writes: newWrites(w), Despawns: &Despawns{world: w}, world: w, reconciler: reconciler}
}

// Empty removes all that a client's world has from an earlier connection. The root stays, with no channels.
func Empty(w *core.World) {
	for e := range w.Entities.All {
		if e.ID == entity.RootID {
			e.Clear()
		} else {
			e.Destroy()
		}
	}
	w.Roster.Local = 0
	w.Roster.Peers = nil
	w.Clock.Tick = 0
	w.Prediction.Spawns.Reset()
	w.Prediction.Display.Frame = predict.Frame{}
}

// receive gives a cell a state from the server, which must have been checked. It tells the watchers if the state
// differs from the previous state.
func (r *Replica) receive(c *entity.Cell, state *wire.State, fields wire.View) {
	switch {
	case c.Channel.Reconciled() && !c.Fresh() && r.world.Prediction.Policy.Predicted(c.Entity):
		// The live value is ahead of this state. The reconciler corrects it from the exact predicted state.
		if !c.State.Equal(state) {
			c.NoteChange(&c.State)
		}
		c.State.Set(state)
	case c.Channel.Writable():
		r.Writes.receive(c, state, fields)
	default:
		adopt(c, state, &c.State, fields)
	}
}

// adopt makes a state from the server the cell's live value. The parameter shown is the state that gameplay has been
// seeing. The watchers are told only if the cell is new, or if the new state differs from shown.
func adopt(c *entity.Cell, state, shown *wire.State, fields wire.View) {
	if c.Fresh() {
		c.Announce()
	} else if !c.Channel.SameValue(shown, state) {
		c.NoteChange(nil)
	}
	c.State.Set(state)
	c.Load(fields)
}
