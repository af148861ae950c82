// Package entity stores a world's entities, the values of their channels, and the recent history of those values.
//
// A [Store] has one [Table] for each channel. The package uses these terms:
//   - A [Cell] is one entity's value of one channel. It holds the live value, which gameplay reads and writes, and the
//     state, which is the quantised copy that is sent.
//   - The sweep runs on a server at each snapshot. It quantises each live value, and compares the result with the
//     cell's state to find what has changed. See [Store.Sweep].
//   - The [Journal] lists what has changed since the last snapshot. It has nothing to do with a zone's stored journal.
//   - A value cannot travel if it cannot be encoded, as when a list is longer than its tag allows.
//   - The stamp is a few counters at the end of the state of a channel that clients may write. See writes.go.
//   - An entity's record is its [Entity] struct, whose memory is reused after the entity has died.
//
// The package knows nothing about connections, prediction or zones. A package that needs its own data about each
// entity or cell keeps that data in a [PerEntity] or a [PerCell].
package entity

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// RootID is the ID of the entity that every world has.
const RootID = message.RootID

// FirstLocalID starts the range of IDs that no server gives. A client uses them for the spawns that it predicts.
const FirstLocalID protocol.ID = 0xffff << 48

// IsLocalID reports whether an ID is one that no server gives.
func IsLocalID(id protocol.ID) bool { return id >= FirstLocalID }

// Mode says when a store tells its watchers of changes.
type Mode uint8

const (
	// Immediate is for a client, whose changes arrive already grouped into snapshots. Each change is queued for the
	// watchers as it is made.
	Immediate Mode = iota
	// Journaled is for a server. Changes gather in the [Journal], and [Store.Sweep] then tells the watchers only the
	// difference from the previous snapshot.
	Journaled
)

// Store holds one world's entities.
type Store struct {
	// Tables holds one table for each channel, by channel number.
	Tables []*Table
	Root   *Entity
	// LastID is the last ID that the world has given to an entity.
	LastID protocol.ID
	// Journal lists what has changed since the last snapshot. It stays empty unless the mode is [Journaled].
	Journal  Journal
	Watchers Watchers
	// Rewound says that lag compensation has put values from the past into the interpolate and reconcile channels.
	Rewound bool

	mode    Mode
	clock   *timeline.Clock
	faults  *fault.Reporter
	tableOf map[*Channel]*Table
	// byID holds the living entities.
	byID map[protocol.ID]*Entity
	// entities holds the living entities, and those that have died since the last call of Recycle.
	entities ordered[*Entity]
	owners   ownerIndex
	recycler recycler
	// releasers holds the functions that [PerCell.OnRecycle] has added. Each is called for every cell that is recycled.
	releasers []func(*Cell)
	// links counts the entities that have a parent.
	links int
	// loops counts the loops that are now ranging over the entities or over a table.
	loops int
	// packer is scratch memory for quantising a value.
	packer wire.Packer
}

// NewStore returns a store that has only its root entity. A channel's place in the slice becomes its number.
func NewStore(channels []*Channel, mode Mode, clock *timeline.Clock, faults *fault.Reporter) *Store {
	s := &Store{
		LastID:   RootID,
		Watchers: Watchers{faults: faults},
		mode:     mode,
		clock:    clock,
		faults:   faults,
		tableOf:  map[*Channel]*Table{},
		byID:     map[protocol.ID]*Entity{},
	}
	if mode == Journaled {
		s.owners = ownerIndex{}
	}
	for number, ch := range channels {
		table := newTable(s, ch, number)
		s.Tables = append(s.Tables, table)
		s.tableOf[ch] = table
	}
	s.Root = s.Create(RootID, 0)
	return s
}

// Table returns the table of a channel, or nil if the channel is not in this world's protocol.
func (s *Store) Table(ch *Channel) *Table { return s.tableOf[ch] }

// Find returns the living entity with an ID, or nil.
func (s *Store) Find(id protocol.ID) *Entity { return s.byID[id] }

// All visits the living entities in order of ID. The loop may create and destroy entities. It skips those that it
// destroys, and does not visit those that it creates.
func (s *Store) All(yield func(*Entity) bool) {
	entities := s.entities.begin(&s.loops)
	defer s.endLoop()
	for _, e := range entities {
		if !e.Dead && !yield(e) {
			return
		}
	}
}

func (s *Store) endLoop() { s.loops-- }

// List returns a new slice of the entities. It may include entities that have lately died.
func (s *Store) List() []*Entity { return slices.Clone(s.entities.items) }

// Create makes an entity with no channels. The ID must not be in use.
func (s *Store) Create(id protocol.ID, owner protocol.Peer) *Entity {
	e := s.CreateUnwatched(id, owner)
	if s.mode == Immediate {
		e.noteSpawn()
	}
	return e
}

// CreateUnwatched is like [Store.Create], but a client's watchers are told neither of the spawn nor of the despawn.
func (s *Store) CreateUnwatched(id protocol.ID, owner protocol.Peer) *Entity {
	e := s.recycler.takeRecord()
	*e = Entity{
		store:   s,
		Index:   e.Index,
		life:    e.life,
		ID:      id,
		firstID: id,
		Owner:   owner,
		Cells:   e.Cells[:0],
		family:  family{Children: e.Children[:0]},
		watched: watchedEntity{owner: owner, lostCells: e.watched.lostCells},
	}
	s.owners.add(e)
	s.byID[id] = e
	s.entities.add(e)
	e.MarkRestructured()
	return e
}

// ChangeID gives an entity another ID, which must not be in use. References to the entity stay valid and equal.
func (s *Store) ChangeID(e *Entity, id protocol.ID) {
	delete(s.byID, e.ID)
	e.ID = id
	s.byID[id] = e
	s.entities.unsorted = true
	for _, c := range e.Cells {
		c.Table.cells.unsorted = true
	}
}
