package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/store"
)

// Position names the fields that say where an entity is, for a server's spatial interest.
type Position store.Position

// Position returns the position that read takes from the channel's value: the two axes of the ground.
func (c *Channel[T]) Position(read func(*T) (x, y float32)) Position {
	return Position(store.NewPosition(&c.desc, read))
}

// AlwaysRelevant says whether spatial interest tells every player of the entity however far
// away it is, on the server only. The server's Relevance can still hide it.
func (e Entity) AlwaysRelevant(on bool) error {
	return e.change("set relevance of", func(record *store.Entity) error {
		record.SetAlwaysNear(on)
		return nil
	})
}

// Focus makes a player see from these entities, for spatial interest, as suits a camera or a
// spectator. With none they see from each entity that they own, which is the default.
func (w *World) Focus(player Peer, from ...Entity) error {
	core := w.core()
	err := core.MayChange()
	if err == nil && !core.HasPeer(player) {
		err = ErrUnknownPeer
	}
	refs := make([]store.EntityRef, len(from))
	for i, e := range from {
		if refs[i] = e.ref(); err == nil && !e.Alive() {
			err = ErrDead
		}
	}
	if err != nil {
		return fmt.Errorf("focus peer %d: %w", player, err)
	}
	core.Focus[player] = refs
	return nil
}
