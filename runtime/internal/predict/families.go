package predict

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A parent and its children must be drawn at the same moment, or a rider would not be on its platform. If a machine
// draws any of them in the present, it cannot move that one to the past without delaying the player's input. So it
// draws the others ahead instead, by continuing their motion up to the present.

// longestAhead is how far past its last received value an entity's motion is continued.
const longestAhead = 750 * time.Millisecond

// isTied reports whether a smoothed cell must be drawn at the same moment as its entity's parent. A relative value is
// in the right place whenever it is drawn.
func isTied(c *entity.Cell) bool { return c.Entity.Parent != nil && !c.Channel.Policy.Relative }

// carrierOf returns the entity that stands for all those which must be drawn at the same moment as a smoothed cell. It
// returns nil if there are no others. An ancestor with no smoothed channel only groups its children, and ties them to
// nothing.
func carrierOf(c *entity.Cell) (carrier *entity.Entity) {
	e := c.Entity
	if len(e.Children) > 0 {
		carrier = e
	}
	for climbs := isTied(c); climbs && e.Parent != nil; {
		e = e.Parent
		isMoving, isAnyTied := false, false
		for above := range e.Smoothed {
			isMoving = true
			isAnyTied = isAnyTied || isTied(above)
		}
		if isMoving {
			carrier = e
			climbs = isAnyTied
		}
	}
	return carrier
}

// presentFamilies records the families of which a machine draws some value in the present.
type presentFamilies struct {
	// round counts the calls of reset.
	round uint64
	// foundIn holds, for each carrier, the last round in which its family had such a value.
	foundIn entity.PerEntity[uint64]
}

// reset forgets every family.
func (f *presentFamilies) reset() { f.round++ }

// add records the family of a smoothed cell that the machine draws in the present.
func (f *presentFamilies) add(c *entity.Cell) {
	if carrier := carrierOf(c); carrier != nil {
		*f.foundIn.Of(carrier) = f.round
	}
}

// includes reports whether a smoothed cell is in one of the families that have been added.
func (f *presentFamilies) includes(c *entity.Cell) bool {
	carrier := carrierOf(c)
	return carrier != nil && f.foundIn.Get(carrier) == f.round
}

// UpdateFamilies decides which cells to draw ahead, and eases each change. Call it before each frame is drawn.
func (d *Display) UpdateFamilies() {
	if !d.store.HasFamilies() && !d.isAnyAhead {
		return
	}
	d.families.reset()
	for c := range d.smoothedCells {
		if d.timeline(c) == present {
			d.families.add(c)
		}
	}
	d.isAnyAhead = false
	for c := range d.smoothedCells {
		isAhead := d.families.includes(c) && d.timeline(c) == past
		d.isAnyAhead = d.isAnyAhead || isAhead
		if m := d.cells.Of(c); m.isAhead != isAhead {
			d.BeginCorrection(c)
			m.isAhead = isAhead
			d.EndCorrection(c)
		}
	}
}

// extrapolate finds the point at which to draw a cell that is ahead.
func (d *Display) extrapolate(c *entity.Cell, m *motion) (point between, found bool) {
	if len(m.samples) == 0 {
		return between{}, false
	}
	newest := m.samples[len(m.samples)-1]
	from, to := d.lastMove(m.samples)
	point = between{from: from.lanes, to: to.lanes, anchor: newest.lanes}
	if from.tick == to.tick || !c.Channel.Extrapolated() {
		return point, true
	}
	presentTick := float64(d.Frame.Tick) - 1 + d.Frame.Alpha
	ticksAhead := min(presentTick-float64(newest.tick), float64(d.clock.Ticks(longestAhead)))
	point.fraction = max(ticksAhead/float64(to.tick-from.tick), -1)
	if newest.opensEpoch {
		// If nothing follows such a sample, the entity has stopped there. So the motion dies away once news is overdue.
		overdue := (d.Frame.InterpolationTick - float64(newest.tick)) / float64(d.clock.Ticks(extrapolateFor))
		point.fraction *= 1 - min(max(overdue, 0), 1)
	}
	return point, true
}

// lastMove returns the two samples that give a cell's velocity. They are the same sample if the cell has none.
func (d *Display) lastMove(samples []sample) (from, to sample) {
	n := len(samples)
	newest := samples[n-1]
	if n > 1 && samples[n-2].tick == newest.tick {
		// The last two samples are the ends of a teleport. A predicted rider keeps its speed through a teleport, so
		// its platform must too. Use the two samples before the teleport, unless they are old.
		n -= 2
		if n < 2 || newest.tick-samples[n-1].tick > d.clock.SnapshotTicks+d.clock.Ticks(extrapolateFor) {
			return newest, newest
		}
	}
	return samples[max(n-2, 0)], samples[n-1]
}

// ShowAncestors makes a client draw an entity's ancestors at once, if they are so new that it does not draw them yet.
// Call it when the entity has changed its parent. The entity would otherwise vanish until they appear.
func (d *Display) ShowAncestors(e *entity.Entity) {
	for e = e.Parent; e != nil; e = e.Parent {
		for c := range e.Smoothed {
			m := d.cells.Of(c)
			if len(m.samples) > 0 && d.timeline(c) == past && d.isStillToAppear(c, m) {
				m.samples = slices.Insert(m.samples, 0, sample{lanes: slices.Clone(m.samples[0].lanes), assumed: true})
			}
		}
	}
}

// FollowsParentInPast reports whether a cell is interpolated, and must be drawn at the same moment as its parent.
func (d *Display) FollowsParentInPast(c *entity.Cell) bool {
	return c.Channel.Smoothed() && !c.Channel.Policy.Relative && d.timeline(c) == past && !d.cells.Of(c).isAhead
}

// isWaitingForAncestor reports whether an entity must not be drawn, because one of its ancestors is not drawn yet.
func (d *Display) isWaitingForAncestor(e *entity.Entity) bool {
	for ; e.Parent != nil && e.Owner != d.roster.Local; e = e.Parent {
		for c := range e.Parent.Smoothed {
			if d.timeline(c) == past && d.isStillToAppear(c, d.cells.Of(c)) {
				return true
			}
		}
	}
	return false
}

// StartAfresh makes a client draw a cell at the State that it has just received, with no delay. Call it when the entity
// has changed its parent. The game learns of the new parent at once, and the earlier values may be in the old parent's
// coordinates. Call it also for the descendants' cells that must keep up with the entity.
func (d *Display) StartAfresh(c *entity.Cell, fields wire.View) {
	if !c.Channel.Smoothed() {
		return
	}
	m := d.cells.Of(c)
	m.samples = m.samples[:0]
	d.appendSample(c, m, sample{lanes: c.State.Lanes, assumed: true})
	if c.Channel.Reconciled() && d.policy.Predicted(c.Entity) {
		c.Load(fields)
		m.saved.reset(c.Channel.Type)
	}
}
