package replicate

import (
	"math/bits"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// trail remembers all of a slot's recent records that the client has acknowledged, where a [track] remembers only two.
// An entity with smooth fields needs that to find its far baseline.
type trail struct {
	// newest is the snapshot of the newest acknowledged record.
	newest timeline.Snapshot
	// acked has bit k set if the record of snapshot newest-k has been acknowledged.
	acked uint32
	// isKept says that the slot's entity has smooth fields.
	isKept bool
	// seqs has the low bits of the number of each acknowledged record's datagram, by snapshot.
	seqs [limits.History]uint16
}

// confirm notes that the client has acknowledged a record of the current epoch.
func (t *trail) confirm(r sentRecord) {
	if r.at > t.newest {
		t.acked <<= min(r.at-t.newest, limits.History)
		t.newest = r.at
	}
	if age := t.newest - r.at; age < limits.History {
		t.acked |= 1 << age
		t.seqs[r.at%limits.History] = uint16(r.seq)
	}
}

// farBaseline returns [message.Baselines.Far] for a record of snapshot now whose newer baseline is t.newest. The
// parameter acked is the number of the newest datagram that the client has acknowledged.
func (t *trail) farBaseline(acked uint64, now timeline.Snapshot) timeline.Snapshot {
	farEnough := t.acked >> limits.FarSpan
	if farEnough == 0 {
		return 0
	}
	far := t.newest - limits.FarSpan - timeline.Snapshot(bits.TrailingZeros32(farEnough))
	if now-far >= limits.History || uint16(acked)-t.seqs[far%limits.History] >= message.AckWindow {
		return 0
	}
	return far
}

// trailOf returns a slot's trail, or nil if its entity has no smooth fields.
func (t *slotTable) trailOf(slot int) *trail {
	if slot >= len(t.trails) || !t.trails[slot].isKept {
		return nil
	}
	return &t.trails[slot]
}

// resetTrail empties a slot's trail for a new epoch. Set isKept if the entity has smooth fields.
func (t *slotTable) resetTrail(slot int, isKept bool) {
	if isKept && slot >= len(t.trails) {
		t.trails = append(t.trails, make([]trail, slot+1-len(t.trails))...)
	}
	if slot < len(t.trails) {
		t.trails[slot] = trail{isKept: isKept}
	}
}
