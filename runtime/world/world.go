package world

import (
	"iter"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

type (
	// ID names an entity on every machine. A field of this type is a reference to an entity: see [World.Find].
	ID = protocol.ID
	// Peer names a player.
	Peer = protocol.Peer
	// Tick counts the steps of the simulation.
	Tick = protocol.Tick
)

// Server is the owner of the entities that no player owns.
const Server Peer = 0

// World is this machine's copy of the game state. A client's world holds only what the server shows it.
type World core.WorldHandle

func (w *World) core() *core.World { return core.WorldOf((*core.WorldHandle)(w)) }

// report tells OnError of a mistake in a call that has no error to return.
func (w *World) report(err error) { w.core().Faults.Report(err) }

// Tick returns the current tick. On a client, in Input and Step, that is the tick being run. In a [Channel.Watch]
// callback it is the tick at which the server sent the change. At other times it is the newest tick that the client has
// received from the server.
func (w *World) Tick() Tick { return w.core().Clock.Tick }

// Delta returns the length of a tick in seconds. On a client it is 0 until the server has answered.
func (w *World) Delta() float32 {
	if rate := w.core().Clock.TickRate; rate > 0 {
		return 1 / float32(rate)
	}
	return 0
}

// IsServer reports whether this machine is the authority: a server, a host or a single player.
func (w *World) IsServer() bool { return w.core().Roster.IsServer }

// Local returns the player at this machine, or [Server] if there is none.
func (w *World) Local() Peer { return w.core().Roster.Local }

// Peers visits the players in the game, in the order in which they joined.
func (w *World) Peers() iter.Seq[Peer] { return slices.Values(w.core().Roster.Peers) }

// NameOf returns the name that Admit gave a player who is in the game, or is leaving it. Only the server knows names.
func (w *World) NameOf(player Peer) string { return w.core().Roster.Names[player] }

// WatchEntities calls came for each entity that appears from now on, and went when that entity has gone.
// Either may be nil. They run at the same times as the callbacks of [Channel.Watch]. Within one set of changes,
// every call of came is before those callbacks, and every call of went is after them.
func (w *World) WatchEntities(came, went func(Entity)) {
	w.core().Entities.Watchers.WatchEntities(func(ref entity.Ref, alive bool) {
		callback := went
		if alive {
			callback = came
		}
		if callback != nil {
			callback(w.entityOfRef(ref))
		}
	})
}

// Root returns the entity that always exists and that everyone sees.
// It is the place for the channels of the match as a whole.
func (w *World) Root() Entity { return w.entityOf(w.core().Entities.Root) }

// Find returns the entity with an ID, unless that entity is gone or is hidden from this machine.
func (w *World) Find(id ID) (Entity, bool) {
	if e := w.entityOf(w.core().Entities.Find(id)); e.Alive() {
		return e, true
	}
	return Entity{}, false
}

// Entities visits every entity in order of ID. The loop may spawn and despawn, as in [Channel.All].
func (w *World) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for e := range w.core().Entities.All {
			if !e.Absent() && !yield(w.entityOf(e)) {
				return
			}
		}
	}
}
