package entity

import "slices"

// recycler reuses the memory of entities and cells, so that a match that spawns and despawns does not allocate.
type recycler struct {
	// deadEntities lists the dead entities that cannot be reused yet, because the [Journal] may still refer to them.
	deadEntities []*Entity
	// removedCells lists the cells that are in no table any more, but whose last values the watchers still need.
	removedCells []*Cell
	// freeEntities lists the Entity structs that are ready for reuse.
	freeEntities []*Entity
	// records is the number of Entity structs that have been allocated.
	records int
}

func (r *recycler) takeRecord() *Entity {
	last := len(r.freeEntities) - 1
	if last < 0 {
		r.records++
		return &Entity{Index: r.records - 1}
	}
	e := r.freeEntities[last]
	r.freeEntities = r.freeEntities[:last]
	return e
}

// Recycle frees the entities and cells that have been removed. Pointers to their values stay valid until then.
// It does nothing while a loop is running or a watcher has yet to be told of something.
func (s *Store) Recycle() {
	if s.loops > 0 || s.Watchers.hasWaiting() {
		return
	}
	r := &s.recycler
	for _, table := range s.Tables {
		r.removedCells = table.cells.compact(r.removedCells)
	}
	r.removedCells = slices.DeleteFunc(r.removedCells, func(c *Cell) bool {
		if slices.Contains(c.Entity.watched.lostCells, c) {
			return false
		}
		c.Table.recycle(c)
		return true
	})

	r.deadEntities = s.entities.compact(r.deadEntities)
	r.deadEntities = slices.DeleteFunc(r.deadEntities, func(e *Entity) bool {
		if e.restructured {
			return false
		}
		e.life++
		r.freeEntities = append(r.freeEntities, e)
		return true
	})
}
