package hooks

import (
	"iter"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/persist"
	"github.com/netgen-go/netgen/runtime/world"
)

// ZoneEntity gives a zone access to the parts of a living entity that gameplay cannot reach. It is valid only until the
// game's code next runs, because that code may despawn the entity. To remember an entity, keep its handle or its ID.
type ZoneEntity struct {
	world  *core.World
	record *entity.Entity
}

// LiveEntity returns the entity behind a handle, or false if the entity has gone.
func LiveEntity(handle world.Entity) (e ZoneEntity, alive bool) {
	h := core.EntityHandle(handle)
	record := h.Ref().Live()
	return ZoneEntity{world: h.World(), record: record}, record != nil
}

// Find returns the living entity that has an ID.
func (z *Zone) Find(id world.ID) (e ZoneEntity, found bool) {
	record := z.core.Entities.Find(id)
	return ZoneEntity{world: z.core, record: record}, record != nil
}

// Entities visits every entity, including the root, in order of ID.
func (z *Zone) Entities() iter.Seq[ZoneEntity] {
	return func(yield func(ZoneEntity) bool) {
		for record := range z.core.Entities.All {
			if !yield(ZoneEntity{world: z.core, record: record}) {
				return
			}
		}
	}
}

// DestroyAllButRoot removes every entity except the root.
func (z *Zone) DestroyAllButRoot() {
	for record := range z.core.Entities.All {
		if record.ID != RootID {
			record.Destroy()
		}
	}
}

// Imported is an entity that [Zone.Import] has made. Once all related entities are in place, the caller must call
// LinkParent for each of them, and then ReplayLogs.
type Imported struct {
	Handle     world.Entity
	LinkParent func()
	// ReplayLogs runs the game's callbacks that follow the entity's logs.
	ReplayLogs func() error
}

// Import makes an entity from what [ZoneEntity.Export] returned. For the root, it replaces the root's contents.
// The terms are those of the build that exported the entity.
func (z *Zone) Import(id world.ID, exported []byte, terms message.Terms) (Imported, error) {
	made, err := persist.Import(z.core, id, exported, terms)
	handle := world.Entity(z.core.HandleOf(made.Entity))
	return Imported{Handle: handle, LinkParent: made.LinkParent, ReplayLogs: made.ReplayLogs}, err
}

// Handle returns the entity as gameplay sees it.
func (e ZoneEntity) Handle() world.Entity { return world.Entity(e.world.HandleOf(e.record)) }

// ID returns the entity's ID.
func (e ZoneEntity) ID() world.ID { return e.record.ID }

// Owner returns the entity's owner.
func (e ZoneEntity) Owner() world.Peer { return e.record.Owner }

// IsChild reports whether the entity has a parent.
func (e ZoneEntity) IsChild() bool { return e.record.Parent != nil }

// Top returns the entity's topmost ancestor, or the entity itself if it has no parent.
func (e ZoneEntity) Top() ZoneEntity { return ZoneEntity{world: e.world, record: e.record.Top()} }

// Family visits the entity, and then its descendants.
func (e ZoneEntity) Family(yield func(ZoneEntity) bool) {
	if !yield(e) {
		return
	}
	for descendant := range e.record.Descendants {
		if !yield(ZoneEntity{world: e.world, record: descendant}) {
			return
		}
	}
}

// WithDependants returns the IDs of the entity and of the descendants that would go with it if its owner left.
func (e ZoneEntity) WithDependants() []world.ID {
	ids := []world.ID{e.ID()}
	for _, child := range e.record.Children {
		if child.GoesWithParent() && !child.IsKeptByPlayer() {
			ids = append(ids, ZoneEntity{world: e.world, record: child}.WithDependants()...)
		}
	}
	return ids
}

// OutlivesOwner reports whether the entity stays in the world when its owner leaves.
func (e ZoneEntity) OutlivesOwner() bool { return e.record.Kept }

// IsPredictedSpawn reports whether the entity's spawn is one that a client predicts, such as a projectile's.
func (e ZoneEntity) IsPredictedSpawn() bool { return e.record.Cause != 0 }

// IsSteered reports whether the entity takes commands, or has a channel that a client writes.
func (e ZoneEntity) IsSteered() bool {
	takesCommand := func(c *entity.Cell) bool { return c.Channel.Command != nil }
	return e.record.HasWritable() || slices.ContainsFunc(e.record.Cells, takesCommand)
}

// HasPosition reports whether the entity, or for a child its topmost ancestor, has a channel that says where it is.
func (e ZoneEntity) HasPosition() bool { return e.record.PositionCell() != nil }

// Position returns where the entity is. It reports false if the entity has no position,
// or if the game's function for reading the position panicked.
func (e ZoneEntity) Position() (at Point, known bool) {
	if cell := e.record.PositionCell(); cell != nil {
		return cell.Position()
	}
	return Point{}, false
}

// CheckHandOff returns an error if handing the entity off could show a player a value that was hidden from that player.
func (e ZoneEntity) CheckHandOff() error { return persist.CheckHandOff(e.world, e.record) }

// Export returns all that another zone needs to go on with the entity, apart from what the game's Pack adds.
func (e ZoneEntity) Export() ([]byte, error) { return persist.Export(e.world, e.record) }

// SettleViewers brings the entity's visibility up to date before a hand-off, and returns the players who see it.
func (e ZoneEntity) SettleViewers() []world.Peer { return e.world.Zone.Server.SettleViewers(e.record) }

// RemoveAsHandedOff removes the entity. Clients are told that it goes on in another zone.
func (e ZoneEntity) RemoveAsHandedOff() { e.world.Zone.HandOff(e.record) }
