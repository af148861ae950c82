package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
)

// Entity is a thing in a world. It is comparable, and is safe to keep after the thing has gone.
// The zero Entity is not alive.
type Entity core.EntityHandle

func (w *World) entityOf(e *entity.Entity) Entity { return Entity(w.core().HandleOf(e)) }

func (w *World) entityOfRef(ref entity.Ref) Entity { return Entity(w.core().HandleOfRef(ref)) }

func (e Entity) ref() entity.Ref { return core.EntityHandle(e).Ref() }

// live returns the entity's record, or nil if the entity is gone. To Step, an entity is gone as soon as its despawn has
// been predicted. To the rest of the game it exists until the server has confirmed that.
func (e Entity) live() *entity.Entity {
	record := e.ref().Live()
	if record != nil && record.HasEnded() && e.core().Loop.Phase == core.Stepping {
		return nil
	}
	return record
}

// core returns the entity's world. It is nil for the zero Entity.
func (e Entity) core() *core.World { return core.EntityHandle(e).World() }

// ID returns the entity's ID, even after the entity has gone.
func (e Entity) ID() ID { return e.ref().ID() }

// Alive reports whether the entity exists on this machine.
func (e Entity) Alive() bool { return e.live() != nil }

// Owner returns the player who owns the entity, or [Server].
func (e Entity) Owner() Peer {
	if record := e.ref().Record(); record != nil {
		return record.Owner
	}
	return Server
}

// SetOwner gives the entity to a player or to the [Server]. Only the server may call it.
func (e Entity) SetOwner(owner Peer) error {
	return e.change("set owner of", func(record *entity.Entity) error { return e.core().Transfer(record, owner) })
}

// Keep makes the entity pass to the server when its owner leaves. Otherwise it is despawned then.
func (e Entity) Keep() error {
	return e.change("keep", func(record *entity.Entity) error {
		record.Kept = true
		return nil
	})
}

// Despawn removes the entity on every machine, with its children: see [Entity.SetParent]. Only the server may call it,
// with one exception.
//
// In Step, a client may predict the despawn of an entity that it owns and predicts, such as its own rocket. The entity
// is then gone as far as Step can tell. Elsewhere it is left out of every loop, but it stays alive, where it ended,
// until the server's despawn arrives. It comes back if the server does not despawn it.
func (e Entity) Despawn() error {
	record := e.live()
	if record == nil {
		return e.blame("despawn", ErrDead)
	}
	return e.blame("despawn", e.core().Despawn(record))
}

// change calls apply if the entity is alive and this machine may change it. The verb begins any error.
func (e Entity) change(verb string, apply func(*entity.Entity) error) error {
	record, err := e.changeable()
	if err == nil {
		err = apply(record)
	}
	return e.blame(verb, err)
}

// changeable returns the entity's record, or an error unless the entity is alive and this machine may change it.
func (e Entity) changeable() (*entity.Entity, error) {
	record := e.live()
	if record == nil {
		return nil, ErrDead
	}
	return record, e.core().MayChange()
}

// blame adds a verb and the entity to an error. It returns nil for a nil error.
func (e Entity) blame(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %v: %w", verb, e, err)
}

func (e Entity) String() string { return fmt.Sprintf("entity %d", e.ID()) }
