package replica

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Despawns holds the entities that a server has stopped sending, and that the client has not removed yet. An
// interpolated entity is drawn in the past, so it must stay until the interpolation clock reaches its despawn.
type Despawns struct {
	// Pending lists the entities that are waiting to be removed. Package multiconn may delay the removal of an entity
	// that was handed off to another zone.
	Pending []PendingDespawn

	world *core.World
}

// PendingDespawn is an entity that is waiting to be removed.
type PendingDespawn struct {
	Entity entity.Ref
	// Tick is the tick of the interpolation clock at which to remove the entity.
	Tick protocol.Tick
	// HandedOff says that another server is expected to send the entity, in which case it is not removed at all.
	HandedOff bool
}

// add schedules the removal of an entity that a server stopped sending at a tick. An entity that is not drawn in the
// past is removed at once. A child that leaves with its parent is removed when the parent is.
func (d *Despawns) add(e *entity.Entity, tick protocol.Tick, handedOff bool) {
	if e.ID == entity.RootID {
		return // the root stays while the player moves from one home zone to the next
	}
	if handedOff {
		tick += d.world.Clock.Ticks(predict.HandOffGrace)
		d.Pending = append(d.Pending, PendingDespawn{Entity: e.Ref(), Tick: tick, HandedOff: true})
		return
	}
	d.markLeaving(e, tick)
	if d.isDrawnInPast(topmostLeaving(e)) {
		d.Pending = append(d.Pending, PendingDespawn{Entity: e.Ref(), Tick: tick})
	} else {
		destroyLeaving(e)
	}
}

func (d *Despawns) isDrawnInPast(e *entity.Entity) bool {
	hasSmoothed := slices.ContainsFunc(e.Cells, func(c *entity.Cell) bool { return c.Channel.Smoothed() })
	return hasSmoothed && !e.Ended && !d.world.Prediction.Policy.Predicted(e)
}

// topmostLeaving returns the highest of an entity's ancestors that is leaving with it, or else the entity itself.
func topmostLeaving(e *entity.Entity) *entity.Entity {
	for e.Parent != nil && e.Parent.Leaving {
		e = e.Parent
	}
	return e
}

// destroyLeaving removes an entity, and those of its descendants that are leaving too.
func destroyLeaving(e *entity.Entity) {
	for len(e.Children) > 0 {
		if child := e.Children[len(e.Children)-1]; child.Leaving {
			destroyLeaving(child)
		} else {
			child.Link(nil)
		}
	}
	e.Destroy()
}

// markLeaving sets an entity's Leaving flag and, the first time, tells any meter or recorder that the entity has gone.
func (d *Despawns) markLeaving(e *entity.Entity, tick protocol.Tick) {
	if !e.Leaving && e.ID != entity.RootID {
		d.world.Taps.Closed(e.ID, d.world.Clock.SnapshotOf(tick))
		e.Leaving = true
	}
}

// RemoveDue removes the entities whose despawn the interpolation clock has reached. Set betweenHomes while the player
// is changing home zones, so that no server is sending the root. The player's own handed-off entities are then kept
// until that is over.
func (d *Despawns) RemoveDue(betweenHomes bool) {
	drawnTick := d.world.Prediction.Display.Frame.InterpolationTick
	d.Pending = slices.DeleteFunc(d.Pending, func(p PendingDespawn) bool {
		e := p.Entity.Live()
		if e == nil {
			return true
		}
		isKept := p.HandedOff && betweenHomes && e.Owner == d.world.Roster.Local
		if float64(p.Tick) > drawnTick || isKept {
			return false
		}
		d.markLeaving(e, p.Tick)
		destroyLeaving(e)
		return true
	})
}

// makeWayFor cancels the pending despawn of each entity in opened, which a server is about to send whole. An entity
// that was handed off simply carries on. Any other entity is removed now, so that it comes back as a new entity.
func (d *Despawns) makeWayFor(opened map[protocol.ID]bool) {
	d.Pending = slices.DeleteFunc(d.Pending, func(p PendingDespawn) bool {
		e := p.Entity.Live()
		if e == nil {
			return true
		}
		if !opened[e.ID] {
			return false
		}
		if !p.HandedOff {
			destroyLeaving(e)
		}
		return true
	})
}
