package replicate

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

// predictedWriter is an encoder's scratch memory for the changes to one client's predicted state.
type predictedWriter struct {
	// baseline is the snapshot that the changes are from, or zero.
	baseline timeline.Snapshot
	// entries holds an entry for each slot that the client should predict, in order of slot.
	entries []predictedEntry
	// ranked points at the entries in order of rank, if they do not all fit.
	ranked []*predictedEntry
	// bodies holds what each entry says about its entity. Each body starts on a whole byte.
	bodies wire.Writer
	// members becomes the client's next list of members.
	members []member
	state   wire.Writer
	// current, base and zero are the states that a value is encoded from.
	current, base wire.State
	zero          []uint32
}

// predictedEntry is one entity that may go in a client's predicted state.
type predictedEntry struct {
	slot int32
	// peakBits is the [member.peakBits] that the entity will have if it goes in.
	peakBits int32
	// since is the [member.since] that the entity will have if it goes in.
	since timeline.Snapshot
	// wasIn says that the entity was in the previous state.
	wasIn bool
	// goesIn says that the entity has been chosen for this state.
	goesIn bool
	// encoded says that body has been set.
	encoded bool
	// body is where the entry lies in [predictedWriter.bodies]. It is empty if the entity is as it is in the baseline.
	body recordSpan
	rank rank
}

// isInBaseline reports whether the client can be sent only the entity's changes.
func (p *predictedWriter) isInBaseline(entry *predictedEntry) bool { return entry.since <= p.baseline }

// renewPredictedState encodes the changes to a client's predicted state, in at most about maxBytes.
func (e *encoder) renewPredictedState(c *Client, maxBytes int) {
	state := &c.predicted
	if !state.timed {
		return
	}
	p := &e.predicted
	p.baseline = state.baseline(e.now)
	p.bodies.Reset()
	e.listEntries(c)
	leftOut := e.choosePredicted(c, state.nextLimit(maxBytes))
	leftOutBefore := state.shortage.leftOut
	state.shortage.note(leftOut, e.now)
	e.updateMembers(c)

	p.state.Reset()
	// With nothing to predict, the state is empty, and needs neither a baseline nor any bytes.
	isSame := len(state.encoded) == 0
	if len(p.entries) > 0 {
		hasSlots := e.writePredictedChanges(c, leftOut)
		isSame = !hasSlots && p.baseline != 0 && leftOut == leftOutBefore && !e.hasChangedSinceLastState(c)
	}
	if !isSame {
		state.changedAt = e.now
	}
	state.encoded = append(state.encoded[:0], p.state.Bytes()...)
	state.encodedAt = e.now
}

// hasChangedSinceLastState reports whether a value in the client's state differs from the state before. A value can do
// that and still equal its baseline.
func (e *encoder) hasChangedSinceLastState(c *Client) bool {
	for _, m := range c.predicted.members {
		if m.leftAt != 0 {
			return true
		}
		v := &c.slots.views[m.slot]
		for cell := range v.predictedCells {
			if e.hasChanged(v, cell, c.predicted.encodedAt) {
				return true
			}
		}
	}
	return false
}

// listEntries makes an entry for each slot that the client should predict.
func (e *encoder) listEntries(c *Client) {
	p := &e.predicted
	p.entries = p.entries[:0]
	members := c.predicted.members
	for _, slot := range c.predicted.wanted {
		for len(members) > 0 && members[0].slot < slot {
			members = members[1:]
		}
		entry := predictedEntry{slot: slot, since: e.now}
		entry.wasIn = len(members) > 0 && members[0].slot == slot && members[0].leftAt == 0
		v := &c.slots.views[slot]
		if entry.wasIn && !v.renewed {
			entry.since = members[0].since
			entry.peakBits = max(members[0].peakBits-1, 0)
		}
		v.renewed = false
		p.entries = append(p.entries, entry)
	}
}

// updateMembers makes the chosen entries the client's members. It keeps each slot that has left for as long as the
// client's baseline may have that slot.
func (e *encoder) updateMembers(c *Client) {
	p := &e.predicted
	old := c.predicted.members
	p.members = p.members[:0]
	leaveUpTo := func(slot int32) {
		for ; len(old) > 0 && old[0].slot <= slot; old = old[1:] {
			gone := member{slot: old[0].slot, leftAt: cmp.Or(old[0].leftAt, e.now)}
			mayBeInBaseline := gone.leftAt > c.predicted.acked && e.now-gone.leftAt < limits.History
			if gone.slot != slot && mayBeInBaseline {
				p.members = append(p.members, gone)
			}
		}
	}
	for i := range p.entries {
		if entry := &p.entries[i]; entry.goesIn {
			leaveUpTo(entry.slot)
			p.members = append(p.members, member{slot: entry.slot, peakBits: entry.peakBits, since: entry.since})
		}
	}
	leaveUpTo(limits.MaxVisible)
	c.predicted.members = append(c.predicted.members[:0], p.members...)
}

// writePredictedChanges writes the state's changes from its baseline, and reports whether they name any slot.
func (e *encoder) writePredictedChanges(c *Client, leftOut int) (hasSlots bool) {
	p := &e.predicted
	header := message.PredictedHeader{LeftOut: leftOut}
	if p.baseline != 0 {
		header.BaselineAge = e.now - p.baseline
	}
	header.Write(&p.state)
	headerBits := p.state.Len()

	var slots message.PredictedSlots
	entries := p.entries
	for _, m := range p.members {
		if m.leftAt != 0 {
			if p.baseline != 0 {
				slots.Add(&p.state, int(m.slot), message.PredictedRemove)
			}
			continue
		}
		for entries[0].slot != m.slot {
			entries = entries[1:]
		}
		entry := &entries[0]
		if entry.body.bits == 0 {
			continue
		}
		op := message.PredictedPut
		if p.isInBaseline(entry) {
			op = message.PredictedChange
		}
		slots.Add(&p.state, int(m.slot), op)
		p.state.Splice(&p.bodies, int(entry.body.offset), int(entry.body.bits))
		e.observePredicted(c, entry)
	}
	return p.state.Len() > headerBits
}

// bitsOf returns about how many bits an entry adds to the changes. It encodes the entry, unless it has done so already.
func (e *encoder) bitsOf(c *Client, entry *predictedEntry) int {
	if !entry.encoded {
		w := &e.predicted.bodies
		w.Align()
		start := w.Len()
		e.writePredictedEntry(w, c, entry)
		entry.body = recordSpan{offset: int32(start / 8), bits: int32(w.Len() - start)}
		if e.predicted.isInBaseline(entry) {
			entry.peakBits = max(entry.peakBits, entry.body.bits)
		}
		entry.encoded = true
	}
	if entry.body.bits == 0 {
		return 0
	}
	return int(entry.body.bits) + typicalAddressBits
}

// writePredictedEntry writes what follows an entry's operation. It writes nothing if the entity has not changed.
func (e *encoder) writePredictedEntry(w *wire.Writer, c *Client, entry *predictedEntry) {
	p := &e.predicted
	v := &c.slots.views[entry.slot]
	if !p.isInBaseline(entry) {
		v.predictedEntity(e.now).Write(w, c.terms.Version)
		var channels message.List
		for cell := range v.predictedCells {
			channels.Add(w, c.terms.Channels.Theirs(cell.Table.Number))
			p.zero = append(p.zero[:0], make([]uint32, cell.Channel.PredictedShape().Lanes)...)
			e.writePredictedValue(w, c, v, cell, p.zero)
		}
		channels.End(w)
		return
	}

	cells := 0
	changed := false
	for cell := range v.predictedCells {
		cells++
		changed = changed || e.hasChanged(v, cell, p.baseline)
	}
	if !changed {
		return
	}
	for cell := range v.predictedCells {
		cellChanged := e.hasChanged(v, cell, p.baseline)
		if cells > 1 {
			w.Bool(cellChanged)
		}
		if cellChanged {
			e.writePredictedValue(w, c, v, cell, e.exact.cells.Lookup(cell).at(p.baseline))
		}
	}
}

// hasChanged reports whether a cell differs from its value at a snapshot, in a field that the client may see. Other
// fields must not count, or the size of the state would betray them.
func (e *encoder) hasChanged(v *view, cell *entity.Cell, since timeline.Snapshot) bool {
	history := e.exact.cells.Lookup(cell)
	before, now := history.at(since), history.newest()
	if !v.fields.Owner() {
		public := cell.Channel.PredictedShape().PublicLanes
		before, now = before[:public], now[:public]
	}
	return !slices.Equal(before, now)
}

func (e *encoder) writePredictedValue(w *wire.Writer, c *Client, v *view, cell *entity.Cell, base []uint32) {
	p := &e.predicted
	p.current.Lanes = e.exact.cells.Lookup(cell).newest()
	p.base.Lanes = base
	fields := c.fieldsOf(v, cell)
	start := w.Len()
	e.values.Write(w, cell.Channel.PredictedShape(), &p.current, &p.base, fields)
	if e.observed != nil {
		e.observer.PredictedDelta(c.player, cell, fields, readerAt(w, start))
	}
}
