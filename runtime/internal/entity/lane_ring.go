package entity

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// laneRing holds a datagram channel's lanes for the last [limits.History] snapshots. It is most of a moving entity's
// memory, so it splits each lane into two halves of 16 bits. It keeps the low half for every snapshot. The high half of
// most lanes seldom changes, so the ring takes that half from the cell's present lanes, and keeps only its changes.
type laneRing struct {
	// low holds the low halves. It has no memory until the cell first changes.
	low halfRing
	// highChangedAt is the last snapshot in which the high half of any lane changed. It is zero if high is nil.
	highChangedAt timeline.Snapshot
	// high is nil unless a high half has changed recently.
	high *highHistory
}

// highMask selects the high half of a lane.
const highMask = 0xffff_0000

// highOf returns the high half of a lane, in its place. The low half counts as signed, so that the high half stays the
// same when a small value changes its sign.
func highOf(lane uint32) uint32 { return (lane + 1<<15) & highMask }

func joinHalves(high uint32, low uint16) uint32 { return high + uint32(int16(low)) }

// push records that the cell had the lanes old from snapshot since, and has the lanes next from snapshot now.
func (r *laneRing) push(pool *ringPool, old, next []uint32, since, now timeline.Snapshot) {
	if r.low.halves == nil {
		r.low = pool.takeHalfRing(len(old))
	}
	newest := r.low.row(now-1, len(old))
	next = next[:len(old)]
	var changedBits uint32
	for i, lane := range old {
		newest[i] = uint16(lane)
		changedBits |= highOf(lane) ^ highOf(next[i])
	}
	for at := oldestKept(since, now); at < now-1; at++ {
		copy(r.low.row(at, len(old)), newest)
	}

	if r.high != nil && now-r.highChangedAt >= limits.History {
		r.releaseHigh(pool)
	}
	if changedBits != 0 {
		r.pushHigh(pool, old, next, now)
	}
}

// oldestKept returns since, or the oldest snapshot that a ring holds at snapshot now if that is later.
func oldestKept(since, now timeline.Snapshot) timeline.Snapshot {
	return now - min(now-since, limits.History)
}

// read sets newer and older to the lanes of two snapshots, given the cell's present lanes. A record needs two, and
// reading both in one loop is quicker than reading each. A snapshot that the ring does not hold gives nonsense.
func (r *laneRing) read(newer, older, present []uint32, newerAt, olderAt timeline.Snapshot) {
	joinRows(newer, older, present, r.low.row(newerAt, len(present)), r.low.row(olderAt, len(present)))
	if newerAt < r.highChangedAt {
		r.high.restore(newer, newerAt)
	}
	if olderAt < r.highChangedAt {
		r.high.restore(older, olderAt)
	}
}

// readOne is like read, for one snapshot.
func (r *laneRing) readOne(lanes, present []uint32, at timeline.Snapshot) {
	low := r.low.row(at, len(present))
	lanes = lanes[:len(present)]
	for i, lane := range present {
		lanes[i] = joinHalves(highOf(lane), low[i])
	}
	if at < r.highChangedAt {
		r.high.restore(lanes, at)
	}
}

// joinRows joins two rows of low halves with the high halves of the present lanes.
//
//go:noinline // inlined, the loop would not keep its variables in registers
func joinRows(newer, older, present []uint32, newerLow, olderLow []uint16) {
	// These lines spare the loop its bounds checks.
	newer, newerLow = newer[:len(present)], newerLow[:len(present)]
	older, olderLow = older[:len(present)], olderLow[:len(present)]
	for i, lane := range present {
		high := highOf(lane)
		newer[i] = joinHalves(high, newerLow[i])
		older[i] = joinHalves(high, olderLow[i])
	}
}

// pushHigh records that the high halves of the lanes old became those of the lanes next in snapshot now.
func (r *laneRing) pushHigh(pool *ringPool, old, next []uint32, now timeline.Snapshot) {
	if r.high == nil {
		r.high = pool.takeHighHistory()
	}
	h := r.high
	switch {
	case h.overflowed:
		h.fillRing(old, r.highChangedAt, now)
	case !h.list(old, next, now):
		h.overflow(pool, old, now)
	}
	r.highChangedAt = now
}

func (r *laneRing) releaseHigh(pool *ringPool) {
	if r.high != nil {
		*r.high = highHistory{ring: r.high.ring}
		pool.freeHighs = append(pool.freeHighs, r.high)
	}
	r.high = nil
	r.highChangedAt = 0
}

// maxHighChanges is enough for a teleport and a few other changes.
const maxHighChanges = 6

// highHistory holds the earlier high halves of one cell's lanes. It begins as a short list of changes. If the list
// overflows, as it does for a moving float with no step, a ring holds every high half instead.
type highHistory struct {
	// changes holds the list in its first count elements, oldest first.
	changes [maxHighChanges]highChange
	count   uint8
	// overflowed says that ring is in use, and that changes is not.
	overflowed bool
	// ring holds the high halves for the snapshots before [laneRing.highChangedAt]. It has no memory until the first
	// overflow.
	ring halfRing
}

// highChange says that the high half of one lane changed in a snapshot.
type highChange struct {
	at   timeline.Snapshot
	lane int32
	// before is the high half before the change.
	before uint32
}

// list adds the changes from old to next to the list, and reports whether they all fitted.
func (h *highHistory) list(old, next []uint32, now timeline.Snapshot) (fitted bool) {
	changes := slices.DeleteFunc(h.changes[:h.count], func(c highChange) bool { return now-c.at >= limits.History })
	h.count = uint8(len(changes))
	for i, lane := range old {
		if highOf(lane) == highOf(next[i]) {
			continue
		}
		if h.count == maxHighChanges {
			return false
		}
		h.changes[h.count] = highChange{at: now, lane: int32(i), before: highOf(lane)}
		h.count++
	}
	return true
}

// overflow replaces the list with the ring. The cell had the lanes old just before snapshot now.
func (h *highHistory) overflow(pool *ringPool, old []uint32, now timeline.Snapshot) {
	if h.ring.halves == nil {
		h.ring = pool.takeHalfRing(len(old))
	}
	h.fillRing(old, 0, now)
	for _, change := range slices.Backward(h.changes[:h.count]) {
		for at := oldestKept(0, now); at < change.at; at++ {
			h.ring.row(at, len(old))[change.lane] = uint16(change.before >> 16)
		}
	}
	h.overflowed = true
}

// fillRing records the high halves of lanes for each snapshot from since until just before now.
func (h *highHistory) fillRing(lanes []uint32, since, now timeline.Snapshot) {
	for at := oldestKept(since, now); at < now; at++ {
		row := h.ring.row(at, len(lanes))
		for i, lane := range lanes {
			row[i] = uint16(highOf(lane) >> 16)
		}
	}
}

// restore takes lanes that have the present high halves, and gives them the high halves of an earlier snapshot.
func (h *highHistory) restore(lanes []uint32, at timeline.Snapshot) {
	if h.overflowed {
		for i, high := range h.ring.row(at, len(lanes)) {
			lanes[i] = joinHalves(uint32(high)<<16, uint16(lanes[i]))
		}
		return
	}
	for _, change := range slices.Backward(h.changes[:h.count]) {
		if at < change.at {
			lanes[change.lane] = joinHalves(change.before, uint16(lanes[change.lane]))
		}
	}
}
