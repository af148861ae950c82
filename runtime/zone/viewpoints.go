package zone

import (
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

// A viewpoint is a position that a player sees from. Each zone reports its own viewpoints to the zones near them.
// While an entity is being handed off, the sender keeps and reports the entity's viewpoint until the receiver has
// reported that viewpoint. So every zone has every viewpoint, in whatever order the messages come.

// keepReportingFor is how long a zone keeps sending empty reports after a player's last viewpoint has gone, since a
// report may be lost.
const keepReportingFor = time.Second

// playerView holds the viewpoints of one player, as one zone knows them.
type playerView struct {
	// owned lists the player's entities in this zone that had a position at the last refresh.
	owned []world.Entity
	// remote has, by zone, the viewpoints that each other zone last reported.
	remote map[uint16]remoteViewpoints
	// inTransit lists the viewpoints that this zone has handed off, and that the receivers have not reported yet.
	inTransit []viewpointInTransit
	// lastReported lists the viewpoints from which this zone made its last reports.
	lastReported []hooks.Point
	// reportUntil has, by zone, the time until which that zone gets a report even if the report is empty.
	reportUntil map[uint16]time.Time
}

// remoteViewpoints is another zone's report of where a player sees from.
type remoteViewpoints struct {
	points     []hooks.Point
	receivedAt time.Time
}

// viewpointInTransit is the last position of an entity that this zone has handed off.
type viewpointInTransit struct {
	at hooks.Point
	// to is the receiving zone.
	to uint16
	// serial is the serial of the hand-off.
	serial uint64
	// receiptAt is when the hand-off's receipt came, or zero before that.
	receiptAt time.Time
}

func (v viewpointInTransit) hasReceipt() bool { return !v.receiptAt.IsZero() }

func newPlayerView() playerView {
	return playerView{remote: map[uint16]remoteViewpoints{}, reportUntil: map[uint16]time.Time{}}
}

// setOwned remembers which of the player's entities have a position.
func (v *playerView) setOwned(entities []hooks.ZoneEntity) {
	v.owned = v.owned[:0]
	for _, e := range entities {
		if e.HasPosition() {
			v.owned = append(v.owned, e.Handle())
		}
	}
}

func (v *playerView) addInTransit(at hooks.Point, to uint16, serial uint64) {
	v.inTransit = append(v.inTransit, viewpointInTransit{at: at, to: to, serial: serial})
}

// markReceived notes the receipt of a hand-off. The receiver's next report then replaces the viewpoint in transit.
func (v *playerView) markReceived(serial uint64, now time.Time) {
	for i := range v.inTransit {
		if v.inTransit[i].serial == serial {
			v.inTransit[i].receiptAt = now
		}
	}
}

// setRemote replaces the viewpoints that the player has in another zone.
func (v *playerView) setRemote(zone uint16, points []hooks.Point, now time.Time) {
	if len(points) == 0 {
		delete(v.remote, zone)
	} else {
		v.remote[zone] = remoteViewpoints{points: points, receivedAt: now}
	}
	v.inTransit = slices.DeleteFunc(v.inTransit, func(t viewpointInTransit) bool {
		return t.to == zone && t.hasReceipt()
	})
}

// dropOlderThan forgets the viewpoints that another zone should have reported again within maxAge, and has not.
func (v *playerView) dropOlderThan(maxAge time.Duration, now time.Time) {
	maps.DeleteFunc(v.remote, func(_ uint16, report remoteViewpoints) bool {
		return now.Sub(report.receivedAt) > maxAge
	})
	v.inTransit = slices.DeleteFunc(v.inTransit, func(t viewpointInTransit) bool {
		return t.hasReceipt() && now.Sub(t.receiptAt) > maxAge
	})
}

// keepReportingTo makes sure that a zone gets reports for a while, even if the reports are empty.
func (v *playerView) keepReportingTo(zone uint16, now time.Time) {
	v.reportUntil[zone] = now.Add(keepReportingFor)
}

// remotePoints returns the viewpoints that are in other zones or in transit, or nil if there are none.
func (v *playerView) remotePoints() []hooks.Point {
	var points []hooks.Point
	for _, zone := range slices.Sorted(maps.Keys(v.remote)) {
		points = append(points, v.remote[zone].points...)
	}
	return v.appendInTransit(points)
}

func (v *playerView) appendInTransit(points []hooks.Point) []hooks.Point {
	for _, t := range v.inTransit {
		points = append(points, t.at)
	}
	return points
}

// positionsOf returns the positions of the entities that have a known position.
func positionsOf(entities []hooks.ZoneEntity) []hooks.Point {
	var points []hooks.Point
	for _, e := range entities {
		if at, known := e.Position(); known {
			points = append(points, at)
		}
	}
	return points
}
