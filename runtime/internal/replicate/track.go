package replicate

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// track holds the part of a slot's state that is read for every record: the baselines, and what decides whether a
// record is sent. The rest is in the slot's [view]. A track fills exactly one line of the processor's cache, and the
// tracks have an array of their own, so most records are chosen without fetching the view.
type track struct {
	// newer is the newest record that the client has acknowledged in this epoch.
	newer sentRecord
	// older is the second newest record that the client has acknowledged in this epoch.
	older sentRecord
	// openedAt is the snapshot of the message that began the epoch by sending the entity whole.
	openedAt timeline.Snapshot
	// sentAt is the last snapshot that had a record for the slot.
	sentAt      timeline.Snapshot
	entityIndex int32
	// urgency orders the slots when their records do not all fit in the budget. It grows with each such snapshot, and
	// returns to zero when the slot's record is sent in a datagram.
	urgency uint32
	detail  interest.Detail
	// open says that the slot has an entity.
	open bool
	// own says that the client owns the entity.
	own bool
	// needsOpen says that the next message must send the entity whole, which starts a new epoch.
	needsOpen bool
	// unread says that the client may not yet have read the message that sent the entity whole.
	unread bool
	// told says that the client has been sent an entity in this slot, and has not been told that the slot is closed.
	told bool
	// writtenLate is [view.writtenAt] minus openedAt, capped at [limits.History].
	writtenLate uint8
	// plain says that the client sees all the entity's datagram channels, and exactly their public fields. That is the
	// usual case, and all such clients can share one encoded record of the entity.
	plain bool
}

// sentRecord identifies a record that went in a datagram. The zero sentRecord stands for no record.
type sentRecord struct {
	// seq is the number of the datagram.
	seq uint64
	at  timeline.Snapshot
}

// isDue reports whether the level of detail allows a record in snapshot now.
//
// At a low level of detail, an entity is sent only in every second or fourth snapshot. Which snapshots those are
// depends on the entity's index and not on the client. That spreads the load over the snapshots, and lets clients share
// records. If one such snapshot has passed with no record, the next record need not wait.
func (t *track) isDue(now timeline.Snapshot) bool {
	skipped := timeline.Snapshot(t.detail)
	isTurn := (now+timeline.Snapshot(t.entityIndex))&skipped == 0
	return isTurn || now-t.sentAt > skipped+1
}

// isCurrent reports whether a record belongs to the slot's current epoch.
func (t *track) isCurrent(r sentRecord) bool { return !t.needsOpen && r.at >= t.openedAt }

// confirm notes that the client has acknowledged a record.
func (t *track) confirm(r sentRecord) {
	switch {
	case !t.isCurrent(r):
	case r.seq > t.newer.seq:
		t.older = t.newer
		t.newer = r
	case r.seq > t.older.seq:
		t.older = r
	}
}

// baselines returns the snapshots that a record in a datagram of snapshot now is a delta from. The parameter acked is
// the number of the newest datagram that the client has acknowledged. The baselines are not sent, because the client
// works them out by the same rule.
func (t *track) baselines(acked uint64, now timeline.Snapshot) message.Baselines {
	switch {
	case t.older.usable(acked, now):
		return message.Baselines{Newer: t.newer.at, Older: t.older.at}
	case t.newer.usable(acked, now):
		return message.Baselines{Newer: t.newer.at}
	case now-t.openedAt < limits.History:
		return message.Baselines{Newer: t.openedAt + timeline.Snapshot(t.writtenLate)}
	default:
		return message.Baselines{}
	}
}

// usable reports whether both ends still remember the record well enough to use it as a baseline.
func (r sentRecord) usable(acked uint64, now timeline.Snapshot) bool {
	return r.seq != 0 && acked-r.seq < message.AckWindow && now-r.at < limits.History
}
