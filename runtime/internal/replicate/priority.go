package replicate

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxUrgency keeps [track.urgency] from overflowing if a slot's record goes unsent for a very long time.
	maxUrgency = 1 << 30
	// typicalHeaderBytes is the size that is assumed for a datagram's header when records are chosen.
	// The budget is later charged what was really sent.
	typicalHeaderBytes = 4
	// typicalAddressBits is the size that is assumed for the slot number that comes before each record.
	typicalAddressBits = 3
	// maxRecordBytes is the most bytes of records in one snapshot. A datagram ends only when the next record does not
	// fit, so every two datagrams in a row hold over [protocol.MaxEntityBytes] bytes. Records of this total size
	// therefore always fit in the datagrams of one snapshot.
	maxRecordBytes = (limits.MaxDatagramsPerSnapshot/2 - 1) * protocol.MaxEntityBytes
)

// dueRecord is a slot with a change that the client lacks, and whose record may be sent in this snapshot.
type dueRecord struct {
	slot        int32
	entityIndex int32
	// pair stands for the record's baselines, if other clients may share the record.
	pair pairNumber
}

// candidate is a [dueRecord] of the client whose datagrams are being written.
type candidate struct {
	slot int
	// span is where the encoded record is. Its size is zero until the record has been encoded.
	span recordSpan
}

// recordRoom returns how many bits of records fit in budget bytes of datagrams.
func recordRoom(budget int) int {
	budget = min(budget, maxRecordBytes)
	datagrams := 1 + budget/protocol.MaxDatagram
	return 8 * (budget - datagrams*typicalHeaderBytes)
}

// listDue adds to e.due each slot that is due to send a change which the client lacks. A slot that turns out to have no
// such change is removed from [slotTable.pending].
func (e *encoder) listDue(c *Client) {
	// This is the server's hottest loop, so what it needs is held in local variables.
	due := e.due
	moved := &e.viewers.moved
	now := e.now
	acked := c.datagrams.acked.Seq

	for slot := range c.slots.pending.All() {
		t := &c.slots.tracks[slot]
		if !t.isDue(now) || t.needsOpen || t.unread {
			continue
		}
		// If the client sees all the public fields and one has just changed, the client certainly lacks that change.
		// That saves fetching the slot's view from memory.
		surelyOwed := t.plain && moved.Has(int(t.entityIndex))
		if !surelyOwed && c.slots.views[slot].weight(t) == 0 {
			t.urgency = 0
			c.slots.pending.Remove(slot)
			e.settled = append(e.settled, t.entityIndex)
			continue
		}

		pair := notShared
		switch {
		case !t.plain:
		case slot < len(c.slots.trails):
			pair = e.shared.numberWithFar(c.baselinesOf(slot, now), now)
		default:
			pair = e.shared.numberOf(t.baselines(acked, now), now)
		}
		due = append(due, dueRecord{slot: int32(slot), entityIndex: t.entityIndex, pair: pair})
	}
	e.shared.request(due[len(e.due):])
	e.due = due
}

// chooseRecords fills e.chosen with the due records that fit in room bits, encoded and in order of slot. If the records
// do not all fit, the most urgent are chosen, and the last record that is chosen may exceed the room.
func (e *encoder) chooseRecords(c *Client, due []dueRecord, room int) {
	e.chosen = slices.Grow(e.chosen[:0], len(due))[:len(due)]
	for i, r := range due {
		e.chosen[i] = candidate{slot: int(r.slot), span: e.shared.find(r)}
	}
	if _, left := e.encodeFirstWithin(c, room); left > 0 {
		return
	}

	tracks := c.slots.tracks
	for _, waiting := range e.chosen {
		t := &tracks[waiting.slot]
		t.urgency = min(t.urgency+c.slots.views[waiting.slot].weight(t), maxUrgency)
	}
	slices.SortFunc(e.chosen, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(tracks[b.slot].urgency, tracks[a.slot].urgency), cmp.Compare(a.slot, b.slot))
	})
	count, _ := e.encodeFirstWithin(c, room)
	e.chosen = e.chosen[:count]
	slices.SortFunc(e.chosen, func(a, b candidate) int { return cmp.Compare(a.slot, b.slot) })
}

// encodeFirstWithin goes through e.chosen until room bits are used up, and encodes the records that have no span yet.
// It returns the number of records that it went through, which is at least one if there is any, and the room left.
func (e *encoder) encodeFirstWithin(c *Client, room int) (count, left int) {
	for i := range e.chosen {
		if i > 0 && room <= 0 {
			return i, room
		}
		chosen := &e.chosen[i]
		if chosen.span.bits == 0 {
			start := e.beginSpan()
			e.writeRecord(&e.records, c, &c.slots.views[chosen.slot], c.baselinesOf(chosen.slot, e.now))
			chosen.span = e.endSpan(start)
		}
		room -= int(chosen.span.bits) + typicalAddressBits
	}
	return len(e.chosen), room
}
