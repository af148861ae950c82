package replicate

import (
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// viewUpdater gives entities slots and takes the slots away, to match what package interest says that each player may
// see. It calls the game's visibility rules, so it runs only on the server's own goroutine, and only while changes to
// the world are forbidden: see [core.Access.Seal].
type viewUpdater struct {
	world *core.World
	// space is nil unless the server has spatial interest.
	space   *interest.Space
	viewers *viewerIndex
	limits  snapshotLimits
	scanner scanner
	// unswept says that live values may have changed since the last snapshot's [entity.Store.Sweep]. It is set only
	// during [Replicator.Farewell], which runs between two snapshots.
	unswept bool
}

// update decides which entities a client sees in this snapshot. A client that is still joining uses advanceJoin
// instead.
func (u *viewUpdater) update(c *Client) {
	u.moveViewpoints(c)
	u.reviewRestructured(c)
	u.reviewByRules(c, false)
	u.renewStandIns(c)
}

// moveViewpoints moves the places that a player sees from, if the server has spatial interest.
func (u *viewUpdater) moveViewpoints(c *Client) {
	if u.space == nil {
		return
	}
	var remotePoints []entity.Point
	if zone := u.world.Zone; zone != nil {
		remotePoints = zone.RemoteViewpoints[c.player]
		u.reviewZoneRoot(c)
		u.adoptFollowed(c)
	}
	u.space.MoveViewpoints(c.viewpoints, u.world.Visibility.Focus[c.player], remotePoints)
	c.closed.expire(u.world.Clock.Tick, u.world.Prediction.Rewinder.MaxTicks)
}

func (u *viewUpdater) reviewRestructured(c *Client) {
	for _, e := range u.world.Entities.Journal.Restructured {
		u.review(c, e, true)
	}
}

// reviewByRules decides again on the entities that have not changed, but that may have entered or left a client's sight
// because of the game's rules or because the player has moved. The search for nearby entities normally runs only every
// few snapshots. Set scanNow to run it in this snapshot.
func (u *viewUpdater) reviewByRules(c *Client, scanNow bool) {
	scanNow = scanNow || c.ration.exceeded
	// The slots that are still waiting for the stream use up part of the ration, so that entities are not added faster
	// than they are sent.
	waiting := openWork * c.slots.ordered.Len()
	c.ration = ration{active: true, left: max(u.limits.work-waiting, minRation)}
	defer func() { c.ration.active = false }()

	hasRelevance := u.world.Visibility.Relevance != nil
	switch {
	case hasRelevance && u.space == nil:
		for e := range u.world.Entities.All {
			u.review(c, e, false)
		}
	case hasRelevance:
		u.reviewAllNear(c)
	default:
		for slot := range c.slots.filtered.All() {
			// The slot is empty if its entity has just left the client's sight with its parent.
			if e := c.slots.views[slot].entity; e != nil {
				u.review(c, e, false)
			}
		}
		if u.space != nil && (scanNow || u.space.NeedsScan(c.player, c.viewpoints, u.world.Clock.Snapshot())) {
			u.scan(c)
		}
	}
}

// review decides whether a client sees an entity, and which of its cells. It then gives the entity a slot, takes the
// slot away, or has the entity sent whole again, as needed. Set restructured if the entity must be sent whole even when
// the client's right to see it has not changed.
func (u *viewUpdater) review(c *Client, e *entity.Entity, restructured bool) {
	u.reviewAlone(c, e, e.Parent == nil || u.seesParent(c, e), restructured)
}

// reviewAlone is the part of review that follows the decision on the entity's parent. Set parentAllows unless the
// entity has a parent that the client does not see.
func (u *viewUpdater) reviewAlone(c *Client, e *entity.Entity, parentAllows, restructured bool) {
	visibility := u.world.Visibility
	slot, seen := c.slots.find(e)
	nearness, detail := u.space.Classify(c.viewpoints, e.Index, e.Owner == c.player)
	if u.unswept {
		u.viewers.noteRestructured(e)
		nearness = visibility.Nearness(c.player, e) // the space knows only where entities were at the last sweep
	}
	inRange := nearness == interest.Near || nearness == interest.InMargin && seen
	if e.Parent != nil {
		inRange = parentAllows || e.Owner == c.player
	}
	if e.Dead || !inRange || !visibility.Relevant(c.player, e) {
		if seen {
			u.closeView(c, slot)
		}
		return
	}

	if !seen {
		if !u.mayOpenNow(c, e) {
			return
		}
		slot = u.openView(c, e)
	}
	c.slots.tracks[slot].detail = detail
	shownCells := visibility.ShownCells(c.player, e) & c.knownCells(e)
	if !seen || restructured || shownCells != c.slots.views[slot].shownCells {
		u.renewView(c, slot, shownCells)
	}
	if !seen && len(e.Children) > 0 {
		u.reviewChildren(c, e)
	}
}

// mayOpenNow reports whether an entity that a client may see can be given a slot in this snapshot. It drops a client
// that would see too many entities.
func (u *viewUpdater) mayOpenNow(c *Client, e *entity.Entity) bool {
	if !c.join.reviewed && c.join.excludes(e) {
		c.join.postpone(e)
		return false
	}
	if !c.ration.take(workToOpen(e)) {
		return false
	}
	if c.slots.inUse() >= limits.MaxVisible {
		c.conn.DropOverLimit("it would see more than %d entities", limits.MaxVisible)
		return false
	}
	return true
}

// openView gives an entity a slot, and returns the slot. The view is not usable until renewView has run.
func (u *viewUpdater) openView(c *Client, e *entity.Entity) int {
	// A message must name its slots in rising order, so one that is half written cannot go back to a lower slot.
	slot := c.slots.add(e, !c.join.isHalfWritten())
	v := &c.slots.views[slot]
	v.link = u.viewers.add(int32(e.Index), c, slot)
	if old := c.closed.writable[e.ID]; old != nil {
		v.extras().lastWrites = old.lastWrites
	}
	if len(e.Logs) > 0 {
		v.logCursors() // allocate them here, and not on an encoder's goroutine
		c.slots.logged.Add(slot)
	}
	return slot
}

// renewView sets which cells and fields of a slot's entity the client sees, and has the entity sent whole.
func (u *viewUpdater) renewView(c *Client, slot int, shownCells uint64) {
	v := &c.slots.views[slot]
	e := v.entity
	fields := e.FieldsFor(c.player)
	gained := gain{isNew: v.fields == 0, fieldsChanged: v.fields != fields, filtersBefore: v.shownFilters}

	v.shownCells = shownCells
	v.fields = fields
	v.parent = c.parentFor(e)
	v.renewed = true
	v.shownFilters = 0
	for cell := range v.cells {
		v.shownFilters |= u.world.Visibility.FilterBit(cell.Table)
	}
	own := e.Owner == c.player
	c.slots.tracks[slot].own = own
	u.chooseStandIns(c, slot, gained)
	c.slots.reopen(slot)

	hasFiltered := slices.ContainsFunc(e.Cells, func(cell *entity.Cell) bool { return cell.Channel.Policy.Filtered })
	setMember(&c.slots.filtered, slot, hasFiltered)
	setMember(&c.slots.predictable, slot, (own || e.PredictForAll) && e.HasReconciled())
}

func (u *viewUpdater) closeView(c *Client, slot int) {
	v := &c.slots.views[slot]
	t := &c.slots.tracks[slot]
	e := v.entity
	handedOff := u.world.Zone.HandedOff(e)
	u.viewers.remove(t.entityIndex, v.link)
	if u.space != nil {
		c.closed.recent = append(c.closed.recent, closedView{entityIndex: t.entityIndex, at: u.world.Clock.Tick})
	}
	if t.told {
		if c.join.isHalfWritten() {
			c.join.postpone(e) // one message cannot open an entity twice
		}
		if handedOff {
			c.closed.handedOff = append(c.closed.handedOff, e.ID)
		}
		if slices.ContainsFunc(e.Cells, func(cell *entity.Cell) bool { return cell.WritableBy(c.player) }) {
			c.closed.keepWritable(e.ID, v.extras())
		}
	}
	c.slots.remove(slot, handedOff)
	if len(e.Children) > 0 {
		u.reviewChildren(c, e)
	}
}

// dropHiddenCalls removes the newly queued calls about entities that a client does not see.
// It drops the client if its queue of calls has overflowed.
func (u *viewUpdater) dropHiddenCalls(c *Client) {
	sees := func(id protocol.ID) bool {
		e := u.world.Entities.Find(id)
		if e == nil {
			return c.closed.wasHandedOff(id)
		}
		if !c.join.reviewed {
			return u.world.Visibility.MayGain(c.player, e) // the client is still being given its slots
		}
		if !c.Sees(e) && (u.space != nil || c.ration.exceeded) {
			u.review(c, e, false) // the entity may have come near since the last scan, or be waiting for the ration
		}
		return c.Sees(e) || c.closed.wasHandedOff(id)
	}
	link := c.conn.Link
	link.Reliable.DropHidden(sees)
	link.Unreliable.DropHidden(sees)
	if link.Reliable.Len() == 0 {
		c.closed.forgetHandOffs()
	}
	if link.Overflowed {
		reason := fmt.Sprintf("over %d bytes of RPCs were waiting for it", limits.MaxQueue)
		c.conn.Drop(&protocol.Refusal{Code: protocol.TooSlow, Reason: reason})
	}
}
