package recording

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// reorderBuffer holds events until their snapshot is written. A client receives the parts of a snapshot out of order,
// but a file has one chunk for each snapshot, in ascending order.
type reorderBuffer struct {
	// bySnapshot holds the waiting events. A snapshot that arrived with no events has an empty entry.
	bySnapshot map[timeline.Snapshot][]event
	// byEntity has an entry for each entity that has events in bySnapshot.
	byEntity map[protocol.ID]entityOrder
}

// entityOrder records which snapshots one entity's waiting events are assigned to.
type entityOrder struct {
	// latest is the highest snapshot of any of the entity's events.
	latest timeline.Snapshot
	// lastOpenOrClose is the snapshot of the entity's most recent open or close event.
	lastOpenOrClose timeline.Snapshot
}

func newReorderBuffer() reorderBuffer {
	return reorderBuffer{bySnapshot: map[timeline.Snapshot][]event{}, byEntity: map[protocol.ID]entityOrder{}}
}

// add appends events to a snapshot. With no events, it ensures that the snapshot is still written.
func (b *reorderBuffer) add(at timeline.Snapshot, events ...event) {
	b.bySnapshot[at] = append(b.bySnapshot[at], events...)
}

// addFirst puts events before those that a snapshot already has.
func (b *reorderBuffer) addFirst(at timeline.Snapshot, events ...event) {
	b.bySnapshot[at] = slices.Concat(events, b.bySnapshot[at])
}

// addEntityEvent adds an event about an entity. It assigns the event to a later snapshot if necessary, so that no
// event moves across an open or a close of the same entity. Ordering by snapshot alone would allow that when the
// messages of two zone servers cross.
func (b *reorderBuffer) addEntityEvent(at timeline.Snapshot, e event) {
	order := b.byEntity[e.id]
	at = max(at, order.lastOpenOrClose)
	if e.op == opOpen || e.op == opClose {
		at = max(at, order.latest)
		order.lastOpenOrClose = at
	}
	order.latest = max(order.latest, at)
	b.byEntity[e.id] = order
	b.add(at, e)
}

// dropAfter discards the events of every snapshot that is later than the given snapshot.
func (b *reorderBuffer) dropAfter(last timeline.Snapshot) {
	maps.DeleteFunc(b.bySnapshot, func(at timeline.Snapshot, _ []event) bool { return at > last })
}

// takeOldest removes the oldest snapshot and returns the events for its tick chunk. It reports false if the buffer is
// empty or the oldest snapshot is later than the given snapshot.
func (b *reorderBuffer) takeOldest(until timeline.Snapshot) (at timeline.Snapshot, events []event, ok bool) {
	if len(b.bySnapshot) == 0 {
		return 0, nil, false
	}
	at = slices.Min(slices.Collect(maps.Keys(b.bySnapshot)))
	if at > until {
		return 0, nil, false
	}

	events = b.bySnapshot[at]
	delete(b.bySnapshot, at)
	if n := playableTogether(events); n < len(events) {
		b.addFirst(at+1, events[n:]...)
		events = events[:n]
	}

	for _, e := range events {
		if b.byEntity[e.id].latest <= at {
			delete(b.byEntity, e.id)
		}
	}
	return at, events, true
}

// playableTogether returns how many of the leading events can share one tick chunk. It stops before an event that
// removes an entity, if an earlier event added that entity or was an RPC about it. Late messages can put such events in
// one snapshot. A playback applies a snapshot all at once, so the game would never see that entity or that RPC.
func playableTogether(events []event) int {
	mustSurvive := map[protocol.ID]bool{}
	for i, e := range events {
		switch {
		case e.op == opOpen || e.op == opRPC:
			mustSurvive[e.id] = true
		case e.op == opClose && mustSurvive[e.id]:
			return i
		}
	}
	return len(events)
}
