package replicate

import (
	"math/bits"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// view is the server's note of what one client sees of one entity. The fields that are read for every record are kept
// apart, in the slot's [track].
type view struct {
	// entity is nil if the slot has no entity.
	entity *entity.Entity
	// soleCell is the cell of the only datagram channel that the client sees. It is nil if there are several, or none.
	soleCell *entity.Cell
	// shownCells has bit i set if the client sees entity.Cells[i].
	shownCells uint64
	// shownFilters has the [interest.Visibility.FilterBit] of each filtered channel that the client sees.
	// Unlike shownCells, it keeps its meaning when the entity gains or loses a channel.
	shownFilters uint64
	// parent is the ID of the entity's parent, or zero if the client sees no parent.
	parent protocol.ID
	// openEndsAt is the offset in the stream of the end of the message that last sent the entity whole.
	openEndsAt uint64
	// streamed holds the snapshots of the last two records that went on the stream. Sending the entity whole counts as
	// a record.
	streamed message.Baselines
	// opened is what the view was when the entity was last sent whole.
	opened openedWith
	// fields selects the fields that the client may see: all of them for the entity's owner, and otherwise the public
	// fields. It is zero until renewView has run.
	fields wire.View
	// link is the number of this view's [viewerLink] in the [viewerIndex].
	link int32
	// writtenAt is the snapshot at which the entity was last written whole. It is later than [track.openedAt] only in a
	// first message that was written over several snapshots.
	writtenAt timeline.Snapshot
	// handedOff says that the slot is empty because its entity has gone to another zone.
	handedOff bool
	// renewed says that the entity, its owner or its channels have changed since it was last in a predicted state.
	renewed bool
	// extra is nil until one of its fields is needed, which for most views is never.
	extra *viewExtras
}

// viewExtras is the rarely needed part of a [view]. It is kept when the entity is sent whole again.
type viewExtras struct {
	// lastWrites holds the serial of the client's last write to each channel, by channel number.
	lastWrites map[int]uint64
	// logCursors says how much of each of the entity's retained logs the client has been sent.
	logCursors []eventlog.Cursor
	standIns   []standIn
	// heldBaselines is empty unless a change to a channel with blobs is waiting for the stream.
	heldBaselines []heldBaseline
}

func (v *view) extras() *viewExtras {
	if v.extra == nil {
		v.extra = &viewExtras{}
	}
	return v.extra
}

// shows reports whether the client sees entity.Cells[i].
func (v *view) shows(i int) bool { return v.shownCells>>i&1 != 0 }

// cells visits the cells that the client sees.
func (v *view) cells(yield func(*entity.Cell) bool) {
	for mask := v.shownCells; mask != 0; mask &= mask - 1 {
		if !yield(v.entity.Cells[bits.TrailingZeros64(mask)]) {
			return
		}
	}
}

// sourceOf returns the snapshot at which to read a baseline from the cell's history. That is the baseline's own
// snapshot, except that a first message which took several snapshots to write holds states newer than its number.
func (v *view) sourceOf(baseline timeline.Snapshot) timeline.Snapshot {
	if baseline == 0 {
		return 0
	}
	return max(baseline, v.writtenAt)
}

// newestDelivered returns the newest snapshot of which the client has a record, or is sure to get one.
func (v *view) newestDelivered(t *track) timeline.Snapshot {
	return max(t.newer.at, v.streamed.Newer, v.writtenAt)
}

// secondDelivered is like newestDelivered, but returns the second newest snapshot. A snapshot whose record went both on
// the stream and in a datagram counts once.
func (v *view) secondDelivered(t *track) timeline.Snapshot {
	second := max(t.older.at, v.streamed.Older)
	if t.newer.at != v.streamed.Newer {
		second = max(second, min(t.newer.at, v.streamed.Newer))
	}
	return second
}

// weight returns the highest [weightOfPriority] among the datagram channels that have a change which the client lacks.
// It returns 0 if the client lacks no change.
func (v *view) weight(t *track) (most uint32) {
	if v.soleCell != nil {
		return v.weightOf(t, v.soleCell)
	}
	for c := range v.cells {
		if !c.Channel.Policy.OnStream() {
			most = max(most, v.weightOf(t, c))
		}
	}
	return most
}

// weightOf returns the [weightOfPriority] of a cell if the client lacks the cell's last change, and otherwise 0. The
// client lacks a change until it has a record from that snapshot or later, so no values need to be compared.
func (v *view) weightOf(t *track, c *entity.Cell) uint32 {
	changedAt := c.ChangedFor(v.fields)
	owed := changedAt > v.newestDelivered(t)
	if !owed && c.Channel.Extrapolated() && changedAt > v.writtenAt {
		// A client that hears nothing continues the motion, so it needs a second record to see that the motion stopped.
		owed = changedAt > v.secondDelivered(t)
	}
	if !owed {
		return 0
	}
	return weightOfPriority(c.Channel.Policy.Priority)
}

// weightOfPriority returns how much [track.urgency] grows for each snapshot in which a change of priority p waits.
func weightOfPriority(p protocol.Priority) uint32 {
	switch p {
	case protocol.PriorityCritical:
		return 64
	case protocol.PriorityHigh:
		return 16
	case protocol.PriorityLow:
		return 2
	case protocol.PriorityBackground:
		return 1
	default:
		return 4
	}
}

// lacksDatagramChange reports whether the client may lack the latest value of some datagram channel.
func (v *view) lacksDatagramChange(t *track) bool {
	for c := range v.cells {
		if !c.Channel.Policy.OnStream() && c.ChangedFor(v.fields) > v.newestDelivered(t) {
			return true
		}
	}
	return false
}

// hasStreamChange reports whether some stream channel has changed both after snapshot since and after the entity was
// last sent whole.
func (v *view) hasStreamChange(since timeline.Snapshot) bool {
	for c := range v.cells {
		if c.Channel.Policy.OnStream() && c.ChangedFor(v.fields) > max(since, v.writtenAt) {
			return true
		}
	}
	return false
}
