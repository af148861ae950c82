package core

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Spawn makes an entity with a new ID and no channels.
func (w *World) Spawn(owner protocol.Peer) (*entity.Entity, error) {
	if err := w.MayChange(); err != nil {
		return nil, err
	}
	if err := w.checkOwner(owner); err != nil {
		return nil, err
	}
	w.Entities.LastID++
	return w.Entities.Create(w.Entities.LastID, owner), nil
}

// SpawnPredicted makes the entity that cause spawns on this tick. A client may call it too, in Step, for a cause that
// it owns or that it predicts from relayed commands.
func (w *World) SpawnPredicted(cause *entity.Entity) (*entity.Entity, error) {
	spawns := w.Prediction.Spawns
	switch {
	case w.Roster.IsServer:
		e, err := w.Spawn(cause.Owner)
		if err == nil {
			spawns.NoteCause(e, cause)
		}
		return e, err
	case w.Loop.Phase == Stepping && cause.Owner == w.Roster.Local:
		return spawns.Spawn(cause, w.Prediction.Replaying), nil
	case w.Loop.Phase == Stepping && w.Prediction.Policy.Relayed(cause):
		return spawns.Placeholder(cause), nil
	default:
		return nil, fmt.Errorf("%w, or a client in Step for an entity that it owns", ErrNotServer)
	}
}

// Despawn removes an entity. A client may call it too, in Step, for one of its player's entities that it predicts.
func (w *World) Despawn(e *entity.Entity) error {
	isOwnPredicted := e.Owner == w.Roster.Local && w.Prediction.Policy.Predicted(e)
	if isOwnPredicted && w.Loop.Phase == Stepping {
		w.Prediction.Spawns.End(e)
		return nil
	}
	if err := w.MayChange(); err != nil {
		return err
	}
	if e.ID == entity.RootID {
		return ErrRoot
	}
	w.DestroyFamily(e)
	return nil
}

// Transfer gives an entity to another owner, if that owner may have it.
func (w *World) Transfer(e *entity.Entity, owner protocol.Peer) error {
	if e.ID == entity.RootID && owner != 0 {
		return ErrRoot
	}
	if err := w.checkOwner(owner); err != nil {
		return err
	}
	e.SetOwner(owner)
	return nil
}

func (w *World) checkOwner(owner protocol.Peer) error {
	if owner != 0 && !w.Roster.Has(owner) {
		return fmt.Errorf("owner %d: %w", owner, ErrUnknownPeer)
	}
	return nil
}

// Teleport says that an entity has jumped on this tick, so that no machine draws it on the way. Its descendants jump
// with it.
func (w *World) Teleport(e *entity.Entity) {
	w.Prediction.Display.NoteTeleport(e, w.Prediction.Replaying)
	if w.Roster.IsServer {
		w.replicateTeleport(e)
	}
	for _, child := range e.Children {
		w.Teleport(child)
	}
}

// TeleportForClient says, on a server, that an entity has jumped with a client's write.
func (w *World) TeleportForClient(e *entity.Entity) {
	w.Prediction.Display.StopFading(e)
	w.replicateTeleport(e)
	for _, child := range e.Children {
		w.TeleportForClient(child)
	}
}

func (w *World) replicateTeleport(e *entity.Entity) {
	e.TeleportedAt = w.Entities.Journal.NextSnapshot()
	e.MarkRestructured()
	e.SkipIntervals()
}

// Rewind runs look with the smoothed channels as the owner of viewer saw them. The viewer may be nil.
func (w *World) Rewind(viewer *entity.Entity, look func()) {
	switch {
	case !w.Roster.IsServer && w.Loop.Phase == Stepping:
		w.Prediction.Rewinder.AsAimed(func() {
			w.Taps.Rewound()
			look()
		})
	case !w.Roster.IsServer:
		w.Prediction.Rewinder.AsDrawn(look)
	case viewer == nil || viewer.Owner == 0:
		look() // a bot sees the world as it is
	case viewer.Owner == w.Roster.Local:
		w.Prediction.Rewinder.AsDrawn(look)
	default:
		w.Prediction.Rewinder.AsSeenBy(viewer.Owner, w.Commands.Lag(viewer.Owner), look)
	}
}
