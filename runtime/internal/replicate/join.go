package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// A client's first message holds all that the client sees of the world, and the client counts as connected once it
// has read that message. Each snapshot spends a limited amount of work on first messages, oldest client first.
// A small world fits in one snapshot's work, and its first message is then an ordinary one. A large world does not,
// and its first message is spread: it is written, and starts to go out, over several snapshots.

// joinProgress is how far a client's first message has come.
type joinProgress struct {
	// started says that the candidates field has been filled.
	started bool
	// reviewed says that the server has decided, for every candidate, whether the client sees that entity.
	reviewed bool
	// spread says that the message is written over several snapshots.
	spread bool
	// startedAt is the snapshot at which the candidates were listed. A spread message carries this snapshot's number,
	// even though parts of the message are written later.
	startedAt timeline.Snapshot
	// candidates lists the entities that the client might see, and that the server has yet to decide on.
	candidates []*entity.Entity
	// nextSlot is the first slot that has not been written to a spread message yet.
	nextSlot int
	// postponed lists the entities that must wait for the second message.
	postponed []*entity.Entity
	// postponedIndexes holds the index of each entity in postponed.
	postponedIndexes bitset.Set
	// logs holds the retained logs of the entities in a spread message. Each log is as it was when its entity was
	// written.
	logs logRuns
	// end is where the message ends in the stream. It is zero until the whole message has been written.
	end uint64
}

// isHalfWritten reports whether the first message is being written over several snapshots, and is not finished.
func (j *joinProgress) isHalfWritten() bool { return j.spread && j.end == 0 }

// postpone leaves an entity out of the first message, to be sent in the second.
func (j *joinProgress) postpone(e *entity.Entity) {
	if !j.postponedIndexes.Has(e.Index) {
		j.postponedIndexes.Add(e.Index)
		j.postponed = append(j.postponed, e)
	}
}

// excludes reports whether a half-written first message must leave an entity out. That is so if the entity was spawned
// after the message began, or if the entity has been postponed, or if its parent must be left out.
func (j *joinProgress) excludes(e *entity.Entity) bool {
	if !j.isHalfWritten() {
		return false
	}
	return e.FirstSnapshot > j.startedAt || j.postponedIndexes.Has(e.Index) || e.Parent != nil && j.excludes(e.Parent)
}

// holdsBackRecords reports whether datagrams must carry no records, because the client may not have the first message
// yet. The client has read the first read bytes of the stream.
func (j *joinProgress) holdsBackRecords(read uint64) bool {
	return !j.reviewed || j.spread && (j.end == 0 || read < j.end)
}

// advanceJoin chooses more of the entities for a client's first message, if spareWork is positive. It returns the work
// that it did, in the units of work.go.
func (u *viewUpdater) advanceJoin(c *Client, spareWork int) (work int) {
	join := &c.join
	// Wait while the outbox is full, so that a client which reads slowly also costs the server little in each snapshot.
	ready := spareWork > 0 && c.stream.outbox.Waiting() <= 2*u.limits.bytes
	switch {
	case join.started:
		u.moveViewpoints(c)
		u.reviewRestructured(c)
		u.renewStandIns(c)
	case ready && !c.stream.outbox.Busy():
		u.moveViewpoints(c)
		join.started = true
		join.startedAt = u.world.Clock.Snapshot()
		join.candidates = u.listCandidates(c)
		const candidatesPerWork = 4
		work = len(join.candidates) / candidatesPerWork
	default:
		return 0
	}

	if ready {
		c.slots.reserve(len(join.candidates))
		// The client gets a whole snapshot's work, even if that is more than spareWork. Otherwise a small world would
		// be split over two snapshots whenever another client happened to be joining.
		work += u.reviewCandidates(c, u.limits.work)
	}
	if len(join.candidates) > 0 {
		join.spread = true
	} else {
		u.finishReview(c)
	}
	return work
}

// listCandidates returns every entity that a new client might see, with the root first.
func (u *viewUpdater) listCandidates(c *Client) []*entity.Entity {
	if u.space == nil {
		return u.world.Entities.List()
	}
	var candidates []*entity.Entity
	for index := range u.space.Everywhere.All() {
		candidates = append(candidates, u.space.Entity(index))
	}
	for _, index := range c.viewpoints.Owned {
		candidates = append(candidates, u.space.Entity(index))
	}
	for _, point := range c.viewpoints.Points {
		for _, index := range u.space.Within(point) {
			candidates = append(candidates, u.space.Entity(int(index)))
		}
	}
	c.viewpoints.NoteScan(u.world.Clock.Snapshot())
	return candidates
}

// reviewCandidates decides which of the next candidates the client sees. It stops once it has done maxWork, and returns
// the work that it did.
func (u *viewUpdater) reviewCandidates(c *Client, maxWork int) int {
	// A retained log is already encoded, so its size does not count against maxWork. Its bytes may have to be copied
	// later, so its size does count in the result, which makes other joining clients wait.
	work, logWork := 0, 0
	for len(c.join.candidates) > 0 && work < maxWork {
		e := c.join.candidates[0]
		c.join.candidates = c.join.candidates[1:]
		viewsBefore := len(c.slots.slotOf)
		u.review(c, e, false)
		if len(c.slots.slotOf) <= viewsBefore {
			work += reviewWork
			continue
		}
		work += workToOpen(e)
		for _, log := range e.Logs {
			logWork += log.Size() / bytesPerWork
		}
	}
	return work + logWork
}

// finishReview runs once the server has decided on every candidate for a client's first message.
func (u *viewUpdater) finishReview(c *Client) {
	join := &c.join
	join.reviewed = true
	join.candidates = nil
	if join.spread {
		for _, e := range join.postponed {
			u.review(c, e, false)
		}
		join.postponed = nil
		// The visibility rules were not asked again while the message was being written. Ask them now, before datagrams
		// start to carry the entities' changes.
		u.reviewByRules(c, true)
	}
	if u.space != nil {
		// Make room for a crowd twice the size of the present one, so that moving about does not allocate.
		c.slots.views = slices.Grow(c.slots.views, len(c.slots.views))
		c.slots.tracks = slices.Grow(c.slots.tracks, len(c.slots.tracks))
		c.closed.recent = slices.Grow(c.closed.recent, cap(c.slots.views))
	}
}

// continueFirstMessage adds the entities that this snapshot gave slots to a first message that is being written over
// several snapshots. It ends the message after the last entity.
//
// Each entity in the message is as it was when it was written. Its later changes follow in the second message. So do
// the entities that were spawned meanwhile, and all calls.
func (e *encoder) continueFirstMessage(c *Client) {
	join := &c.join
	outbox := &c.stream.outbox
	if !outbox.Busy() {
		c.stream.begin(e.now, e.world.Roster.Peers)
	}
	w := outbox.Resume()

	e.observeDeltasFor(c)
	for ; join.nextSlot < len(c.slots.views); join.nextSlot++ {
		slot := join.nextSlot
		t := &c.slots.tracks[slot]
		if !t.open || join.excludes(c.slots.views[slot].entity) {
			continue
		}
		e.writeOpen(w, c, slot, c.stream.changes.Snapshot())
		if c.slots.logged.Has(slot) {
			join.logs.addUnsent(c, slot)
		}
		// No record is sent until the client has read the whole message: see holdsBackRecords. So the slot need not be
		// marked as unread or pending, and an entity that does not change costs later snapshots nothing.
		t.unread = false
		c.slots.ordered.Remove(slot)
		c.slots.pending.Remove(slot)
		e.settled = append(e.settled, t.entityIndex)
	}
	e.observeDeltasFor(nil)

	if !join.reviewed {
		outbox.Suspend()
		return
	}
	c.stream.changes.EndSlots(w)
	e.writeFrames(w, c, &join.logs, nil)
	join.logs = logRuns{}
	join.end = outbox.End()
}
