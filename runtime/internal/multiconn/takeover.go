package multiconn

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// otherSources implements [replica.OtherSources] for one connection.
type otherSources struct {
	topology *topology
	conn     *clientconn.Conn
}

func (o otherSources) IsOvertaken(id protocol.ID, since timeline.Snapshot) bool {
	dates := &o.topology.openings
	if e := o.topology.session.World.Entities.Find(id); e != nil && dates.living.Get(e) >= since {
		return true
	}
	return max(dates.closed[id], dates.closedEarlier[id]) > since
}

func (o otherSources) Closed(id protocol.ID, openedAt timeline.Snapshot) {
	closed := o.topology.openings.closed
	closed[id] = max(closed[id], openedAt)
}

func (o otherSources) TakeOver(e *entity.Entity) {
	t := o.topology
	for _, c := range t.session.Conns {
		if c.Source != nil {
			c.Source.Yield(e.ID)
		}
	}
	t.session.Replica.Writes.Resend(e)
	t.newcomers.add(e, t.session.Now)
	if e.ID == entity.RootID && t.home != o.conn {
		t.home = o.conn
		t.homeChanged = true
	}
}

func (o otherSources) Opened(e *entity.Entity, at timeline.Snapshot) {
	*o.topology.openings.living.Of(e) = at
	o.topology.calls.resendAbout(e.ID)
}

// openingDates records the snapshot at which a server last sent each entity whole. A late message from another server
// then cannot take the entity back, or bring it back after it has gone.
type openingDates struct {
	// living holds the snapshot at which each of the client's entities was last sent whole.
	living entity.PerEntity[timeline.Snapshot]
	// closed holds the snapshot at which each entity was last sent whole, for the entities that a server has recently
	// stopped sending.
	closed map[protocol.ID]timeline.Snapshot
	// closedEarlier is what closed held until rotatedAt. With the two maps, an entry lasts at least maxHandOffWait.
	closedEarlier map[protocol.ID]timeline.Snapshot
	rotatedAt     time.Time
}

func newOpeningDates() openingDates { return openingDates{closed: map[protocol.ID]timeline.Snapshot{}} }

func (d *openingDates) expire(now time.Time) {
	if now.Sub(d.rotatedAt) > maxHandOffWait {
		d.closedEarlier = d.closed
		d.closed = map[protocol.ID]timeline.Snapshot{}
		d.rotatedAt = now
	}
}
