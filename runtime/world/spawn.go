package world

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Part is a channel's value for a new entity. It comes from [Channel.With] or [Command.Attach].
type Part interface {
	// addTo gives the part to an entity. If shared is set, other entities are given the same part,
	// so each must get its own copy of any list or map.
	addTo(w *core.World, e *entity.Entity, shared bool) error
}

// channelPart implements [Part].
type channelPart struct {
	channel *untypedChannel
	value   erased.Value
}

func (p *channelPart) addTo(w *core.World, e *entity.Entity, shared bool) error {
	desc := &p.channel.desc
	table := w.Entities.Table(desc)
	if table == nil {
		return p.channel.blame(ErrNotInProtocol)
	}
	desc.Type.Copy(table.Staged, p.value)
	if err := table.SetStaged(e); err != nil {
		return p.channel.blame(err)
	}
	if shared && !desc.Shape.IsPlain() {
		e.Cell(desc).Load(wire.Whole)
	}
	return nil
}

// Spawn makes an entity. Only the server may call it.
// The entity is despawned when its owner leaves, unless [Entity.Keep] has been called.
func (w *World) Spawn(owner Peer, parts ...Part) (Entity, error) { return w.spawn(owner, nil, parts) }

func (w *World) spawn(owner Peer, prefab *Prefab, parts []Part) (Entity, error) {
	e, err := w.core().Spawn(owner)
	if err != nil {
		return Entity{}, fmt.Errorf("spawn: %w", err)
	}
	return w.finishSpawn(e, prefab, parts)
}

// finishSpawn gives a new entity the parts of a prefab, which may be nil, and then other parts.
// After an error it destroys the entity.
func (w *World) finishSpawn(e *entity.Entity, prefab *Prefab, parts []Part) (Entity, error) {
	if err := addParts(w.core(), e, prefab, parts); err != nil {
		e.Destroy()
		return Entity{}, fmt.Errorf("spawn: %w", err)
	}
	return w.entityOf(e), nil
}

func addParts(w *core.World, e *entity.Entity, prefab *Prefab, parts []Part) error {
	if slices.Contains(parts, nil) || prefab != nil && slices.Contains(prefab.parts, nil) {
		return errors.New("one of its parts is nil")
	}
	if prefab != nil {
		e.Prefab = uint32(prefab.id)
		for _, part := range prefab.parts {
			if err := part.addTo(w, e, true); err != nil {
				return fmt.Errorf("prefab %s: %w", prefab.name, err)
			}
		}
	}
	for _, part := range parts {
		if err := part.addTo(w, e, false); err != nil {
			return err
		}
	}
	return nil
}
