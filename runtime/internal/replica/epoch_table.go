package replica

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// epochTable holds the epochs of one server's slots.
type epochTable struct {
	// bySlot holds the newest epoch of each slot, which may have ended.
	bySlot map[int]*epoch
	// byID holds the epochs that have not ended.
	byID map[protocol.ID]*epoch
	// ended lists the epochs that have ended, oldest first. Each is kept for [limits.History] snapshots. A late
	// datagram may still have a record for an ended epoch, and the client needs the epoch's channels to read past that
	// record.
	ended []*epoch
}

func newEpochTable() epochTable {
	return epochTable{bySlot: map[int]*epoch{}, byID: map[protocol.ID]*epoch{}}
}

// current returns the slot's epoch that has not ended, or nil.
func (t *epochTable) current(slot int) *epoch {
	if ep := t.bySlot[slot]; ep != nil && ep.endedAt == 0 {
		return ep
	}
	return nil
}

// during returns the epoch that a slot was in at a snapshot, or nil.
func (t *epochTable) during(slot int, at timeline.Snapshot) *epoch {
	for ep := t.bySlot[slot]; ep != nil; ep = ep.earlier {
		if ep.openedAt < at && (ep.endedAt == 0 || at < ep.endedAt) {
			return ep
		}
	}
	return nil
}

func (t *epochTable) begin(ep *epoch) {
	ep.earlier = t.bySlot[ep.slot]
	t.bySlot[ep.slot] = ep
	t.byID[ep.id] = ep
}

func (t *epochTable) end(ep *epoch, at timeline.Snapshot) {
	ep.entity = nil
	ep.endedAt = at
	delete(t.byID, ep.id)
	t.ended = append(t.ended, ep)
}

// forgetOld drops the epochs that ended too long before snapshot newest for any usable datagram to belong to them.
func (t *epochTable) forgetOld(newest timeline.Snapshot) {
	for len(t.ended) > 0 && t.ended[0].endedAt+limits.History <= newest {
		old := t.ended[0]
		t.ended[0] = nil
		t.ended = t.ended[1:]
		if t.bySlot[old.slot] == old {
			delete(t.bySlot, old.slot)
		}
		for ep := t.bySlot[old.slot]; ep != nil; ep = ep.earlier {
			if ep.earlier == old {
				ep.earlier = nil
			}
		}
	}
}
