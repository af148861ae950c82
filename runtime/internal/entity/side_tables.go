package entity

// PerEntity holds another package's data about each entity of one store. The data for an entity starts as the zero
// value, even if the entity reuses a dead entity's memory. The zero PerEntity is empty.
type PerEntity[T any] struct {
	// slots is indexed by [Entity.Index]. An element is nil until it is first written.
	slots []*entitySlot[T]
}

type entitySlot[T any] struct {
	// life is the [Entity.life] of the entity that data belongs to. Any other value means that data is stale.
	life uint64
	data T
}

// Get returns a copy of an entity's data. It changes nothing, so several goroutines may call it at once.
func (p *PerEntity[T]) Get(e *Entity) (data T) {
	if e.Index >= len(p.slots) {
		return data
	}
	if slot := p.slots[e.Index]; slot != nil && slot.life == e.life {
		return slot.data
	}
	return data
}

// Of returns an entity's data, for the caller to change.
func (p *PerEntity[T]) Of(e *Entity) *T {
	for len(p.slots) <= e.Index {
		p.slots = append(p.slots, nil)
	}
	slot := p.slots[e.Index]
	if slot == nil {
		slot = &entitySlot[T]{life: e.life}
		p.slots[e.Index] = slot
	} else if slot.life != e.life {
		*slot = entitySlot[T]{life: e.life}
	}
	return &slot.data
}

// PerCell holds another package's data about each cell of one store.
type PerCell[T any] struct {
	// Reset prepares data for a new cell. It is given either the zero value, or the data of a removed cell of the
	// same channel, whose memory it may keep.
	Reset func(data *T, c *Cell)

	// tables is indexed by table number, and then by cell number. An element is nil until it is first used.
	tables [][]*cellSlot[T]
}

type cellSlot[T any] struct {
	// life is the [Cell.life] of the cell that data belongs to. Any other value means that data is stale.
	life uint32
	data T
}

// OnRecycle has a store call release with the data of each cell that the store recycles. Data that holds copies of the
// game's values must clear them in release, or whatever their local fields point at stays alive.
func (p *PerCell[T]) OnRecycle(s *Store, release func(data *T, c *Cell)) {
	s.releasers = append(s.releasers, func(c *Cell) {
		if data := p.Lookup(c); data != nil {
			release(data, c)
		}
	})
}

// Lookup returns a cell's data, or nil if [PerCell.Of] has not been called for the cell.
func (p *PerCell[T]) Lookup(c *Cell) *T {
	if c.Table.Number >= len(p.tables) {
		return nil
	}
	slots := p.tables[c.Table.Number]
	if int(c.number) >= len(slots) {
		return nil
	}
	if slot := slots[c.number]; slot != nil && slot.life == c.life {
		return &slot.data
	}
	return nil
}

// Of returns a cell's data, and first resets the data if it is new.
func (p *PerCell[T]) Of(c *Cell) *T {
	if data := p.Lookup(c); data != nil {
		return data
	}
	for len(p.tables) <= c.Table.Number {
		p.tables = append(p.tables, nil)
	}
	slots := &p.tables[c.Table.Number]
	for len(*slots) <= int(c.number) {
		*slots = append(*slots, nil)
	}
	slot := (*slots)[c.number]
	if slot == nil {
		slot = &cellSlot[T]{}
		(*slots)[c.number] = slot
	}
	slot.life = c.life
	p.Reset(&slot.data, c)
	return &slot.data
}
