package hooks

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// This file holds what the inspector and the metrics need.

// Status returns the state and the counters of the server or the client that runs the world.
func (w World) Status() status.Report { return w.core.Status.Report() }

// Meter calls each with every second's traffic, until stop is called. For a server that is what it sends,
// and for a client what it receives.
func (w World) Meter(each func(status.Traffic)) (stop func()) { return w.core.Status.Meter(each) }

// Value is one entity's value of one channel, as of the last snapshot.
type Value struct {
	Entity world.ID
	Owner  world.Peer
	// Parent is zero if the entity has no parent.
	Parent world.ID
	// State is the quantised value. It must not be changed, and is valid only until the world is next updated.
	State *wire.State
	// Leaving says that the entity has been despawned, and is kept only so that it can be drawn a little longer.
	Leaving bool
}

// Values visits the values of the channel that has a number, in order of entity.
func (w World) Values(channel int) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for c := range w.core.Entities.Tables[channel].All {
			e := c.Entity
			v := Value{Entity: e.ID, Owner: e.Owner, Parent: e.Parent.Ref().ID(), State: &c.State, Leaving: e.Leaving}
			if !yield(v) {
				return
			}
		}
	}
}

// VisitPeers is [status.ServerSource.VisitPeers]. The world must be a server's.
func (w World) VisitPeers(visit func(status.PeerStats)) (ticks uint64) {
	return w.core.Status.(status.ServerSource).VisitPeers(visit)
}
