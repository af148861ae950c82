package zone

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/world"
)

// lobbyDoor is the [server.Door] of the lobby's world. It lets zone servers in, and redirects players to the zones.
type lobbyDoor struct {
	config      *LobbyConfig
	loop        *updateLoop
	core        hooks.World
	worldRecord *worldRecord
	numbers     *playerNumbers
	leases      *leaseTable
}

func (*lobbyDoor) Knock(string) error                { return nil }
func (*lobbyDoor) Refused(string, *protocol.Refusal) {}
func (*lobbyDoor) Returned(world.Peer)               {}
func (*lobbyDoor) Hold(world.Peer, error) bool       { return false }

// Returning handles the request in an applicant's token. For a player it always returns an error, because even a
// successful answer is a refusal that redirects the player to a zone.
func (d *lobbyDoor) Returning(applicant server.Applicant) (world.Peer, error) {
	verb, argument, _ := strings.Cut(applicant.Token, " ")
	switch {
	case verb != joinVerb && verb != findVerb && verb != serveVerb:
		const reason = "this is the lobby of a world with zones, which only a Go client can join, through zone.Dialer"
		return 0, &protocol.Refusal{Code: protocol.Denied, Reason: reason}
	case !d.worldRecord.isStored():
		return 0, &protocol.Refusal{Code: NotReady, Reason: "the lobby is starting"}
	case verb == joinVerb:
		return 0, d.admitPlayer(server.Applicant{Token: argument, Address: applicant.Address})
	case verb == findVerb:
		return 0, d.findZone(argument)
	default:
		return d.admitServer(argument)
	}
}

// checkOpen returns why no player can be admitted now, or nil if players can be admitted.
func (d *lobbyDoor) checkOpen() error {
	for _, zone := range d.leases.zones {
		if d.leases.placeOf(zone.number).Epoch == 0 {
			return &protocol.Refusal{Code: NotReady, Reason: fmt.Sprintf("the zone %q has no server yet", zone.name)}
		}
	}
	if d.numbers.isEmpty() {
		return &protocol.Refusal{Code: NotReady, Reason: "the lobby is busy"}
	}
	return nil
}

// admitPlayer returns a redirect with a new player's first ticket, or else why the player is not admitted.
func (d *lobbyDoor) admitPlayer(applicant server.Applicant) error {
	if err := d.checkOpen(); err != nil {
		return err
	}
	zone, name, err := d.callAdmit(applicant)
	if err != nil {
		return err
	}
	signed, err := d.worldRecord.key.Sign(ticket{
		Header: sign.Header("", d.loop.now, ticketLife),
		Player: d.numbers.peek(),
		Name:   []byte(name),
		Joins:  &zone,
	})
	if err != nil {
		return err
	}
	d.numbers.consume()
	return redirect(d.leases.placeOf(zone), signed)
}

// callAdmit asks the game for a new player's first zone and name, and checks the answer.
func (d *lobbyDoor) callAdmit(applicant server.Applicant) (zone uint16, name string, err error) {
	var entry Entry
	if d.config.Admit != nil {
		// The game server recovers from a panic in any method of its door, and so from a panic in Admit.
		entry, err = d.config.Admit(applicant)
		if err != nil {
			return 0, "", err
		}
	}
	zoneName := cmp.Or(entry.Zone, d.config.Zones[0].Name)
	index := slices.IndexFunc(d.config.Zones, func(z Zone) bool { return z.Name == zoneName })
	if index < 0 {
		return 0, "", fmt.Errorf("the lobby's Admit chose the zone %q, and there is none", zoneName)
	}
	if len(entry.Name) > limits.MaxName {
		const format = "the lobby's Admit gave a Name of %d bytes, and the limit is %d"
		return 0, "", fmt.Errorf(format, len(entry.Name), limits.MaxName)
	}
	return uint16(index), entry.Name, nil
}

// findZone returns a redirect to the current server of a zone. The query is the zone's number and a ticket.
func (d *lobbyDoor) findZone(query string) error {
	number, signed, _ := strings.Cut(query, " ")
	// An expired ticket is accepted, because a player who is cut off from their home zone cannot get the ticket
	// renewed.
	if _, err := trust.Authentic[ticket](d.worldRecord.key.Public(), signed); err != nil {
		return &protocol.Refusal{Code: protocol.Denied, Reason: err.Error()}
	}
	zone, err := strconv.Atoi(number)
	if err != nil || zone < 0 || zone >= len(d.leases.zones) {
		return &protocol.Refusal{Code: protocol.Malformed, Reason: "there is no such zone"}
	}
	return redirect(d.leases.placeOf(uint16(zone)), "")
}

// admitServer lets the current server of a zone into the lobby's world.
func (d *lobbyDoor) admitServer(signed string) (world.Peer, error) {
	token, err := trust.Verify[serverToken](d.worldRecord.key.Public(), signed, d.loop.now)
	if err != nil {
		return 0, &protocol.Refusal{Code: protocol.Denied, Reason: err.Error()}
	}
	if int(token.Zone) >= len(d.leases.zones) || d.leases.placeOf(token.Zone).Epoch != token.Epoch {
		const reason = "that is not the zone's server, as far as the lobby knows"
		return 0, &protocol.Refusal{Code: NotReady, Reason: reason}
	}
	peer := peerOfZone(token.Zone)
	d.core.AddPeer(peer)
	return peer, nil
}
