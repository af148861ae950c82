package zone

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// redialAfter is how long a server may be silent before the client dials it again. By then the server has most likely
// dropped the connection, even if the client's own timeout is longer.
const redialAfter = 30 * time.Second

// route holds what a client needs to reach one zone: the address of the zone's newest server, and the connection to
// that server.
type route struct {
	// place is the address and epoch of the zone's newest server, as far as the client knows.
	place record.Place
	// current is the latest connection to the zone, or nil.
	current *hooks.Connection
	// currentEpoch is the epoch of the server at the other end of the current connection.
	currentEpoch uint64
	// previous is the connection that the current connection replaces, or nil. Its entities stay in view until the
	// current connection has received the world.
	previous *hooks.Connection
	// dials spaces out the attempts to connect to one server.
	dials throttle
	// greeted is true once the current connection has joined and the client has sent its first control message.
	greeted bool
	// ticketShown is the last ticket that was sent on the current connection.
	ticketShown string

	// neededZones lists the zones that this zone's server last told the client to connect to.
	neededZones []uint16
	// neededAt is the last time at which the client needed this zone.
	neededAt time.Time
	// lookedUpAt is when the client last asked the lobby for this zone's address.
	lookedUpAt time.Time
}

func (r *route) isOpen() bool { return r.current != nil && r.current.Err() == nil }

func (r *route) isJoined() bool { return r.current != nil && r.current.Joined() }

func (r *route) isUnresponsive() bool { return !r.isOpen() || r.current.Silence() > suspectAfter }

// shouldDial reports whether it is time to open a new connection to the zone.
func (r *route) shouldDial(now time.Time) bool {
	switch {
	case r.place.Epoch == 0:
		return false // The zone has no known server.
	case r.currentEpoch < r.place.Epoch:
		return true
	case !r.dials.ready(now):
		return false
	case !r.isOpen():
		return true
	case r.current.Joined():
		return r.current.Silence() > redialAfter
	default:
		return r.current.Silence() > dialTimeout
	}
}

// retireConnection makes room for a new connection. If the old connection had joined, it is kept in r.previous so that
// its entities stay in view. Otherwise it is closed.
func (r *route) retireConnection() {
	if r.greeted {
		closeConnection(&r.previous)
		r.previous = r.current
	} else {
		closeConnection(&r.current)
	}
}

// setConnection records a new connection to the zone's newest server, and the ticket that was sent to open it.
func (r *route) setConnection(opened *hooks.Connection, ticket string, now time.Time) {
	r.current = opened
	r.currentEpoch = r.place.Epoch
	r.greeted = false
	r.ticketShown = ticket
	r.dials.delay(now, lookUpEvery)
}

// sendControlMessages greets a server that the client has just joined, and later shows the server each new ticket.
func (r *route) sendControlMessages(ticket string) {
	if !r.isJoined() {
		return
	}
	if !r.greeted {
		r.greeted = true
		r.current.Greet()
		closeConnection(&r.previous)
	} else if r.ticketShown != ticket {
		r.ticketShown = ticket
		r.current.SendControl([]byte(ticket))
	}
}

func (r *route) close() {
	closeConnection(&r.current)
	closeConnection(&r.previous)
}

// closeConnection closes the connection in a field, if there is one, and clears the field.
func closeConnection(field **hooks.Connection) {
	if *field != nil {
		(*field).Close()
		*field = nil
	}
}
