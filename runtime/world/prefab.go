package world

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// PrefabID identifies a prefab. It is the FNV-1a hash of the prefab's name in lower case, so it is the same on every
// machine. Zero is no prefab.
type PrefabID uint32

// Prefab is a named kind of entity. Clients are told each entity's prefab, so that they know what to draw.
type Prefab struct {
	name  string
	id    PrefabID
	parts []Part
}

// NewPrefab declares a prefab, with the parts that each of its entities starts with.
func NewPrefab(name string, parts ...Part) *Prefab {
	hash := fnv.New32a()
	hash.Write([]byte(strings.ToLower(name)))
	return &Prefab{name: name, id: PrefabID(max(hash.Sum32(), 1)), parts: slices.Clone(parts)}
}

// Name returns the name that the prefab was declared with.
func (p *Prefab) Name() string { return p.name }

// ID returns what [Entity.Prefab] returns for the prefab's entities.
func (p *Prefab) ID() PrefabID { return p.id }

// Spawn is like [World.Spawn], but first adds the prefab's own parts. Each entity gets its own copy of any list or map.
// If the prefab's parts have fixed layouts and no other parts are given, Spawn reuses the memory of entities that
// have gone, and allocates nothing.
func (p *Prefab) Spawn(w *World, owner Peer, parts ...Part) (Entity, error) {
	return w.spawn(owner, p, parts)
}

// Prefab returns the ID of the prefab that the entity was spawned from, or zero.
func (e Entity) Prefab() PrefabID {
	if record := e.ref().Record(); record != nil {
		return PrefabID(record.Prefab)
	}
	return 0
}

// Catalog finds a game's prefabs by ID.
type Catalog struct{ prefabs map[PrefabID]*Prefab }

// NewCatalog returns a catalog of prefabs, or an error if two of them have the same ID.
func NewCatalog(prefabs ...*Prefab) (*Catalog, error) {
	c := &Catalog{prefabs: map[PrefabID]*Prefab{}}
	for i, p := range prefabs {
		if p == nil {
			return nil, fmt.Errorf("prefab %d of the catalog is nil", i)
		}
		if other := c.prefabs[p.id]; other != nil {
			return nil, fmt.Errorf("prefabs %q and %q have the same ID; rename one", other.name, p.name)
		}
		c.prefabs[p.id] = p
	}
	return c, nil
}

// Of returns the prefab that an entity was spawned from, or nil if that prefab is not in the catalog.
func (c *Catalog) Of(e Entity) *Prefab { return c.prefabs[e.Prefab()] }
