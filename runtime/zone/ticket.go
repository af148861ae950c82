package zone

import (
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/world"
)

// ticketLife is how long a ticket lasts. A player's home zone renews the ticket after a third of this time.
const ticketLife = time.Minute

// ticket is a signed document that lets a player connect to any zone.
type ticket struct {
	trust.Header
	Player world.Peer `json:"player"`
	// Name is the player's name. It is bytes and not a string, so that JSON's escaping cannot make it longer.
	Name []byte `json:"name,omitzero"`
	// Joins is the number of the zone in which a new player joins the world, and which runs OnJoin. It is nil except in
	// the player's first ticket, which comes from the lobby.
	Joins *uint16 `json:"joins,omitzero"`
}

func (ticket) Kind() string { return "zone-ticket" }

// serverToken is a signed document that lets a zone's server connect to the lobby.
type serverToken struct {
	trust.Header
	// Zone is the number of the server's zone.
	Zone uint16 `json:"zone"`
	// Epoch is the epoch of the server's lease.
	Epoch uint64 `json:"epoch"`
}

func (serverToken) Kind() string { return "zone-server" }

// verifyTicket returns a ticket if the world's key signed it and it has not expired. The error is a refusal.
func verifyTicket(key sign.Key, signed string, now time.Time) (ticket, error) {
	t, err := trust.Verify[ticket](key.Public(), signed, now)
	if err != nil {
		return t, &protocol.Refusal{Code: protocol.Denied, Reason: err.Error()}
	}
	return t, nil
}
