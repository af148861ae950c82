package server

import (
	"math/bits"

	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
)

// view is one entity as one client knows it. What every record needs comes first, to share a cache line.
type view struct {
	// only is the one datagram channel that the client sees, or nil if there are several or none.
	only *store.Cell
	// newer and older are the last two records that the client is known to have.
	newer, older record
	openedAt     store.Snapshot
	// sentAt is the last snapshot that had a record of it.
	sentAt store.Snapshot
	fields wire.View
	skip   uint8 // snapshots between its records
	reopen bool  // it needs a new epoch
	told   bool  // the client has an entity in this slot
	// glides says that the client was interpolating it when this epoch opened.
	glides bool

	// readyAt is how much of the stream the client must have read to know this
	// epoch. Until then records go on the stream; streamed is the last two.
	readyAt  uint64
	streamed [2]store.Snapshot
	entity   *store.Entity // nil once it is gone or hidden
	shown    uint64        // a bit for each of its cells that the client sees
	extra    *extras       // nil for the many views that need none
	urgency  uint32
	index    int32 // the entity's
	link     int32 // in Server.viewers
}

// extras is what outlasts an epoch, for as long as the client sees the entity.
type extras struct {
	lastWrite map[int]uint64 // the serial of the client's last write, by channel
	logged    []int          // how many events of each of the entity's logs it has had
}

func (v *view) extras() *extras {
	if v.extra == nil {
		v.extra = &extras{lastWrite: map[int]uint64{}}
	}
	return v.extra
}

// record names an entity's state as it was sent in a datagram. Zero is none.
type record struct {
	seq uint64
	at  store.Snapshot
}

// cells visits the cells that the client sees.
func (v *view) cells(yield func(*store.Cell) bool) {
	for shown := v.shown; shown != 0; shown &= shown - 1 {
		if !yield(v.entity.Cells[bits.TrailingZeros64(shown)]) {
			return
		}
	}
}

// weight returns the priority of the most urgent datagram channel that the client is owed, or 0 if it is owed none.
func (v *view) weight() (most uint32) {
	if v.only != nil {
		return v.weightOf(v.only)
	}
	for c := range v.cells {
		if !c.Channel.Policy.OnStream() {
			most = max(most, v.weightOf(c))
		}
	}
	return most
}

// weightOf compares snapshots and never values: a change is owed until the client is sure to get a record from then or later.
func (v *view) weightOf(c *store.Cell) uint32 {
	changed, sure := c.ChangedFor(v.fields), max(v.newer.at, v.streamed[0])
	if changed <= sure && c.Channel.Extrapolated() && (changed > v.openedAt || v.glides) {
		// A second record says that it has stopped, where silence would not.
		sure = max(min(v.newer.at, v.streamed[0]), v.older.at, v.streamed[1])
	}
	if changed <= sure {
		return 0
	}
	return c.Channel.Policy.Priority.Weight()
}

// isDue applies the level of detail. The turns are staggered by slot, and one that was missed or not needed is not waited for again.
func (v *view) isDue(slot int, now store.Snapshot) bool {
	skip := store.Snapshot(v.skip)
	return (now+store.Snapshot(slot))&skip == 0 || now-v.sentAt > skip+1
}

func (v *view) changedOnStream(since store.Snapshot) bool {
	for c := range v.cells {
		if c.Channel.Policy.OnStream() && c.ChangedFor(v.fields) > since {
			return true
		}
	}
	return false
}
