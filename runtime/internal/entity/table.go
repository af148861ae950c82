package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// cellsPerChunk is the most cells that are allocated together. A sweep is quicker when cells lie next to each other.
const cellsPerChunk = 64

// Table holds one world's cells of one channel.
type Table struct {
	Channel *Channel
	// Number is the channel's number in this world.
	Number int
	// Zero is the baseline for a value that has no other baseline. It must never be written to.
	Zero wire.State
	// Staged is the value for the next call of [Table.SetStaged]. At other times it is scratch memory.
	Staged erased.Value
	// Guard is the game's check of what clients write. It may be nil.
	Guard func(from protocol.Peer, e Ref, old, next erased.Value) error
	// Locate reads an entity's position from a value. It is nil unless spatial interest uses this channel.
	Locate func(v erased.Value) (x, y float32)

	store *Store
	cells ordered[*Cell]
	// free holds the cells that are ready for use.
	free []*Cell
	// made is the number of cells that the table has allocated.
	made  int
	rings ringPool
	// watchers holds the game's Watch callbacks.
	watchers []Watcher
	// oldValues holds the values that the watchers will be given as the old ones.
	oldValues erased.Stack
	// setting holds the value of each call of SetStaged that is running. A game's marshaller may nest such calls.
	setting erased.Stack
	// packed is scratch memory for the state of a live value.
	packed wire.State
	// tracker is scratch memory for finding the blobs of a live value that have changed.
	tracker wire.Tracker
	// proposal is scratch memory for a client's write. It is nil until the first write.
	proposal *proposal
}

func newTable(s *Store, ch *Channel, number int) *Table {
	return &Table{
		Channel: ch,
		Number:  number,
		Zero:    ch.Shape.NewState(),
		Staged:  ch.Type.New(),
		store:   s,
		packed:  ch.Shape.NewState(),
	}
}

// All visits the table's cells in order of entity ID. The loop may add and remove cells, as in [Store.All].
func (t *Table) All(yield func(*Cell) bool) {
	cells := t.BeginLoop()
	defer t.EndLoop()
	for _, c := range cells {
		if !c.removed && !yield(c) {
			return
		}
	}
}

// BeginLoop returns the cells for a loop like [Table.All], which the caller writes out because it must be quick.
// The loop must skip each cell that is [Cell.Removed], and must be followed by [Table.EndLoop].
func (t *Table) BeginLoop() []*Cell { return t.cells.begin(&t.store.loops) }

// EndLoop ends what [Table.BeginLoop] began.
func (t *Table) EndLoop() { t.store.endLoop() }

// Unsorted is like [Table.All], but is quicker and does not first put new cells in order.
func (t *Table) Unsorted(yield func(*Cell) bool) {
	for _, c := range t.cells.items {
		if !c.removed && !yield(c) {
			return
		}
	}
}

// newCell returns a cell for an entity, with the zero value.
func (t *Table) newCell(e *Entity) *Cell {
	if len(t.free) == 0 {
		t.allocateCells()
	}
	last := len(t.free) - 1
	c := t.free[last]
	t.free = t.free[:last]

	// The cell keeps the buffers that it had when it was last in use.
	*c = Cell{
		Table:       t,
		Channel:     t.Channel,
		Entity:      e,
		EntityIndex: int32(e.Index),
		State:       c.State,
		Value:       c.Value,
		history:     history{ring: c.ring},
		previous:    c.previous,
		idleValue:   c.idleValue,
		written:     c.written,
		number:      c.number,
		life:        c.life + 1,
		fresh:       true,
	}
	c.State.Set(&t.Zero)
	c.forgetPrevious()
	if t.Channel.Writable() && t.store.mode == Journaled {
		if c.written == nil {
			c.written = &wire.State{}
		}
		c.written.Set(&t.Zero)
	}
	t.cells.add(c)
	return c
}

// allocateCells adds a chunk of cells to the free list. Chunks start small, because most tables are small.
func (t *Table) allocateCells() {
	valueType := t.Channel.Type
	cells := make([]Cell, min(t.made+1, cellsPerChunk))
	values := valueType.NewValues(len(cells))
	var idleValues []erased.Value
	if valueType.Same != nil && t.store.mode == Journaled {
		idleValues = valueType.NewValues(len(cells))
	}
	// The free list is used from its end, so go backwards to hand the cells out in the order of their addresses.
	for i := len(cells) - 1; i >= 0; i-- {
		c := &cells[i]
		c.Value = values[i]
		c.number = int32(t.made + i)
		if idleValues != nil {
			c.idleValue = idleValues[i]
		}
		t.free = append(t.free, c)
	}
	t.made += len(cells)
}

// recycle frees a removed cell. It clears the cell's values, so that they keep none of the game's memory alive.
func (t *Table) recycle(c *Cell) {
	t.Channel.Type.Clear(c.Value)
	if c.idleValue != nil {
		t.Channel.Type.Clear(c.idleValue)
	}
	clear(c.State.Blobs)
	c.packed = nil
	for _, release := range t.store.releasers {
		release(c)
	}
	c.ring.releaseHigh(&t.rings)
	t.free = append(t.free, c)
}

// SetStaged makes Staged an entity's value of the channel, and adds the channel if the entity lacks it. If the value
// cannot be encoded or the entity has no room, it returns an error and changes nothing.
func (t *Table) SetStaged(e *Entity) error {
	ch := t.Channel
	// Packing runs the game's marshallers, which may stage another value.
	value := t.setting.Push(ch.Type, t.Staged)
	defer t.setting.Drop(ch.Type)
	ch.Type.Clear(t.Staged)

	packer := &t.store.packer
	packer.Reset()
	ch.Type.Pack(packer, &t.packed, value)
	if err := packer.Err(); err != nil {
		return err
	}
	if err := ch.Type.CheckPacked(&t.packed); err != nil {
		return err
	}

	c := e.Cell(ch)
	if c == nil {
		if err := e.CheckRoom(ch); err != nil {
			return err
		}
		c = e.Add(t)
	}
	if c.fresh {
		// If the live value cannot be encoded at the next snapshot, clients are sent this state instead.
		c.State.Set(&t.packed)
		clear(ch.Stamp(&c.State))
	}
	ch.Type.Copy(c.Value, value)
	return nil
}

// CheckBlobs returns an error if a state has a blob that does not decode, or a value that a conversion refuses.
func (t *Table) CheckBlobs(s *wire.State, fields wire.View) error {
	if t.Channel.Shape.IsPlain() {
		return nil
	}
	defer t.Channel.Type.Clear(t.Staged)
	return t.Channel.Type.Unpack(t.Staged, s, fields)
}
