package world

import (
	"errors"
	"fmt"
	"iter"
)

// Mirror pairs the entities of a game's own entity component system with the entities of a world.
// The game names its entities by keys of type K.
//
// On the server, call [Mirror.Sync] and then [Copy] for each component, once in each frame. On a client,
// [Mirror.Follow] makes the game's entities, and [Channel.Watch] brings their components.
type Mirror[K comparable] struct {
	world *World
	// entities holds the world's entity for each key.
	entities map[K]Entity
	// keys holds the key for each of those entities.
	keys map[Entity]K
	// given is scratch memory for the entities that the current call of Sync or Copy was given.
	given map[Entity]bool
}

// NewMirror returns a mirror that has no entities.
func NewMirror[K comparable](w *World) *Mirror[K] {
	return &Mirror[K]{world: w, entities: map[K]Entity{}, keys: map[Entity]K{}, given: map[Entity]bool{}}
}

// Entity returns the entity for a key. If there is none, it returns the zero Entity, whose ID is 0.
// To refer to the entity from a channel, put its ID in a field.
func (m *Mirror[K]) Entity(key K) Entity { return m.entities[key] }

// Key returns the key for an entity. To get the entity for an ID in a field, use [World.Find].
func (m *Mirror[K]) Key(e Entity) (key K, ok bool) {
	key, ok = m.keys[e]
	return key, ok
}

func (m *Mirror[K]) pair(key K, e Entity) {
	m.entities[key] = e
	m.keys[e] = key
}

func (m *Mirror[K]) unpair(e Entity) {
	delete(m.entities, m.keys[e])
	delete(m.keys, e)
}

// wasLeftOut reports whether an entity is the mirror's, and was not given to the current call of Sync or Copy.
func (m *Mirror[K]) wasLeftOut(e Entity) bool {
	_, mirrored := m.keys[e]
	return mirrored && !m.given[e]
}

// Sync spawns an entity for each new key, and despawns the entity of each key that is not given.
// The server owns the new entities.
func (m *Mirror[K]) Sync(keys iter.Seq[K]) error {
	if err := m.world.core().MayChange(); err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	clear(m.given)
	for key := range keys {
		if !m.entities[key].Alive() {
			e, err := m.world.Spawn(Server)
			if err != nil {
				return err
			}
			delete(m.keys, m.entities[key])
			m.pair(key, e)
		}
		m.given[m.entities[key]] = true
	}
	// Despawn in order of ID, and not in the order of a map, so that a run is repeatable.
	for e := range m.world.Entities() {
		if m.wasLeftOut(e) {
			_ = e.Despawn() // it is alive, and is not the root
		}
	}
	for e := range m.keys {
		if m.wasLeftOut(e) {
			m.unpair(e)
		}
	}
	return nil
}

// Copy sets a channel of the entity for each given key, and removes the channel from the mirror's other entities. It
// returns an error for each value that cannot be encoded, and for each key that [Mirror.Sync] was not given. It still
// copies the other values.
func Copy[K comparable, T any](m *Mirror[K], channel *Channel[T], values iter.Seq2[K, T]) (err error) {
	clear(m.given)
	for key, v := range values {
		e := m.entities[key]
		m.given[e] = true
		if e.Alive() {
			err = errors.Join(err, channel.Set(e, v))
		} else {
			err = errors.Join(err, channel.untyped.blame(fmt.Errorf("key %v was not given to Sync: %w", key, ErrDead)))
		}
	}
	for e := range channel.All(m.world) {
		if m.wasLeftOut(e) {
			err = errors.Join(err, channel.Remove(e))
		}
	}
	return err
}

// Follow calls create to make the game's entity for each entity that a client comes to see, and destroy when that
// entity has gone. They run at the times of [World.WatchEntities]. So a channel's watcher can find the key of every
// entity that it is told of, and of every entity that a field refers to.
func (m *Mirror[K]) Follow(create func(Entity) K, destroy func(K)) {
	if create == nil || destroy == nil {
		m.world.report(fmt.Errorf("Mirror.Follow: %w", errNilFunction))
		return
	}
	came := func(e Entity) { m.pair(create(e), e) }
	went := func(e Entity) {
		if key, ok := m.keys[e]; ok {
			m.unpair(e)
			destroy(key)
		}
	}
	m.world.WatchEntities(came, went)
}
