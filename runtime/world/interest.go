package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
)

// Position names the fields that say where an entity is, for a server's spatial interest.
// It comes from [Channel.Position].
type Position core.Position

// AlwaysRelevant says whether spatial interest tells every player of the entity, however far away it is.
// The server's Relevance can still hide the entity. Only the server may call it.
func (e Entity) AlwaysRelevant(on bool) error {
	return e.change("set relevance of", func(record *entity.Entity) error {
		if record.AlwaysNear != on {
			record.AlwaysNear = on
			record.MarkRestructured()
		}
		return nil
	})
}

// Focus makes a player see from the given entities, for spatial interest. That suits a camera or a spectator.
// With no entities, the player sees from each entity that they own, which is the default.
func (w *World) Focus(player Peer, from ...Entity) error {
	if err := w.setFocus(player, from); err != nil {
		return fmt.Errorf("focus peer %d: %w", player, err)
	}
	return nil
}

func (w *World) setFocus(player Peer, from []Entity) error {
	if err := w.core().MayChange(); err != nil {
		return err
	}
	if !w.core().Roster.Has(player) {
		return ErrUnknownPeer
	}
	refs := make([]entity.Ref, len(from))
	for i, e := range from {
		if !e.Alive() {
			return ErrDead
		}
		refs[i] = e.ref()
	}
	w.core().Visibility.Focus[player] = refs
	return nil
}
