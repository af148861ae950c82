package zone

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// exportPurpose decides what an export does when the game's Pack panics, or when a secret value cannot be encoded.
type exportPurpose uint8

const (
	// forHandOff makes the export fail, because the entity can stay in its zone and lose nothing.
	forHandOff exportPurpose = iota
	// forStorage uses the last good value, because one entity must not keep the whole zone from being stored.
	forStorage
)

// stateTransfer exports entities and players from the world, and imports them into the world.
// Hand-offs and checkpoints both use it.
type stateTransfer struct {
	config  *Config
	core    *hooks.Zone
	players *playerTable
	// build describes this server's protocol. Every export carries it, so that a later build can read the export.
	build []record.Package
	// lastPacked has, for each entity, the bytes that Pack last returned or that Unpack was last given.
	// A checkpoint uses these bytes if Pack panics.
	lastPacked map[world.ID][]byte
}

// export returns the current state of entities and players.
// It skips an entity that no longer exists, and a player whose home is not this zone.
func (t *stateTransfer) export(entities []world.ID, players []world.Peer, why exportPurpose) (record.Cargo, error) {
	t.core.SetSealed(true) // Pack must not change the world.
	defer t.core.SetSealed(false)
	state := record.Cargo{Build: t.build}
	for _, id := range entities {
		e, found := t.core.Find(id)
		if !found {
			continue
		}
		exported, err := t.exportEntity(e, why)
		if err != nil {
			return state, fmt.Errorf("entity %d: %w", id, err)
		}
		state.Entities = append(state.Entities, exported)
	}
	for _, peer := range players {
		if t.core.IsHome(peer) {
			state.Players = append(state.Players, record.Player{
				Peer:  peer,
				Name:  t.core.Name(peer),
				Calls: t.core.LastCallOf(peer),
				Focus: t.core.FocusIDs(peer),
			})
		}
	}
	return state, nil
}

func (t *stateTransfer) exportEntity(e hooks.ZoneEntity, why exportPurpose) (record.Entity, error) {
	if why == forHandOff {
		if err := e.CheckHandOff(); err != nil {
			return record.Entity{}, err
		}
	}
	state, err := e.Export()
	if err != nil {
		return record.Entity{}, err
	}
	packed, err := t.pack(e, why)
	return record.Entity{ID: e.ID(), State: state, Private: packed}, err
}

// pack calls the game's Pack.
func (t *stateTransfer) pack(e hooks.ZoneEntity, why exportPurpose) ([]byte, error) {
	if t.config.Pack == nil {
		return nil, nil
	}
	pack := func() { t.lastPacked[e.ID()] = slices.Clone(t.config.Pack(e.Handle())) }
	if why == forStorage {
		t.core.RunNamedCallback("Pack", pack)
		return t.lastPacked[e.ID()], nil
	}
	err := fault.Safely(func() error {
		pack()
		return nil
	})
	return t.lastPacked[e.ID()], err
}

// forgetDespawned frees the packed bytes of entities that no longer exist.
func (t *stateTransfer) forgetDespawned() {
	maps.DeleteFunc(t.lastPacked, func(id world.ID, _ []byte) bool {
		_, found := t.core.Find(id)
		return !found
	})
}

// importedEntity is an entity that is in the world, but that the game's code has not been told of yet.
type importedEntity struct {
	hooks.Imported
	// packed is what the game's Pack returned for the entity.
	packed []byte
}

// importAll puts exported entities and players into the world, and returns the entities.
// If any entity cannot be imported, importAll imports nothing.
func (t *stateTransfer) importAll(states ...record.Cargo) ([]world.Entity, error) {
	entities, err := t.importEntities(states)
	if err != nil {
		for _, e := range entities {
			_ = e.Handle.Despawn() // This fails only for the root, and then the zone does not start.
		}
		return nil, err
	}
	for _, e := range entities {
		e.LinkParent()
	}
	for _, state := range states {
		for _, resident := range state.Players {
			t.players.importResident(resident)
		}
	}
	// The game's code runs last, so that it sees everything that was imported together.
	var handles []world.Entity
	for _, e := range entities {
		t.reportFailure(e.ReplayLogs)
		t.reportFailure(func() error { return t.unpack(e.Handle, e.packed) })
		handles = append(handles, e.Handle)
	}
	return handles, nil
}

// importEntities stops at the first error, and returns the entities that it has imported until then.
func (t *stateTransfer) importEntities(states []record.Cargo) (entities []importedEntity, err error) {
	var build []record.Package
	var terms message.Terms
	for _, state := range states {
		if len(state.Entities) > 0 && !slices.Equal(state.Build, build) {
			build = state.Build
			terms, err = termsOf(t.core, build)
			if err != nil {
				return entities, err
			}
		}
		for _, exported := range state.Entities {
			imported, err := t.core.Import(exported.ID, exported.State, terms)
			if err != nil {
				return entities, err
			}
			entities = append(entities, importedEntity{Imported: imported, packed: exported.Private})
		}
	}
	return entities, nil
}

// reportFailure runs the game's code, and passes an error or a panic to OnError.
func (t *stateTransfer) reportFailure(run func() error) {
	if err := fault.Safely(run); err != nil {
		t.config.Game.OnError(err)
	}
}

// unpack calls the game's Unpack.
func (t *stateTransfer) unpack(e world.Entity, packed []byte) error {
	if t.config.Pack != nil {
		t.lastPacked[e.ID()] = slices.Clone(packed)
	}
	if t.config.Unpack == nil {
		return nil
	}
	if err := t.config.Unpack(e, packed); err != nil {
		return fmt.Errorf("unpack %v: %w", e, err)
	}
	return nil
}
