package zone

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// refreshEvery is how often a zone works out which zones each player needs.
	// It is also the longest time between two reports of a viewpoint.
	refreshEvery = 200 * time.Millisecond
	// keepReachFactor multiplies the distance within which a player needs a zone, once the player already needs that
	// zone. A player at the edge of that distance then does not connect and disconnect again and again.
	keepReachFactor = 1.25
)

// director sends each player a control message, called directions, with the addresses of the zones that the player
// needs, and a renewed ticket. The [router] in the player's client follows the directions.
type director struct {
	config *Config
	loop   *updateLoop
	zone   *assignment
	core   *hooks.Zone
	lobby  *lobbyConnection
	sender *handOffSender
	// refreshes spaces out the calls of region.refreshPlayers. Resetting it makes the next call due at once.
	refreshes *throttle
	// neighbours has an entry for every other zone that a player of this zone has needed to connect to.
	neighbours map[uint16]*neighbour
}

// neighbour is what this zone knows of another zone's server.
type neighbour struct {
	// place is the newest ready server that has been read from the other zone's lease.
	place   record.Place
	lookUps throttle
}

// updateNeededZones works out which zones a player needs, given the player's entities and viewpoints in this zone.
func (d *director) updateNeededZones(p *player, owned []hooks.ZoneEntity, viewpoints []hooks.Point) {
	points := append(positionsOf(owned), viewpoints...)
	var needed []uint16
	for i, area := range d.zone.layout {
		number := uint16(i)
		reach := d.config.reach()
		if slices.Contains(p.neededZones, number) {
			reach *= keepReachFactor
		}
		if slices.ContainsFunc(points, func(at hooks.Point) bool { return area.distance(at) <= reach }) {
			needed = append(needed, number)
		}
	}
	// A player needs a connection to both the sending and the receiving zone of a hand-off, until the receiver has
	// confirmed that the player is connected.
	destinations := d.sender.destinationsFor(p.peer)
	needed = append(needed, destinations...)
	if len(destinations) > 0 || len(owned) > 0 || d.core.IsHome(p.peer) {
		needed = append(needed, d.zone.number)
	}
	slices.Sort(needed)
	p.neededZones = slices.Compact(needed)
}

// send sends a connected player directions, unless they are the same as the last directions.
func (d *director) send(p *player) {
	if p.joinUnstored {
		// The player must keep the lobby's ticket for now, to be able to join again if this server crashes.
		return
	}
	ticketIsOld := p.ticketExpiry.Sub(d.loop.now) < 2*ticketLife/3
	if d.core.IsHome(p.peer) && (p.hasLobbyTicket || ticketIsOld) {
		d.renewTicket(p)
	}
	directions := record.Directions{Lobby: d.lobby.address, Ticket: p.renewedTicket, Until: p.renewedTicketExpiry}
	for _, zone := range p.neededZones {
		directions.Places = append(directions.Places, d.placeOf(zone))
	}
	encoded := encode(record.DirectionsCodec, directions)
	if !slices.Equal(encoded, p.lastDirections) {
		p.lastDirections = encoded
		d.core.SendControlMessage(p.peer, encoded)
	}
}

func (d *director) renewTicket(p *player) {
	t := ticket{
		Header: sign.Header("", d.loop.now, ticketLife),
		Player: p.peer,
		Name:   []byte(d.core.Name(p.peer)),
	}
	signed, err := d.zone.key.Sign(t)
	if err != nil {
		d.loop.report("renewing a ticket", err)
		return
	}
	p.renewedTicket = signed
	p.renewedTicketExpiry = int64(t.Expires)
	p.ticketExpiry = t.Expires.Time()
	p.hasLobbyTicket = false
}

// placeOf returns the last known server of a zone, and reads the zone's lease again if that is due.
// A lease is only read while a player needs the zone, so that the traffic does not grow with the size of the world.
func (d *director) placeOf(zone uint16) record.Place {
	if zone == d.zone.number {
		return record.Place{Zone: zone, Epoch: d.zone.epoch, Address: d.zone.address}
	}
	other := d.neighbours[zone]
	if other == nil {
		other = &neighbour{place: record.Place{Zone: zone}}
		d.neighbours[zone] = other
	}
	if other.lookUps.due(d.loop.now, lookUpEvery) {
		d.lookUp(other)
	}
	return other.place
}

func (d *director) lookUp(other *neighbour) {
	zone := other.place.Zone
	d.loop.broker.Get(leaseKey(zone), func(stored broker.Entry, err error) {
		if err != nil {
			return
		}
		lease, err := record.Decode(record.LeaseCodec, stored.Value)
		if err == nil && lease.Ready && lease.Epoch > other.place.Epoch {
			other.place = placeOfLease(zone, lease)
			d.refreshes.reset()
		}
	})
}

// placeOfLease returns where the holder of a zone's lease is. The epoch is 0 if that server does not accept players.
func placeOfLease(zone uint16, lease record.Lease) record.Place {
	if !lease.Ready || lease.Released {
		return record.Place{Zone: zone}
	}
	return record.Place{Zone: zone, Epoch: lease.Epoch, Address: lease.Address}
}
