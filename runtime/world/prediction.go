package world

import (
	"fmt"
	"iter"

	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// IsReplaying reports whether a client is running a tick again, after a correction.
// RPCs and effects from such a tick are dropped.
func (w *World) IsReplaying() bool { return w.core().Replaying }

// Simulated visits the entities whose value of the channel this machine steps: all
// of them on the server, and on a client those that it predicts.
func (c *Channel[T]) Simulated(w *World) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		for e, v := range c.All(w) {
			if (w.IsServer() || c.desc.Reconciled() && e.Predicted()) && !yield(e, v) {
				return
			}
		}
	}
}

// View returns an entity's value as it should be drawn now, or nil if it is not to
// be drawn. What this machine simulates is smoothed between ticks, with corrections
// faded in, and the rest is interpolated a moment in the past. It is only for
// reading, and lasts until the next call for the entity.
func (c *Channel[T]) View(e Entity) *T {
	if cell := c.cell(e); cell != nil {
		return store.View[T](cell)
	}
	return nil
}

// Latest returns the newest value that the server has sent, where [Channel.Get]
// would return a prediction. It is for debugging views.
func (c *Channel[T]) Latest(e Entity) (v T, ok bool) {
	if cell := c.cell(e); cell != nil {
		return store.Latest[T](cell), true
	}
	return v, false
}

// Predicted reports whether this is a client that simulates the entity.
func (e Entity) Predicted() bool {
	record := e.ref().Live()
	return record != nil && record.Predicted && !record.Unborn
}

// PredictForAll says whether every client predicts the entity's reconcile channels
// while the server owns it, as suits a crate or a ball. Call it on the server.
func (e Entity) PredictForAll(on bool) error {
	return e.change("set prediction of", func(record *store.Entity) error {
		record.SetForAll(on)
		return nil
	})
}

// PredictOwnOnly overrules [Entity.PredictForAll] for the whole game: on the server
// for every client, and on a client for itself.
func (w *World) PredictOwnOnly(on bool) { w.core().OwnOnly = on }

// Teleport says that the entity has jumped on this tick, so that it is not drawn on the way.
func (e Entity) Teleport() {
	if record := e.ref().Live(); record != nil {
		record.Teleport()
	}
}

// SpawnPredicted is [World.Spawn] from Step, for something that a player's entity
// causes, such as a rocket. It belongs to that player, on whose machine it appears
// at once. It becomes the server's entity when that arrives, and keeps its handle
// though its ID changes. If the server makes none, it vanishes.
func (w *World) SpawnPredicted(cause Entity, parts ...Part) (Entity, error) {
	record := cause.ref().Live()
	if record == nil {
		return Entity{}, fmt.Errorf("spawn: cause: %w", ErrDead)
	}
	e, err := w.core().SpawnCaused(record)
	if err != nil {
		return Entity{}, fmt.Errorf("spawn: %w", err)
	}
	spawned, err := furnish(e, nil, parts)
	if err == nil && !w.IsServer() {
		e.Announce()
	}
	return spawned, err
}

// Play runs a message to clients as an effect of an entity, such as a shot's sound,
// from Step. The player who predicts it gets it at once, and not again from the
// server. Everyone else who sees the entity gets it as from [Message.SendAbout].
func (m *Message[M]) Play(cause Entity, v M) error {
	record := cause.ref().Live()
	switch {
	case !m.method.ToClients:
		return m.blame(protocol.WrongDirection)
	case record == nil || record.World.IsServer:
		return m.SendAbout(cause, v)
	case record.World.Replaying:
		return nil
	}
	entry, c, err := m.entry(worldOf(record.World))
	if err == nil && c.handler != nil {
		record.World.PlayedAhead(entry.Number, record.ID)
		c.handler(Call{Entity: cause}, v, nil)
	}
	return err
}

// Rewind runs look with other entities where the owner of viewer saw them when they
// made this tick's command, at most the server's MaxRewind ago. Afterwards all is as
// it was, even after a panic, so what look writes to a rewound value is lost.
//
// It moves interpolate and reconcile channels, except those that the player
// predicts. A client moves them to where it is drawing them, so that both ends see
// the same. [Channel.All] leaves out what had yet to appear. For a host's own
// player or a bot it only runs look.
func (w *World) Rewind(viewer Entity, look func()) { w.core().Rewind(viewer.ref().Live(), look) }
