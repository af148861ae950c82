package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/entity"
)

// IsReplaying reports whether a client is running a tick again, after a correction.
// The RPCs and effects of such a tick are dropped.
func (w *World) IsReplaying() bool { return w.core().Prediction.Replaying }

// Predicted reports whether this machine is a client that simulates the entity.
func (e Entity) Predicted() bool {
	record := e.live()
	return record != nil && !record.Absent() && e.core().Prediction.Policy.Predicted(record)
}

// PredictForAll says whether every client that sees the entity predicts its reconcile channels. That suits a crate or
// a ball. While a player owns the entity, it applies only if the entity takes a command that is declared with relay.
// Only the server may call it.
func (e Entity) PredictForAll(on bool) error {
	return e.change("set prediction of", func(record *entity.Entity) error {
		if record.PredictForAll != on {
			record.PredictForAll = on
			record.MarkRestructured()
		}
		return nil
	})
}

// PredictOwnOnly overrules [Entity.PredictForAll] for every entity. On the server it applies to all the clients,
// and on a client to that client alone.
func (w *World) PredictOwnOnly(on bool) { w.core().Prediction.Policy.OwnOnly = on }

// KeepPredicting sets a client's rule for an entity whose prediction has been wrong in three snapshots in a row. If the
// rule returns false, the client interpolates the entity for two seconds, and then tries again. The rule must change
// nothing. It is never asked about the player's own entities, which never fall back.
//
// With no rule, or a nil one, a client keeps predicting only the entities whose commands are relayed. A rule replaces
// that default, so it must return true for the other players too if they are to stay predicted.
func (w *World) KeepPredicting(rule func(Entity) bool) {
	policy := w.core().Prediction.Policy
	policy.Keep = nil
	if rule != nil {
		policy.Keep = func(ref entity.Ref) bool { return rule(w.entityOfRef(ref)) }
	}
}

// Teleport says that the entity has jumped on this tick, so that it is not drawn on the way. A client that writes one
// of the entity's channels may call it too, in the frame of the write, and the entity then jumps for everybody.
func (e Entity) Teleport() {
	if record := e.live(); record != nil {
		e.core().Teleport(record)
	}
}

// SpawnPredicted is like [World.Spawn], for something that a player's entity causes, such as a rocket.
// Call it from Step. The new entity belongs to that player, and appears on the player's machine at once.
//
// When the server's copy arrives, the two become one entity. Its [Entity] value stays the same, though its ID changes.
// If the server makes no such entity, the predicted one vanishes. Several spawns of one tick are matched in order.
//
// A client that predicts the cause from relayed commands waits for the server's entity. Its Step gets a placeholder,
// which nothing else sees and which goes when the tick ends.
func (w *World) SpawnPredicted(cause Entity, parts ...Part) (Entity, error) {
	record := cause.live()
	if record == nil {
		return Entity{}, fmt.Errorf("spawn: cause: %w", ErrDead)
	}
	e, err := w.core().SpawnPredicted(record)
	if err != nil {
		return Entity{}, fmt.Errorf("spawn: %w", err)
	}
	spawned, err := w.finishSpawn(e, nil, parts)
	if err == nil && !w.IsServer() && !e.Hidden {
		// No snapshot will tell the watchers of these channels, so do it here.
		for _, cell := range e.Cells {
			cell.Announce()
		}
	}
	return spawned, err
}

// Rewind runs look with other entities where the owner of viewer saw them, when that player made this tick's command.
// It goes back at most the server's MaxRewind. Afterwards everything is as it was, even after a panic,
// so whatever look writes to a rewound value is lost.
//
// Rewind moves interpolate and reconcile channels, except those that the player predicts. On a client it moves them to
// where they are being drawn, so that both ends see the same. Inside look, [Channel.All] leaves out the entities that
// had yet to appear. For a host's own player it moves only what guests write, and for a bot it only runs look.
func (w *World) Rewind(viewer Entity, look func()) {
	if look == nil {
		w.report(fmt.Errorf("Rewind: %w", errNilFunction))
		return
	}
	w.core().Rewind(viewer.live(), look)
}
