package replicate

import (
	"iter"
	"math"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
)

// farewellSnapshots limits the processor time that all the kicks of one tick spend on finding changes to send. The
// limit is this number times [snapshotLimits.work]. A client may be able to get itself kicked, so a kick must not be
// able to stall the tick.
const farewellSnapshots = 4

// Farewell says how much a client is sent before its connection is closed.
type Farewell uint8

const (
	// Kick sends the calls that are waiting, and the changes that those calls may depend on.
	Kick Farewell = iota
	// EndOfMatch also sends the world as it is now, even if no call is waiting.
	EndOfMatch
)

// Farewell returns the last bytes for a client's stream: the rest of the message that is going out, and then one more
// message with what has happened since. The client's connection must already be marked as ended.
//
// Changes are normally found by [entity.Store.Sweep], but a sweep here would alter what other clients and the game's
// watchers are told. So each entity that has changed since the last sweep is sent whole, with values that are quantised
// from its live values for this client alone: see [standIn].
func (r *Replicator) Farewell(c *Client, kind Farewell) []byte {
	outbox := &c.stream.outbox
	hasCalls := c.conn.Link.Reliable.Len() > 0
	hasWorld := c.join.end != 0 && outbox.Sent >= c.join.end
	// A client that has yet to be sent the world has no use for it, unless calls come with it.
	if !hasWorld && !hasCalls && c.stream.callsEnd <= outbox.Sent {
		return nil
	}

	f := farewell{
		views:             &r.views,
		client:            c,
		initialReviewDone: c.join.reviewed,
		allValues:         kind == EndOfMatch || hasCalls,
		work:              &r.farewellWork,
		maxWork:           farewellSnapshots * r.limits.work,
	}
	if kind == EndOfMatch && f.initialReviewDone {
		f.maxWork = math.MaxInt // there is no later tick to delay
	}
	c.join.reviewed = true
	if c.join.isHalfWritten() && !outbox.Busy() {
		c.join.spread = false // none of the first message has been written, so it can be an ordinary one
	}
	r.world.Access.Seal(f.review)

	e := r.newEncoder()
	e.now = r.world.Entities.Journal.NextSnapshot()
	e.observer = r.encoders.encoders[0].observer
	last := e.writeFarewell(c)
	c.charge(len(last))
	return last
}

func (e *encoder) writeFarewell(c *Client) message.Buffer {
	if c.join.end == 0 {
		// The retained logs may be large to copy, and are of no use to a client that is disconnected straight after its
		// first message.
		c.slots.logged.Clear()
	}
	if c.join.isHalfWritten() {
		c.join.logs = logRuns{}
		e.continueFirstMessage(c)
	}
	var last message.Buffer
	c.stream.outbox.Flush(&last, math.MaxInt)
	e.writeChanges(c, 0)
	c.stream.outbox.Flush(&last, math.MaxInt)
	return last
}

// farewell works out what the last message to one client must carry. It runs between two snapshots, so it looks at live
// values.
type farewell struct {
	views  *viewUpdater
	client *Client
	// initialReviewDone says that, before the farewell began, the server had finished deciding which entities the
	// client sees on joining. If it is false, the farewell must consider every entity in the world.
	initialReviewDone bool
	// allValues says to send the changes to every channel. If it is false, only changes to stream channels are sent.
	allValues bool
	// work points at [Replicator.farewellWork], the processor time that all the farewells of this tick have used.
	work *int
	// maxWork is the value of *work at which to stop looking for changes.
	maxWork int
}

// review decides which entities the last message sends. It starts with the entities that the waiting calls may depend
// on, so that the limit on work never leaves those entities out.
func (f *farewell) review() {
	c := f.client
	store := f.views.world.Entities
	f.views.unswept = true
	defer func() { f.views.unswept = false }()

	if !c.join.started {
		f.reviewEntity(store.Root, true)
	}
	for _, e := range store.Journal.Restructured {
		if f.initialReviewDone || c.Sees(e) {
			f.reviewEntity(e, f.allValues)
		}
	}
	for _, e := range store.Journal.Logged {
		if slot, seen := f.reviewEntity(e, true); seen {
			c.slots.logged.Add(slot)
		}
	}
	for call := range message.QueuedFrames(c.conn.Link.Reliable.Bytes()) {
		if e := store.Find(call.About); e != nil && call.Kind == message.Call {
			f.reviewEntity(e, true)
		}
	}
	if f.initialReviewDone {
		f.reviewWithinLimit(c.slots.entities)
	} else {
		f.reviewWithinLimit(store.All)
	}
	for slot := range c.slots.logged.All() {
		f.reviewEntity(c.slots.views[slot].entity, true)
	}
	c.translateLogs(f.views.limits.work)
}

// reviewWithinLimit calls reviewEntity for each entity, until *f.work reaches f.maxWork.
func (f *farewell) reviewWithinLimit(entities iter.Seq[*entity.Entity]) {
	ordered := &f.client.slots.ordered
	for e := range entities {
		if *f.work >= f.maxWork {
			return
		}
		waitingBefore := ordered.Len()
		f.reviewEntity(e, f.allValues)
		*f.work += reviewWork + workOfValues(e)
		if ordered.Len() > waitingBefore {
			*f.work += openWork
		}
	}
}

// reviewEntity decides again whether the client sees an entity. If the client lacks a change to one of the entity's
// stream channels, the last message will send the entity whole. With allValues, a change to any channel has that
// effect. The result is the entity's slot, if the client sees the entity.
func (f *farewell) reviewEntity(e *entity.Entity, allValues bool) (slot int, seen bool) {
	slots := &f.client.slots
	slot, seen = slots.find(e)
	if seen && slots.readyForFarewell.Has(slot) {
		return slot, true
	}
	f.views.review(f.client, e, e.Restructured())
	slot, seen = slots.find(e)
	if !seen {
		return 0, false
	}

	v := &slots.views[slot]
	t := &slots.tracks[slot]
	if allValues && v.lacksDatagramChange(t) {
		slots.reopen(slot)
	}
	for cell := range v.cells {
		isSent := allValues || t.needsOpen || cell.Channel.Policy.OnStream()
		if !isSent {
			continue
		}
		if live := cell.LiveState(); live != nil && (cell.Differs(live, v.fields) || v.hasStandIn(cell)) {
			v.useLiveValue(cell, false)
			slots.reopen(slot)
		}
	}
	if allValues {
		slots.readyForFarewell.Add(slot)
	}
	return slot, true
}
