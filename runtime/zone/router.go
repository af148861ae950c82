package zone

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// suspectAfter is how long a zone's server may be silent before the client asks the lobby for a newer server.
	suspectAfter = time.Second
	// dialTimeout is how long a connection may take to open before the client dials again.
	dialTimeout = 5 * time.Second
	// keepUnneededFor is how long a client stays connected to a zone that it no longer needs.
	keepUnneededFor = 2 * time.Second
	// goodbyeTimeout is how long a client waits for goodbyes from its other zones, once one zone removes the player.
	goodbyeTimeout = 3 * time.Second
)

// router runs in a client, and decides which servers the client is connected to. The router gets a ticket and a first
// zone from the lobby. From then on, each zone tells the router which other zones the player needs.
type router struct {
	connections *hooks.ConnectionSet
	dial        func(address string) transport.Dialer
	reporter    throttledReporter
	// token is what the game gave to Connect. The lobby's Admit receives it.
	token string
	// timeout is how long the player may be without a working connection to their home zone before the client gives up.
	timeout time.Duration
	// now is the time of the current update.
	now time.Time

	// ticket is the player's newest ticket. It is empty until the lobby has admitted the player.
	ticket string
	// ticketExpiry is when ticket expires, in seconds since 1970. It is 0 for the lobby's ticket.
	ticketExpiry int64

	lobbyAddress string
	// lobbyRequest is the connection that carries the current request to the lobby, or nil.
	lobbyRequest *hooks.Connection
	// lobbyRequests spaces out the requests to the lobby.
	lobbyRequests throttle
	// lobbyRefusal is the lobby's last reason not to admit the player yet, or nil.
	lobbyRefusal error

	// routes has one entry for each zone that the client needs, or recently needed.
	routes []*route
	// homeHeardAt is when the player's home zone was last known to answer. It starts as the time of the first update.
	homeHeardAt time.Time
	// hasHadHome is true once the client has heard from a zone that is the player's home.
	hasHadHome bool
	// dismissal is why a zone has removed the player from the game, or nil.
	dismissal error
	// dismissedAt is when the client heard of the dismissal.
	dismissedAt time.Time
}

// update does what is due. An error disconnects the client.
func (r *router) update(now time.Time) error {
	r.now = now
	if r.homeHeardAt.IsZero() {
		r.homeHeardAt = now
	}
	if err := r.readLobbyAnswer(); err != nil {
		return err
	}
	// Directions may add routes while this loop runs.
	for i := 0; i < len(r.routes) && r.dismissal == nil; i++ {
		if err := r.readZone(r.routes[i]); err != nil {
			return err
		}
	}
	if r.dismissal != nil {
		return r.awaitGoodbyes()
	}
	home := r.connections.Home()
	if home != nil && home.Silence() < suspectAfter {
		r.homeHeardAt = now
		r.hasHadHome = true
		r.dropUnneededRoutes()
	} else if now.Sub(r.homeHeardAt) > r.timeout {
		return r.timeoutError()
	}
	for _, zone := range r.routes {
		if zone.shouldDial(now) {
			zone.retireConnection()
			zone.setConnection(r.open(zone.place.Address, r.ticket), r.ticket, now)
		}
		zone.sendControlMessages(r.ticket)
	}
	r.askLobby()
	return nil
}

func (r *router) timeoutError() error {
	if r.lobbyRefusal != nil {
		return r.lobbyRefusal
	}
	reason := fmt.Sprintf("no server has had the player for %v", r.timeout)
	return &protocol.Refusal{Code: protocol.TimedOut, Reason: reason}
}

func (r *router) open(address, token string) *hooks.Connection {
	dialer, err := dialSafely(r.dial, address)
	if err != nil {
		r.reporter.report(r.now, "dialing a server", err)
	}
	return r.connections.Open(dialer, token)
}

// askLobby asks the lobby to admit the player. Once the player has a ticket,
// askLobby instead asks for the current address of a zone that does not answer.
func (r *router) askLobby() {
	if r.lobbyRequest != nil {
		return
	}
	lost := r.nextLostRoute()
	if r.ticket != "" && lost == nil {
		return
	}
	if !r.lobbyRequests.due(r.now, lookUpEvery) {
		return
	}
	request := joinVerb + " " + r.token
	if lost != nil {
		lost.lookedUpAt = r.now
		request = fmt.Sprintf("%s %d %s", findVerb, lost.place.Zone, r.ticket)
	}
	r.lobbyRequest = r.open(r.lobbyAddress, request)
}

// nextLostRoute returns the unresponsive route that has waited longest for a look-up, or nil if every zone answers.
func (r *router) nextLostRoute() *route {
	var lost *route
	for _, zone := range r.routes {
		if zone.isUnresponsive() && (lost == nil || zone.lookedUpAt.Before(lost.lookedUpAt)) {
			lost = zone
		}
	}
	return lost
}

// readLobbyAnswer finishes the current request to the lobby. The lobby answers by refusing the connection.
func (r *router) readLobbyAnswer() error {
	if r.lobbyRequest == nil {
		return nil
	}
	err := r.lobbyRequest.Err()
	// A request to join waits for as long as the client does. A look-up is abandoned sooner.
	if err == nil && (r.ticket == "" || r.lobbyRequest.Silence() < dialTimeout) {
		return nil
	}
	closeConnection(&r.lobbyRequest)
	refusal, refused := errors.AsType[*protocol.Refusal](err)
	switch {
	case refused && refusal.Code == redirected:
		return r.followRedirect(refusal.Reason)
	case r.ticket != "":
		return nil // Play goes on without the lobby.
	case errors.Is(err, NotReady):
		r.lobbyRefusal = err
		return nil
	default:
		return err
	}
}

func (r *router) followRedirect(reason string) error {
	place, ticket, err := parseRedirect(reason)
	if err != nil {
		return err
	}
	r.ticket = cmp.Or(r.ticket, ticket)
	r.lobbyRefusal = nil
	r.learnPlace(place)
	return nil
}

// learnPlace adds a route for a zone, or updates the zone's route if the place describes a newer server.
func (r *router) learnPlace(place record.Place) {
	at := slices.IndexFunc(r.routes, func(zone *route) bool { return zone.place.Zone == place.Zone })
	if at < 0 {
		r.routes = append(r.routes, &route{place: place, neededAt: r.now})
	} else if place.Epoch > r.routes[at].place.Epoch {
		r.routes[at].place = place
	}
}

// readZone takes a zone's newest directions, and checks whether the zone has ended the player's game.
func (r *router) readZone(zone *route) error {
	if zone.current == nil {
		return nil
	}
	if message := zone.current.TakeControl(); message != nil {
		if err := r.followDirections(zone, message); err != nil {
			return err
		}
	}
	err := zone.current.Err()
	switch {
	case err == nil || !r.endsGame(err):
		return nil
	case !zone.greeted || isKnownToOneZoneOnly(err):
		return err
	default:
		r.dismissal = err
		r.dismissedAt = r.now
		return nil
	}
}

// isKnownToOneZoneOnly reports whether a connection ended for a reason that the player's other zones are not told.
// Those zones will not say goodbye, so the client must not wait for them.
func isKnownToOneZoneOnly(err error) bool {
	return errors.Is(err, protocol.Malformed) || errors.Is(err, protocol.TooLarge) || errors.Is(err, protocol.Replaced)
}

func (r *router) followDirections(from *route, message []byte) error {
	directions, err := record.Decode(record.DirectionsCodec, message)
	outOfRange := func(place record.Place) bool { return place.Zone >= maxZones }
	if err != nil || slices.ContainsFunc(directions.Places, outOfRange) {
		return &protocol.Refusal{Code: protocol.Malformed, Reason: "a zone's directions cannot be read"}
	}
	r.lobbyAddress = cmp.Or(directions.Lobby, r.lobbyAddress)
	if directions.Ticket != "" && directions.Until >= r.ticketExpiry {
		r.ticket = directions.Ticket
		r.ticketExpiry = directions.Until
	}
	from.neededZones = nil
	for _, place := range directions.Places {
		r.learnPlace(place)
		from.neededZones = append(from.neededZones, place.Zone)
	}
	return nil
}

// endsGame reports whether the error of a connection ends the player's game, and not only that connection.
func (r *router) endsGame(err error) bool {
	code, _ := errors.AsType[protocol.Code](err)
	switch code {
	case protocol.ConnectionLost, protocol.TimedOut, protocol.TooSlow, protocol.QueueFull,
		protocol.ServerClosed, NotReady:
		return false
	case protocol.Denied, protocol.ServerFull:
		return !r.hasHadHome
	default:
		return true
	}
}

// awaitGoodbyes returns why the player was removed, once every zone has said goodbye or goodbyeTimeout has passed.
// Until then it returns nil. The first goodbye may come from a zone that only heard of a kick, and the client must
// still receive the last messages of the zone that did the kicking.
func (r *router) awaitGoodbyes() error {
	if slices.ContainsFunc(r.routes, (*route).isJoined) && r.now.Sub(r.dismissedAt) < goodbyeTimeout {
		return nil
	}
	return r.dismissal
}

// dropUnneededRoutes disconnects from the zones that have not been needed for a while. It must only be called while the
// player has a home, because a player without a home may find the next home on any of the servers.
func (r *router) dropUnneededRoutes() {
	home := r.connections.Home()
	for _, zone := range r.routes {
		if r.isNeeded(zone, home) {
			zone.neededAt = r.now
		}
	}
	r.routes = slices.DeleteFunc(r.routes, func(zone *route) bool {
		if r.now.Sub(zone.neededAt) <= keepUnneededFor {
			return false
		}
		zone.close()
		return true
	})
}

func (r *router) isNeeded(zone *route, home *hooks.Connection) bool {
	if zone.current != nil && (zone.current == home || zone.current.Busy()) {
		return true
	}
	// A zone is needed if any connected server lists it. A disconnected server's list counts only for that server's own
	// zone, since the player has entities there.
	return slices.ContainsFunc(r.routes, func(source *route) bool {
		return slices.Contains(source.neededZones, zone.place.Zone) && (source == zone || source.isOpen())
	})
}
