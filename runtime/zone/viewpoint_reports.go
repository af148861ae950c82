package zone

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// maxExactViewpoints is the most viewpoints of one player that are reported to another zone without merging. If the
	// player has more, viewpoints that are close together are reported as one.
	maxExactViewpoints = 16
	// maxPlayerViewpoints is the most viewpoints of one player that are reported to another zone. The viewpoints
	// nearest to that zone are chosen.
	maxPlayerViewpoints = 1024
	// maxMessageViewpoints is the most viewpoints and players that one message lists.
	maxMessageViewpoints = 8192
)

// viewpointReporter tells other zones where players see from, and takes in the reports of other zones.
type viewpointReporter struct {
	config    *Config
	loop      *updateLoop
	zone      *assignment
	core      *hooks.Zone
	messenger *messenger
	players   *playerTable
}

// handleReport takes another zone's report. The viewpoints of each player are next to each other in the message.
func (r *viewpointReporter) handleReport(m *record.Message) {
	for rest := m.Eyes; len(rest) > 0; {
		peer := rest[0].Peer
		var points []hooks.Point
		for len(rest) > 0 && rest[0].Peer == peer {
			points = append(points, hooks.Point{X: rest[0].X, Y: rest[0].Y})
			rest = rest[1:]
		}
		r.setRemote(peer, m.From, points)
	}
	for _, peer := range m.Players {
		r.setRemote(peer, m.From, nil)
	}
}

func (r *viewpointReporter) setRemote(peer world.Peer, zone uint16, points []hooks.Point) {
	if p := r.players.find(peer); p != nil {
		p.view.setRemote(zone, points, r.loop.now)
		r.players.applyRemoteViewpoints(p)
	}
}

// dropStale forgets a player's viewpoints that have not been reported again for longer than a NATS outage can last.
func (r *viewpointReporter) dropStale(p *player) {
	p.view.dropOlderThan(r.zone.leaseTTL(), r.loop.now)
	r.players.applyRemoteViewpoints(p)
}

// viewpointsOf returns the viewpoints of a player that this zone is responsible for reporting.
func (r *viewpointReporter) viewpointsOf(p *player) []hooks.Point {
	sources := r.core.PositionedFocus(p.peer)
	if len(sources) == 0 {
		for _, handle := range p.view.owned {
			if e, alive := hooks.LiveEntity(handle); alive && e.Owner() == p.peer {
				sources = append(sources, e)
			}
		}
	}
	points := p.view.appendInTransit(positionsOf(sources))
	if len(points) == 0 && len(p.view.remote) == 0 && r.core.IsHome(p.peer) {
		// As on a single server, a player who has nothing left goes on seeing from the last viewpoints.
		return p.view.lastReported
	}
	return points
}

// reportMoved runs between the regular reports of all viewpoints. It sends an early report about each player for whom a
// viewpoint has appeared, has gone, or has moved by more than a quarter of the Interest's Margin. So a neighbouring
// zone's copy of a viewpoint is never off by the whole margin, and that zone never hides an entity that is within the
// radius.
func (r *viewpointReporter) reportMoved() {
	interest := &r.config.Game.Interest
	tolerance := cmp.Or(interest.Margin, interest.Radius/10) / 4
	isClose := func(a, b hooks.Point) bool { return hooks.SquaredDistance(a, b) <= tolerance*tolerance }
	reports := viewpointReports{}
	for _, peer := range r.core.Peers() {
		p := r.players.find(peer)
		if p == nil || len(p.neededZones) < 2 || !r.core.Connected(peer) {
			continue
		}
		viewpoints := r.viewpointsOf(p)
		if !slices.EqualFunc(viewpoints, p.view.lastReported, isClose) {
			r.addReports(reports, p, viewpoints)
		}
	}
	r.send(reports)
}

// addReports adds to reports what each other zone needs to know of a player's viewpoints.
func (r *viewpointReporter) addReports(reports viewpointReports, p *player, viewpoints []hooks.Point) {
	now := r.loop.now
	p.view.lastReported = viewpoints
	near := map[uint16][]hooks.Point{}
	for _, zone := range p.neededZones {
		if zone == r.zone.number {
			continue
		}
		near[zone] = r.viewpointsNear(r.zone.layout[zone], viewpoints)
		if len(near[zone]) > 0 {
			p.view.keepReportingTo(zone, now)
		}
	}
	maps.DeleteFunc(p.view.reportUntil, func(_ uint16, until time.Time) bool { return now.After(until) })
	for zone := range p.view.reportUntil {
		reports.add(zone, p.peer, near[zone])
	}
}

// viewpointsNear returns the viewpoints that are close enough to an area to see into it now or soon, the nearest first.
func (r *viewpointReporter) viewpointsNear(area Zone, viewpoints []hooks.Point) []hooks.Point {
	reach := keepReachFactor * r.config.reach()
	near := slices.DeleteFunc(slices.Clone(viewpoints), func(at hooks.Point) bool { return area.distance(at) > reach })
	slices.SortStableFunc(near, func(a, b hooks.Point) int { return cmp.Compare(area.distance(a), area.distance(b)) })
	if len(near) <= maxExactViewpoints {
		return near
	}
	// A game server merges the viewpoints within squares of this size anyway.
	near = firstInEachSquare(near, float64(r.config.Game.Interest.Radius)/4)
	return near[:min(len(near), maxPlayerViewpoints)]
}

// firstInEachSquare keeps only the first point in each square of a grid. It overwrites the given slice.
func firstInEachSquare(points []hooks.Point, side float64) []hooks.Point {
	taken := map[[2]float64]bool{}
	return slices.DeleteFunc(points, func(at hooks.Point) bool {
		square := [2]float64{math.Floor(float64(at.X) / side), math.Floor(float64(at.Y) / side)}
		wasTaken := taken[square]
		taken[square] = true
		return wasTaken
	})
}

func (r *viewpointReporter) send(reports viewpointReports) {
	for _, zone := range slices.Sorted(maps.Keys(reports)) {
		for _, message := range reports[zone] {
			r.messenger.send(zone, message)
		}
	}
}

// viewpointReports has the messages that wait to be sent to each zone.
type viewpointReports map[uint16][]record.Message

// add puts all of a player's viewpoints in one message, because each message replaces the player's earlier viewpoints.
func (reports viewpointReports) add(zone uint16, peer world.Peer, points []hooks.Point) {
	messages := reports[zone]
	last := len(messages) - 1
	if last < 0 || len(messages[last].Eyes)+len(messages[last].Players)+len(points) >= maxMessageViewpoints {
		messages = append(messages, record.Message{Topic: record.Look})
		reports[zone] = messages
		last++
	}
	message := &messages[last]
	if len(points) == 0 {
		message.Players = append(message.Players, peer)
	}
	for _, at := range points {
		message.Eyes = append(message.Eyes, record.Eye{Peer: peer, X: at.X, Y: at.Y})
	}
}
