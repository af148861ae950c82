package interest

import (
	"math"

	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Space knows where each entity was at the last snapshot. It names entities by [entity.Entity.Index]. A child is
// wherever its topmost ancestor is, and only that ancestor is in the grid.
type Space struct {
	Distances
	// Everywhere holds the entities that count as near every player: each entity that has no position, or has
	// [entity.Entity.AlwaysNear] set.
	Everywhere bitset.Set

	grid *grid
	// placements is indexed by entity.
	placements []placement
	// viewpoints holds each player's viewpoints. They outlast the player's connection.
	viewpoints map[protocol.Peer]*Viewpoints
	// takenSquares is scratch memory for merging viewpoints.
	takenSquares map[entity.Point]bool
	// found is scratch memory for the result of a search.
	found []int32
}

// placement is what the space knows of one entity.
type placement struct {
	entity *entity.Entity
	// cell is the cell that has the entity's position, or nil. For a child it is a cell of the topmost ancestor.
	cell *entity.Cell
	// top is the index of the entity's topmost ancestor, or of the entity itself if it has no parent.
	top   int
	owner protocol.Peer
	// ownedAt is the entity's place in its owner's [Viewpoints.Owned].
	ownedAt int
}

// NewSpace returns a space with no entities.
func NewSpace(d Distances) *Space {
	return &Space{
		Distances: d,
		// Smaller squares would fit a circle more closely, but each square costs a look-up.
		grid:         newGrid(d.Radius / 2),
		viewpoints:   map[protocol.Peer]*Viewpoints{},
		takenSquares: map[entity.Point]bool{},
	}
}

// Len returns one more than the highest index of any entity that the space has had.
func (s *Space) Len() int { return len(s.placements) }

// Entity returns the entity with an index.
func (s *Space) Entity(index int) *entity.Entity { return s.placements[index].entity }

// Update applies the changes since the last snapshot. Call it after [entity.Store.Sweep].
func (s *Space) Update(journal *entity.Journal) {
	s.grid.now = journal.Swept
	for _, e := range journal.Restructured {
		s.place(e)
		if e.Parent == nil {
			for descendant := range e.Descendants {
				s.place(descendant) // the family may have gained or lost its position
			}
		}
	}
	for _, change := range journal.Changed {
		if change.HasPosition && s.placements[change.EntityIndex].cell == change.Cell {
			s.grid.put(int(change.EntityIndex), change.Position)
		}
	}
}

// place updates the position and the owner of an entity that is new or dead, or whose owner, parent or channels have
// changed.
func (s *Space) place(e *entity.Entity) {
	for len(s.placements) <= e.Index {
		s.placements = append(s.placements, placement{})
	}
	old := s.placements[e.Index]
	cell := e.PositionCell()
	s.placements[e.Index] = placement{entity: e, cell: cell, top: e.Top().Index, owner: e.Owner}
	if v := s.viewpoints[old.owner]; v != nil && old.cell != nil {
		s.disown(v, e.Index, old.ownedAt)
	}

	s.Everywhere.Remove(e.Index)
	if !e.Dead && (cell == nil || e.AlwaysNear && e.Parent == nil) {
		s.Everywhere.Add(e.Index)
	}
	switch {
	case cell == nil || e.Parent != nil:
		s.grid.remove(e.Index)
	case cell != old.cell || cell.FirstSnapshot == s.grid.now:
		// Read the live position only from a cell that is new to the space. Any other cell moves when the journal lists
		// a change, because the channel's interval may hold the move back.
		s.grid.put(e.Index, s.livePosition(cell))
	}
	if cell != nil && e.Owner != 0 {
		v := s.ViewpointsOf(e.Owner)
		s.placements[e.Index].ownedAt = len(v.Owned)
		v.Owned = append(v.Owned, e.Index)
	}
}

// disown takes an entity out of a player's list in constant time.
// The entity is not in that list if the player has left the game and come back since it was added.
func (s *Space) disown(v *Viewpoints, index, ownedAt int) {
	last := len(v.Owned) - 1
	if ownedAt > last || v.Owned[ownedAt] != index {
		return
	}
	moved := v.Owned[last]
	v.Owned[ownedAt] = moved
	s.placements[moved].ownedAt = ownedAt
	v.Owned = v.Owned[:last]
}

// livePosition returns where a cell says that its entity is now. If reading that panics, the entity stays where it was.
func (s *Space) livePosition(c *entity.Cell) entity.Point {
	at, known := c.Position()
	if !known && s.grid.has(c.Entity.Index) {
		return s.grid.at(c.Entity.Index)
	}
	return at
}

func (s *Space) liveNearness(viewer protocol.Peer, e *entity.Entity) Nearness {
	if e.Parent != nil && e.Owner != viewer {
		return s.liveNearness(viewer, e.Parent)
	}
	v := s.viewpoints[viewer]
	cell := e.PositionCell()
	if v == nil || cell == nil || e.AlwaysNear || e.Owner == viewer {
		return Near
	}
	return s.nearness(v.squaredDistanceTo(s.livePosition(cell)))
}

// Classify returns how near an entity was to a player's viewpoints at the last snapshot, and its level of detail.
// Set own if the player owns the entity. In a nil Space everything is near and in full detail. A child always counts as
// near, because whether its parent is seen decides instead.
func (s *Space) Classify(v *Viewpoints, index int, own bool) (Nearness, Detail) {
	if s == nil || own {
		return Near, FullDetail
	}
	if !s.grid.has(index) {
		return Near, s.detailOfChild(v, index)
	}
	squared := v.squaredDistanceTo(s.grid.at(index))
	if s.Everywhere.Has(index) {
		return Near, s.detail(squared)
	}
	return s.nearness(squared), s.detail(squared)
}

// detailOfChild returns the level of detail of an entity that is not in the grid.
func (s *Space) detailOfChild(v *Viewpoints, index int) Detail {
	at, isPlaced := s.positionOf(index)
	if !isPlaced {
		return FullDetail
	}
	return s.detail(v.squaredDistanceTo(at))
}

// positionOf returns where an entity was at the last snapshot, if it had a position.
func (s *Space) positionOf(index int) (at entity.Point, isPlaced bool) {
	if index >= len(s.placements) || !s.grid.has(s.placements[index].top) {
		return entity.Point{}, false
	}
	return s.grid.at(s.placements[index].top), true
}

// Distance returns how far an entity is from the nearest of a player's viewpoints. It is 0 if the entity has no
// position.
func (s *Space) Distance(v *Viewpoints, index int) float32 {
	at, isPlaced := s.positionOf(index)
	if !isPlaced {
		return 0
	}
	return float32(math.Sqrt(float64(v.squaredDistanceTo(at))))
}

// Within returns the entities within Radius of a point, in no order and perhaps with repeats.
// The result is valid until the next call.
func (s *Space) Within(centre entity.Point) []int32 {
	s.found = s.grid.appendWithin(s.found[:0], centre, s.Radius)
	return s.found
}
