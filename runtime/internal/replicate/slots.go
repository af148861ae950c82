package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// slotTable holds the entities that one client sees. A slot is an index into views and tracks. The sets list the slots
// that need each kind of attention, so that an entity which does not change costs a snapshot nothing.
type slotTable struct {
	views  []view
	tracks []track
	// trails reaches only as far as the highest slot whose entity has had smooth fields.
	trails []trail
	// slotOf gives the slot of each entity that is in view, by entity index.
	slotOf map[int32]int32
	// free holds the slots that are not in use.
	free bitset.Set

	// pending holds the slots whose datagram channels may have a change that the client lacks.
	pending bitset.Set
	// ordered holds the slots that may have something for the next message on the stream.
	ordered bitset.Set
	// edited holds the slots in which a channel with blobs has changed in this snapshot: see [heldBaseline].
	edited bitset.Set
	// unread holds the slots whose entity was sent whole in a message that the client has not yet reported reading.
	unread bitset.Set
	// logged holds the slots whose retained logs have frames that the client lacks.
	logged bitset.Set
	// mentioned holds the slots whose entities are the subject of a call or a log event in the current message.
	mentioned bitset.Set
	// predictable holds the slots that the client may be asked to predict.
	predictable bitset.Set
	// filtered holds the slots that have a filtered channel, whose rule must be asked at every snapshot.
	filtered bitset.Set
	// withStandIns holds the slots for which the client is sent a substitute for some cell's state: see [standIn].
	withStandIns bitset.Set
	// readyForFarewell holds the slots that have been brought up to date for the connection's last message.
	readyForFarewell bitset.Set
}

// find returns the slot of an entity, if the client sees the entity.
func (t *slotTable) find(e *entity.Entity) (slot int, seen bool) {
	number, seen := t.slotOf[int32(e.Index)]
	return int(number), seen
}

// entities visits the entities in view, in order of slot.
func (t *slotTable) entities(yield func(*entity.Entity) bool) {
	for slot := range t.views {
		if e := t.views[slot].entity; e != nil && !yield(e) {
			return
		}
	}
}

// inUse returns the number of slots that are not free. A slot whose entity has gone stays in use until the client has
// been told.
func (t *slotTable) inUse() int { return len(t.views) - t.free.Len() }

// add gives an entity a slot, and returns the slot. If reuse is set, it picks the lowest free slot. That keeps slots
// close together, which saves bits, since a record names its slot by the distance from the previous record's slot. If
// reuse is not set, it picks a slot above all the others.
func (t *slotTable) add(e *entity.Entity, reuse bool) int {
	slot := len(t.views)
	if reuse {
		for slot = range t.free.All() {
			break
		}
	}
	if slot == len(t.views) {
		t.views = append(t.views, view{})
		t.tracks = append(t.tracks, track{})
	}
	t.free.Remove(slot)
	t.views[slot] = view{entity: e}
	t.tracks[slot] = track{entityIndex: int32(e.Index), open: true}
	t.slotOf[int32(e.Index)] = int32(slot)
	return slot
}

// remove takes the entity out of a slot. If the client knows of that entity, the slot stays in use until the next
// message has told the client. Set handedOff if the entity goes on in another zone.
func (t *slotTable) remove(slot int, handedOff bool) {
	delete(t.slotOf, t.tracks[slot].entityIndex)
	sets := [...]*bitset.Set{
		&t.pending, &t.edited, &t.unread, &t.logged, &t.predictable, &t.filtered, &t.withStandIns, &t.readyForFarewell,
	}
	for _, set := range sets {
		set.Remove(slot)
	}
	told := t.tracks[slot].told
	t.views[slot] = view{handedOff: handedOff}
	t.tracks[slot] = track{told: told}
	if told {
		t.ordered.Add(slot)
	} else {
		t.ordered.Remove(slot)
		t.free.Add(slot)
	}
}

// reopen makes the next message send a slot's entity whole, which starts a new epoch.
func (t *slotTable) reopen(slot int) {
	t.views[slot].soleCell = nil
	t.tracks[slot].needsOpen = true
	t.ordered.Add(slot)
	t.pending.Add(slot)
}

// noteRead takes the number of bytes of the stream that the client has read. Each slot whose entity was sent whole
// within those bytes may have its records sent in datagrams from now on.
func (t *slotTable) noteRead(read uint64) {
	for slot := range t.unread.All() {
		if t.views[slot].openEndsAt <= read {
			t.tracks[slot].unread = false
			t.unread.Remove(slot)
		}
	}
}

// owesRecordOnStream reports whether a slot has a record to send now that must go on the stream. That is so until the
// client has read the message that sent the entity whole, because a datagram could overtake that message.
func (t *slotTable) owesRecordOnStream(slot int, now timeline.Snapshot) bool {
	tr := &t.tracks[slot]
	return tr.unread && !tr.needsOpen && tr.isDue(now) && t.views[slot].weight(tr) > 0
}

// manySlots is the size of table at which copying the slots to a larger array takes a noticeable part of a tick.
const manySlots = 4096

// reserve makes room for extraSlots more slots in one step, if the table is already large. Each call replaces at most
// one of the two arrays, to spread the cost over two snapshots.
func (t *slotTable) reserve(extraSlots int) {
	if len(t.views) < manySlots {
		return
	}
	// These do not use slices.Grow, which would touch every page of the new array at once.
	needed := len(t.views) + extraSlots
	if cap(t.views) < needed {
		t.views = append(make([]view, 0, needed+manySlots), t.views...)
	} else if cap(t.tracks) < needed {
		t.tracks = append(make([]track, 0, needed+manySlots), t.tracks...)
	}
}

// setMember puts a slot in a set or takes it out.
func setMember(set *bitset.Set, slot int, member bool) {
	if member {
		set.Add(slot)
	} else {
		set.Remove(slot)
	}
}
