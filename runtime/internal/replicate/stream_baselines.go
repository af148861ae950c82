package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A change to a stream channel is sent as a delta from the last value that the client was sent. This file finds that
// value. It matters most for a channel with blobs, which can then be sent as edits and not whole.

// heldBaseline is the state of a cell that a client was last sent. A cell remembers only one earlier state, so the
// server holds on to this one for a client whose stream is busy. Otherwise a slow client would be sent a large
// collection whole after every two changes, and would never catch up.
type heldBaseline struct {
	cell  *entity.Cell
	state wire.State
}

// openedWith is what a [view] was when its entity was last sent whole.
type openedWith struct {
	// filters is the value of [view.shownFilters].
	filters uint64
	// fields is the value of [view.fields].
	fields wire.View
	// standIns says that the view had a [standIn].
	standIns bool
}

// lastSent returns the state of a stream channel that the client has, or nil if that state has been forgotten. The
// parameter since is the snapshot of the client's last message.
func (v *view) lastSent(cell *entity.Cell, since timeline.Snapshot) *wire.State {
	since = max(since, v.writtenAt)
	if cell.ChangedFor(v.fields) <= since {
		return &cell.State
	}
	if held := v.heldBaselineOf(cell); held != nil {
		return held
	}
	return cell.StateAt(since, v.fields)
}

func (v *view) heldBaselineOf(cell *entity.Cell) *wire.State {
	if v.extra == nil {
		return nil
	}
	for i := range v.extra.heldBaselines {
		if held := &v.extra.heldBaselines[i]; held.cell == cell {
			return &held.state
		}
	}
	return nil
}

// releaseBaselines runs when a message has brought the client's stream channels up to date.
func (v *view) releaseBaselines() {
	if v.extra != nil {
		v.extra.heldBaselines = nil
	}
}

// holdBaselines runs after the client has had its chance of a message in this snapshot. It holds the baseline of each
// channel with blobs whose change has had to wait.
func (c *Client) holdBaselines() {
	since := c.stream.changes.Snapshot()
	for slot := range c.slots.edited.All() {
		v := &c.slots.views[slot]
		if !c.slots.ordered.Has(slot) || !c.slots.tracks[slot].told {
			continue
		}
		for cell := range v.cells {
			if cell.Channel.Shape.Blobs == 0 || v.heldBaselineOf(cell) != nil {
				continue
			}
			if state := v.lastSent(cell, since); state != nil && state != &cell.State {
				held := heldBaseline{cell: cell}
				held.state.Set(state)
				v.extras().heldBaselines = append(v.extras().heldBaselines, held)
			}
		}
	}
	c.slots.edited.Clear()
}

// baselineForReopening returns the state of a channel with blobs that the client has, for an entity that is being sent
// whole again. It returns nil if there is no such state. A teleport or a new channel then does not cost a whole
// inventory.
func (e *encoder) baselineForReopening(c *Client, slot int, cell *entity.Cell, since timeline.Snapshot) *wire.State {
	v := &c.slots.views[slot]
	ch := cell.Channel
	if ch.Shape.Blobs == 0 || !c.takesEdits() || !c.slots.tracks[slot].told || v.opened.standIns {
		return nil
	}
	existed := !cell.Fresh() && cell.FirstSnapshot <= v.writtenAt
	wasShown := !ch.Policy.Filtered || v.opened.filters&e.world.Visibility.FilterBit(cell.Table) != 0
	hasSameFields := v.opened.fields == v.fields || !ch.HasOwnerFields() && !ch.Writable()
	if !existed || !wasShown || !hasSameFields {
		return nil
	}
	return v.lastSent(cell, since)
}
