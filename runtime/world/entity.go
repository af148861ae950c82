package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/store"
)

// Entity is a thing in a world. It is comparable, and safe to keep after the
// thing is gone. The zero Entity is not alive.
type Entity store.EntityRef

func (e Entity) ref() store.EntityRef { return store.EntityRef(e) }

// ID returns the entity's ID, even once it is gone.
func (e Entity) ID() ID { return e.ref().ID() }

// Alive reports whether the entity exists on this machine.
func (e Entity) Alive() bool { return e.ref().Live() != nil }

// Owner returns the player that owns the entity, or [Server].
func (e Entity) Owner() Peer {
	if record := e.ref().Record(); record != nil {
		return record.Owner
	}
	return Server
}

// SetOwner gives the entity to a player or to the [Server], on the server only.
func (e Entity) SetOwner(owner Peer) error {
	return e.change("set owner of", func(record *store.Entity) error { return record.Transfer(owner) })
}

// Keep makes the entity pass to the server when its owner leaves, and not go with them.
func (e Entity) Keep() error {
	return e.change("keep", func(record *store.Entity) error {
		record.Kept = true
		return nil
	})
}

// Despawn removes the entity everywhere, on the server only.
func (e Entity) Despawn() error {
	return e.change("despawn", func(record *store.Entity) error {
		if record.ID == store.RootID {
			return ErrRoot
		}
		record.Destroy()
		return nil
	})
}

func (e Entity) change(verb string, apply func(*store.Entity) error) error {
	record, err := e.ref().Mutable()
	if err == nil {
		err = apply(record)
	}
	if err != nil {
		return fmt.Errorf("%s %v: %w", verb, e, err)
	}
	return nil
}

func (e Entity) String() string { return fmt.Sprintf("entity %d", e.ID()) }
