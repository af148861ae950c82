package replicate

import "github.com/netgen-go/netgen/runtime/internal/interest"

// scanner remembers which entities the current scan has dealt with, so that no entity is looked at twice. A scan is one
// search for the entities near one player.
type scanner struct {
	// current is the number of the current scan.
	current uint64
	// lastScan holds the number of the last scan that dealt with each entity, by entity index.
	lastScan []uint64
}

// begin starts a scan of the entities whose indexes are below entityCount.
func (s *scanner) begin(entityCount int) {
	s.current++
	s.lastScan = append(s.lastScan, make([]uint64, entityCount-len(s.lastScan))...)
}

// mark reports whether the current scan has yet to deal with an entity, and notes that it now has.
func (s *scanner) mark(entityIndex int32) (isNew bool) {
	isNew = s.lastScan[entityIndex] != s.current
	s.lastScan[entityIndex] = s.current
	return isNew
}

// scan applies spatial interest to a client. It hides the entities that are now too far away, and sets the level of
// detail of the entities that stay in sight. It then shows the entities that have come near, if the rules allow.
func (u *viewUpdater) scan(c *Client) {
	u.scanner.begin(u.space.Len())
	for slot := range c.slots.tracks {
		t := &c.slots.tracks[slot]
		if !t.open {
			continue
		}
		var nearness interest.Nearness
		nearness, t.detail = u.space.Classify(c.viewpoints, int(t.entityIndex), t.own)
		if nearness == interest.Far && c.ration.take(closeWork) {
			u.closeView(c, slot)
		} else {
			u.scanner.mark(t.entityIndex)
		}
	}
	for _, point := range c.viewpoints.Points {
		for _, index := range u.space.Within(point) {
			if c.ration.exceeded {
				break
			}
			if u.scanner.mark(index) {
				u.review(c, u.space.Entity(int(index)), false)
			}
		}
	}
	c.viewpoints.NoteScan(u.world.Clock.Snapshot())
}

// reviewAllNear decides again on every entity that is near enough for a client to see, because the game's Relevance
// rule may have changed its answer about any entity.
func (u *viewUpdater) reviewAllNear(c *Client) {
	for slot := range c.slots.tracks {
		if t := &c.slots.tracks[slot]; t.open && !u.space.Everywhere.Has(int(t.entityIndex)) {
			u.review(c, c.slots.views[slot].entity, false)
		}
		if e := c.slots.views[slot].entity; e != nil {
			u.reviewHiddenChildren(c, e)
		}
	}
	for index := range u.space.Everywhere.All() {
		u.review(c, u.space.Entity(index), false)
	}
	for _, index := range c.viewpoints.Owned {
		u.review(c, u.space.Entity(index), false)
	}
	u.scan(c)
}
