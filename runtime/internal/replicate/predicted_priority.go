package replicate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// This file chooses the entities that a client predicts, when the changes of them all do not fit in a snapshot.

// ErrTooManyPredicted marks the report of a client whose predicted state lacks room. Package server exports it.
var ErrTooManyPredicted = errors.New("too many entities are predicted")

const (
	// maxPredictedBytes is the most bytes that a snapshot plans to spend on a predicted state. It leaves half of the
	// snapshot's datagrams for records.
	maxPredictedBytes = message.MaxPredictedChanges / 2
	// removalBits is the size that is assumed for the removal of a slot.
	removalBits = 16
	// restAfter is how many snapshots an entity must go unchanged to count as resting.
	restAfter = 10
	// incumbentShare multiplies the distance of an entity that is predicted already, so that two entities at about the
	// same distance do not keep changing places.
	incumbentShare = 0.75
	// relayedWeight multiplies the priority of an entity that has a relayed command.
	relayedWeight = 4
	// maxMisfits is how many entities may fail to fit before the rest are no longer encoded to see whether they would.
	maxMisfits = 16
	// shortageReportedAfter is how long a lack of room must last before OnError is told.
	shortageReportedAfter = 2 * time.Second
)

// nextLimit returns the limit on the state's bytes for a snapshot that has room for maxBytes.
func (p *predictedState) nextLimit(maxBytes int) int {
	maxBytes = min(maxBytes, maxPredictedBytes)
	if p.limit == 0 {
		p.limit = maxBytes
	}
	const regrowthSnapshots = 64
	p.limit = max(min(p.limit+p.limit/regrowthSnapshots+2, maxBytes), 1)
	return p.limit
}

// rank orders the entities that compete for room. The lowest rank comes first.
type rank struct {
	class class
	// remoteness is the entity's distance from the player, divided by the weight of its priority.
	remoteness float64
}

type class uint8

const (
	// steeredEntity is an entity that takes the player's commands.
	steeredEntity class = iota
	// ownEntity is any other entity that the player owns.
	ownEntity
	movingEntity
	// restingEntity comes last, because it needs room only until the client has it.
	restingEntity
)

// room is what is left of the limits on one predicted state.
type room struct {
	bits     int
	entities int
	lanes    int
}

// take makes room for an entity, and reports whether it could do so and still leave spareBits.
func (r *room) take(bits, lanes, spareBits int) bool {
	if r.entities == 0 || lanes > r.lanes || bits > 0 && bits+spareBits > r.bits {
		return false
	}
	*r = room{bits: r.bits - bits, entities: r.entities - 1, lanes: r.lanes - lanes}
	return true
}

// choosePredicted sets goesIn for the entries that fit in maxBytes, and returns the number of the others.
func (e *encoder) choosePredicted(c *Client, maxBytes int) (leftOut int) {
	all := room{bits: 8 * maxBytes, entities: limits.MaxPredicted, lanes: limits.MaxPredictedLanes}
	for _, m := range c.predicted.members {
		if m.leftAt != 0 {
			all.bits -= removalBits
		}
	}
	// A moving entity joins only if an eighth of the room stays free, or it would be dropped again as soon as the
	// changes grew a little.
	margin := maxBytes // in bits, so this is an eighth of maxBytes
	if c.predicted.shortage.leftOut == 0 && e.chooseAll(c, all, margin) {
		return 0
	}

	misfits := 0
	// swing is how many more bits the chosen entities would need if each went back to its peakBits.
	swing := 0
	for _, entry := range e.rankEntries(c) {
		spare := 0
		switch {
		case entry.rank.class <= ownEntity:
			// However small the budget, the player's own entities may fill one datagram.
			spare = min(8*(maxBytes-message.MaxPredictedBytes), 0)
		case entry.rank.class == movingEntity && !entry.wasIn:
			spare = margin + swing
		}
		isWorthTrying := entry.wasIn || misfits < maxMisfits
		entry.goesIn = isWorthTrying && all.take(e.bitsOf(c, entry), c.predictedLanes(entry), spare)
		if !entry.goesIn {
			misfits++
		} else if entry.rank.class != restingEntity {
			swing += int(max(entry.peakBits-entry.body.bits, 0))
		}
	}
	return misfits
}

// chooseAll chooses every entry if they all fit with spareBits left over, and reports whether they do.
func (e *encoder) chooseAll(c *Client, left room, spareBits int) bool {
	for i := range e.predicted.entries {
		entry := &e.predicted.entries[i]
		entry.goesIn = left.take(e.bitsOf(c, entry), c.predictedLanes(entry), spareBits)
		if !entry.goesIn {
			return false
		}
	}
	return true
}

func (c *Client) predictedLanes(entry *predictedEntry) (lanes int) {
	for cell := range c.slots.views[entry.slot].predictedCells {
		lanes += cell.Channel.PredictedShape().Lanes
	}
	return lanes
}

func (e *encoder) rankEntries(c *Client) []*predictedEntry {
	p := &e.predicted
	p.ranked = p.ranked[:0]
	for i := range p.entries {
		entry := &p.entries[i]
		entry.rank = e.rankOf(c, entry)
		p.ranked = append(p.ranked, entry)
	}
	slices.SortFunc(p.ranked, func(a, b *predictedEntry) int {
		return cmp.Or(
			cmp.Compare(a.rank.class, b.rank.class),
			cmp.Compare(a.rank.remoteness, b.rank.remoteness),
			cmp.Compare(a.slot, b.slot),
		)
	})
	return p.ranked
}

func (e *encoder) rankOf(c *Client, entry *predictedEntry) rank {
	v := &c.slots.views[entry.slot]
	r := rank{class: restingEntity, remoteness: 1}
	priority, factor := uint32(0), uint32(1)
	for cell := range v.predictedCells {
		if changedAt := e.exact.cells.Lookup(cell).publicChangedAt; changedAt != 0 && e.now-changedAt < restAfter {
			r.class = movingEntity
		}
		if cell.Channel.Relayed {
			factor = relayedWeight
		} else {
			priority = max(priority, weightOfPriority(cell.Channel.Policy.Priority))
		}
	}
	if v.fields.Owner() {
		r.class = ownEntity
		for cell := range v.cells {
			if cell.Channel.Command != nil {
				r.class = steeredEntity
			}
		}
	}
	if space := e.world.Visibility.Space; space != nil {
		// Adding a little lets priority decide between entities that are both very near, or that have no position.
		r.remoteness = float64(min(space.Distance(c.viewpoints, v.entity.Index), space.Radius) + space.Radius/1e6)
	}
	r.remoteness /= float64(priority * factor)
	if entry.wasIn {
		r.remoteness *= incumbentShare
	}
	return r
}

// shortage follows how many entities a client's predicted state has no room for.
type shortage struct {
	// leftOut is the number of such entities in the latest state.
	leftOut int
	// fewest is the lowest that leftOut has been since it was last zero.
	fewest int
	// fewestAt is the snapshot in which leftOut first was that low. After a join, entities enter the state a few at a
	// time. That is no shortage, as long as leftOut keeps falling.
	fewestAt timeline.Snapshot
}

func (s *shortage) note(leftOut int, now timeline.Snapshot) {
	if s.leftOut == 0 || leftOut < s.fewest {
		s.fewest = leftOut
		s.fewestAt = now
	}
	s.leftOut = leftOut
}

// reportShortage tells OnError if the client's predicted state has lacked room for a while.
func (c *Client) reportShortage(w *core.World) {
	s := &c.predicted.shortage
	if c.predicted.baseline(w.Clock.Snapshot()) == 0 {
		s.fewestAt = w.Clock.Snapshot() // in an outage every entity is sent whole, and a larger budget would not help
	}
	lasted := w.Clock.TickOf(w.Clock.Snapshot() - s.fewestAt)
	if s.leftOut == 0 || lasted < w.Clock.Ticks(shortageReportedAfter) || !w.Faults.Due("PredictForAll", "") {
		return
	}
	w.Faults.Defer(fmt.Errorf("%w: peer %d interpolates %d of its %d, because their changes take more than %d bytes "+
		"a snapshot or there are more than %d; raise Budget, or predict fewer",
		ErrTooManyPredicted, c.player, s.leftOut, len(c.predicted.wanted), c.predicted.limit, limits.MaxPredicted))
}
