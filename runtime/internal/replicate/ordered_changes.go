package replicate

import (
	"cmp"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// stream is the state of one client's reliable stream.
type stream struct {
	outbox  message.Outbox
	changes message.ChangesWriter
	// read is how many bytes of messages the client has said that it has read.
	read uint64
	// callsEnd is the offset in the stream of the end of the last message that carried calls.
	callsEnd uint64
	// editRoom is how many more bytes of blobs the current message may send as edits.
	editRoom int
}

// room returns how many bytes may be sent now. That is budget, or fewer if the client would otherwise have more than
// [message.MaxUnread] bytes that it has not reported reading.
func (s *stream) room(budget int) int {
	return min(budget, message.MaxUnread-int(s.outbox.Sent-s.read))
}

// begin starts the message of a snapshot, and returns its writer.
func (s *stream) begin(now timeline.Snapshot, peers []protocol.Peer) *wire.Writer {
	w := s.outbox.Begin()
	s.changes.Begin(w, now, peers)
	s.editRoom = limits.MaxEditedBytes
	return w
}

// writeChanges writes one message with everything that a client must get in order. It writes nothing if there is
// nothing to send. No other message is written until this message has gone out, so later changes are merged into the
// next message. Only records can wait, so recordBudget, which is in bytes, limits only the records.
func (e *encoder) writeChanges(c *Client, recordBudget int) {
	slots := &c.slots
	for slot := range slots.unread.All() {
		if slots.owesRecordOnStream(slot, e.now) {
			slots.ordered.Add(slot)
		}
	}
	calls := &c.conn.Link.Reliable
	peers := e.world.Roster.Peers
	if slots.ordered.Len()+slots.logged.Len()+calls.Len() == 0 && c.stream.changes.HasSent(peers) {
		return
	}

	c.markMentioned(e.world.Entities)
	since := c.stream.changes.Snapshot()
	w := c.stream.begin(e.now, peers)
	e.writeSlots(w, c, since, recordBudget)
	for slot := range slots.logged.All() {
		e.logs.addUnsent(c, slot)
	}
	e.writeFrames(w, c, &e.logs, calls.Bytes())
	e.logs.reset()

	end := c.stream.outbox.End()
	if calls.Len() > 0 {
		c.stream.callsEnd = end
		calls.Clear()
	}
	for _, slot := range e.opened {
		slots.views[slot].openEndsAt = end
	}
	if c.join.end == 0 {
		c.join.end = end
	}
	slots.mentioned.Clear()
	c.closed.forgetHandOffs()
	clear(c.closed.writable)
}

// markMentioned finds the entities that the next message's calls and log events are about, and makes the message carry
// those entities' datagram channels too. Otherwise a handler could run before the entity's latest values had arrived.
// It also drops each call whose entity left the client's sight while the call was waiting.
func (c *Client) markMentioned(store *entity.Store) {
	mark := func(slot int) {
		c.slots.mentioned.Add(slot)
		c.slots.ordered.Add(slot)
	}
	for slot := range c.slots.logged.All() {
		mark(slot)
	}
	c.conn.Link.Reliable.DropAllHidden(func(id protocol.ID) bool {
		if e := store.Find(id); e != nil {
			if slot, seen := c.slots.find(e); seen {
				mark(slot)
				return true
			}
		}
		return c.closed.wasHandedOff(id)
	})
}

// writeSlots writes a close, an opening or an update for each slot that has changed since the previous message. The
// parameter since is the snapshot of that previous message.
func (e *encoder) writeSlots(w *wire.Writer, c *Client, since timeline.Snapshot, recordBudget int) {
	slots := &c.slots
	e.opened = e.opened[:0]
	e.observeDeltasFor(c)
	for slot := range slots.ordered.All() {
		slots.ordered.Remove(slot)
		v := &slots.views[slot]
		t := &slots.tracks[slot]
		switch {
		case !t.open:
			e.writeClose(w, c, slot)
		case t.needsOpen:
			e.writeOpen(w, c, slot, since)
			slots.unread.Add(slot)
			e.opened = append(e.opened, slot)
		default:
			isOwed := w.Len() < 8*recordBudget && slots.owesRecordOnStream(slot, e.now)
			withRecord := isOwed || slots.mentioned.Has(slot) && v.lacksDatagramChange(t)
			if withRecord || v.hasStreamChange(since) {
				e.writeUpdate(w, c, slot, since, withRecord)
			}
		}
	}
	e.observeDeltasFor(nil)
	c.stream.changes.EndSlots(w)
}

func (e *encoder) writeClose(w *wire.Writer, c *Client, slot int) {
	op := message.OpClose
	if c.slots.views[slot].handedOff {
		op = message.OpHandOff
	}
	c.stream.changes.Slot(w, slot, op)
	c.slots.tracks[slot].told = false
	c.slots.free.Add(slot)
}

// writeOpen writes the whole state of a slot's entity. That starts a new epoch, in which no earlier record may be used
// as a baseline. The parameter since is the snapshot of the previous message.
func (e *encoder) writeOpen(w *wire.Writer, c *Client, slot int, since timeline.Snapshot) {
	v := &c.slots.views[slot]
	changes := &c.stream.changes
	changes.Slot(w, slot, message.OpOpen)
	changes.Opening(w, e.openingOf(c, slot))
	for cell := range v.cells {
		base := e.baselineForReopening(c, slot, cell, since)
		changes.Channel(w, c.terms.Channels.Theirs(cell.Table.Number), cell.Channel.Shape.Blobs > 0, base != nil)
		e.writeValue(w, c, cell, v.stateOf(cell), cmp.Or(base, &cell.Table.Zero), c.fieldsOf(v, cell))
	}
	changes.EndChannels(w)
	c.beginEpoch(slot, e.now)
}

// recentTeleport is how many snapshots old a teleport may be, and still be mentioned when a zone first sends the entity
// to a client. The client may already be drawing that entity from another zone.
const recentTeleport = 2

func (e *encoder) openingOf(c *Client, slot int) message.Opening {
	opened := c.slots.views[slot].entity
	t := &c.slots.tracks[slot]
	mayBeDrawing := t.told || e.world.Zone != nil && opened.TeleportedAt+recentTeleport >= e.now
	opening := message.Opening{
		ID:         opened.ID,
		Owner:      opened.Owner,
		Prefab:     opened.Prefab,
		Parent:     c.slots.views[slot].parent,
		Teleported: mayBeDrawing && opened.TeleportedAt > t.openedAt,
	}
	if opened.Cause == 0 || opened.Owner != c.player {
		return opening
	}
	opening.Age = e.world.Clock.Tick - opened.BornAt
	if c.terms.Version >= message.Version2 {
		// Every opening has the lineage, because the client needs it to predict what the entity itself spawns.
		lineage := e.world.Prediction.Spawns.LineageOf(opened)
		opening.Cause = lineage.Origin
		opening.Path = lineage.Path
	} else if !t.told {
		opening.Cause = opened.Cause
	}
	return opening
}

// beginEpoch resets a slot's baselines to the state that has just been written, which is the state at snapshot now. The
// epoch counts as starting at the message's snapshot. That is earlier than now only for a first message that is written
// over several snapshots.
func (c *Client) beginEpoch(slot int, now timeline.Snapshot) {
	v := &c.slots.views[slot]
	t := &c.slots.tracks[slot]
	openedAt := c.stream.changes.Snapshot()
	*t = track{
		entityIndex: t.entityIndex,
		detail:      t.detail,
		own:         t.own,
		open:        true,
		told:        true,
		unread:      true,
		openedAt:    openedAt,
		writtenLate: uint8(min(now-openedAt, limits.History)),
		plain:       !t.own && c.terms.UpToDate && !v.hasStandIns(),
	}
	v.streamed = message.Baselines{Newer: openedAt}
	v.writtenAt = now
	v.opened = openedWith{filters: v.shownFilters, fields: v.fields, standIns: v.hasStandIns()}
	v.releaseBaselines()

	datagramCells := 0
	usesFar := false
	for i, cell := range v.entity.Cells {
		switch {
		case cell.Channel.Policy.OnStream():
		case v.shows(i):
			v.soleCell = cell
			datagramCells++
			usesFar = usesFar || cell.Channel.Shape.UsesFar
		default:
			t.plain = false
		}
	}
	if datagramCells > 1 {
		v.soleCell = nil
	}
	c.slots.resetTrail(slot, usesFar)
}

// writeUpdate writes the stream channels of a slot that have changed after snapshot since. If withRecord is set, it
// also writes a record of the slot's datagram channels.
func (e *encoder) writeUpdate(w *wire.Writer, c *Client, slot int, since timeline.Snapshot, withRecord bool) {
	v := &c.slots.views[slot]
	since = max(since, v.writtenAt)
	changes := &c.stream.changes
	changes.Slot(w, slot, message.OpUpdate)
	for cell := range v.cells {
		if !cell.Channel.Policy.OnStream() {
			continue
		}
		if cell.ChangedFor(v.fields) <= since {
			changes.StreamChange(w, message.Unchanged)
			continue
		}
		base := v.lastSent(cell, since)
		if base != nil {
			changes.StreamChange(w, message.ChangedFromLast)
		} else {
			changes.StreamChange(w, message.ChangedFromZero)
			base = &cell.Table.Zero
		}
		e.writeValue(w, c, cell, &cell.State, base, c.fieldsOf(v, cell))
	}
	v.releaseBaselines()

	changes.HasRecord(w, withRecord)
	if withRecord {
		// The stream loses nothing, so the baselines are simply the last two records that went on it.
		e.writeRecord(w, c, v, v.streamed.Recent(e.now))
		v.streamed = message.Baselines{Newer: e.now, Older: v.streamed.Newer}
		c.slots.tracks[slot].sentAt = e.now
	}
}

// maxCopiedLogs is the most bytes of retained logs that are copied into a message. With more bytes than this, the
// message refers to the logs' own memory.
const maxCopiedLogs = 4 << 10

// writeFrames ends a message with the frames of retained logs, followed by the calls.
func (e *encoder) writeFrames(w *wire.Writer, c *Client, logs *logRuns, calls []byte) {
	message.BeginFrames(w, logs.size+len(calls))
	for _, run := range logs.runs {
		e.observeFrames(c, run, true)
		if logs.size > maxCopiedLogs {
			c.stream.outbox.Borrow(run)
		} else if len(run) > 0 {
			w.Raw(run)
		}
	}
	if len(calls) > 0 {
		e.observeFrames(c, calls, true)
		w.Raw(calls)
	}
}
