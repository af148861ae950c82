package client

import (
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// pastSkew is how much faster or slower than real time the past may run while its delay changes.
	pastSkew = 0.1
	// pastJump is the change in arrival times that is taken for a new start and not for jitter.
	pastJump = 500 * time.Millisecond
	// smoothing is the weight of each snapshot in the averages.
	smoothing = 1.0 / 16
)

// past is the clock by which interpolated entities are drawn. Like [clock] it counts in ticks.
type past struct {
	// arrival is the mean of a snapshot's tick less the time that it came, and jitter its mean deviation.
	arrival, jitter float64
	offset, local   float64
	seen            store.Snapshot
	// leaving is the entities that the server has despawned, until the past reaches that.
	leaving []leaver
}

type leaver struct {
	entity store.EntityRef
	at     world.Tick
}

// advancePast moves the past on to the present update.
func (c *Client) advancePast() {
	p, local := &c.past, c.clock.ticks(c.store.Exchange.Now)
	jump, restart := c.clock.ticks(pastJump), false
	if c.newest > p.seen {
		late := float64(c.tickAt(c.newest)) - local - p.arrival
		if restart = p.seen == 0 || math.Abs(late) > jump; restart {
			p.arrival += late
		} else {
			p.arrival, p.jitter = p.arrival+smoothing*late, p.jitter+smoothing*(math.Abs(late)-p.jitter)
		}
		p.seen = c.newest
	}
	// Two snapshots, so that losing one leaves something to move towards.
	delay := 2*float64(c.welcome.Interval) + 2*p.jitter
	if c.config.Delay > 0 {
		delay = c.clock.ticks(c.config.Delay)
	}
	if most := pastSkew * (local - p.local); restart {
		p.offset = p.arrival - delay
	} else {
		p.offset += min(max(p.arrival-delay-p.offset, -most), most)
	}
	p.local = local
	c.store.Frame.Past, c.store.Frame.Time = local+p.offset, c.store.Exchange.Now
	c.stats.Delay = time.Duration((p.arrival - p.offset) / c.clock.rate * float64(time.Second))
	c.destroyLeavers(func(l leaver) bool { return float64(l.at) <= c.store.Frame.Past })
}

// despawn removes an entity when the past reaches a tick, if it is drawn in the past, and else now.
func (c *Client) despawn(e *store.Entity, at world.Tick) {
	if e.Predicted || !slices.ContainsFunc(e.Cells, func(cell *store.Cell) bool { return cell.Channel.Smoothed() }) {
		e.Destroy()
		return
	}
	c.past.leaving = append(c.past.leaving, leaver{e.Ref(), at})
}

func (c *Client) isLeaving(id world.ID) bool {
	return slices.ContainsFunc(c.past.leaving, func(l leaver) bool { return l.entity.ID() == id })
}

func (c *Client) destroyLeavers(due func(leaver) bool) {
	c.past.leaving = slices.DeleteFunc(c.past.leaving, func(l leaver) bool {
		if e := l.entity.Live(); e != nil && due(l) {
			e.Destroy()
		}
		return l.entity.Live() == nil
	})
}
