package predict

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Policy says which entities are predicted.
type Policy struct {
	// OwnOnly limits prediction to each player's own entities, whatever [entity.Entity.PredictForAll] says.
	OwnOnly bool
	// Keep is the game's rule for whether a client goes on predicting an entity that is often wrong. It may be nil.
	Keep func(entity.Ref) bool

	statuses entity.PerEntity[status]
}

// status is how a client's prediction of one entity is going.
type status struct {
	// predicted says that this client simulates the entity's reconcile channels.
	predicted bool
	// relayed says that the client simulates the entity from another machine's commands.
	relayed bool
	// overdue says that the entity is a predicted spawn, and that the server has passed the spawn's tick without making
	// a matching entity. A replay may then make the same spawn on a later tick.
	overdue bool
	// listedAt is the last tick for which a server sent the entity's exact state.
	listedAt protocol.Tick
	// listedOwner is who owned the entity at listedAt.
	listedOwner protocol.Peer
	// keptIn is the number of the last comparison after which the entity was to be predicted: see [Reconciler.round].
	keptIn uint64
	// endedAt is the tick on which the client predicted the entity's despawn. It matters only if the entity is Ended.
	endedAt protocol.Tick
	// misses counts the snapshots in a row in which the prediction was wrong.
	misses int
	// suspendedUntil is the uptime at which the client tries again, after giving up on predicting the entity.
	suspendedUntil time.Duration
}

// Predicted reports whether this machine is a client that simulates the entity's reconcile channels.
func (p *Policy) Predicted(e *entity.Entity) bool { return p.statuses.Get(e).predicted }

// Relayed reports whether this machine is a client that simulates the entity from another machine's commands.
// Those commands are only guesses, so whatever the entity causes must wait for the server.
func (p *Policy) Relayed(e *entity.Entity) bool { return p.statuses.Get(e).relayed }

// ForEveryone reports whether the server wants players who do not own an entity to predict it. Set relayed if such a
// player can be sent the entity's commands.
func (p *Policy) ForEveryone(e *entity.Entity, relayed bool) bool {
	return e.PredictForAll && !p.OwnOnly && (e.Owner == 0 || relayed)
}
