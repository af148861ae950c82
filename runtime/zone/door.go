package zone

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/world"
)

// peerLimitFactor, multiplied by MaxPeers, is the most players that a zone accepts in all, including players who see
// into the zone from a neighbouring zone. The factor allows for the zone itself and eight full neighbours.
const peerLimitFactor = 9

// zoneDoor is the [server.Door] of a zone. It lets in whoever has a ticket.
type zoneDoor struct {
	config     *Config
	loop       *updateLoop
	zone       *assignment
	core       *hooks.Zone
	journal    *journal
	players    *playerTable
	membership *membership
}

func (*zoneDoor) Knock(string) error                { return nil }
func (*zoneDoor) Refused(string, *protocol.Refusal) {}

// Hold keeps a player in the game when the connection ends, unless the player has said goodbye.
func (*zoneDoor) Hold(_ world.Peer, reason error) bool { return !errors.Is(reason, protocol.Left) }

// Returning admits the player that a ticket names. To the game server every
// player is a returning player, because the lobby and not the game server chooses the peer number.
func (d *zoneDoor) Returning(applicant server.Applicant) (world.Peer, error) {
	t, err := d.readTicket(applicant.Token)
	if err != nil {
		return 0, err
	}
	if refusal := d.refusalFor(t); refusal != nil {
		return 0, refusal
	}
	d.players.addToGame(t.Player, string(t.Name)).beginConnection(t)
	return t.Player, nil
}

// Returned is called once the connection of an admitted player is ready.
func (d *zoneDoor) Returned(peer world.Peer) { d.membership.handleConnected(peer) }

// readTicket verifies a ticket. An expired ticket is still accepted during the grace period if this zone is the
// player's home and the player is disconnected, because that player has had no chance to get a newer ticket.
func (d *zoneDoor) readTicket(signed string) (ticket, error) {
	t, refusal := verifyTicket(d.zone.key, signed, d.loop.now)
	if refusal == nil {
		return t, nil
	}
	t, err := trust.Authentic[ticket](d.zone.key.Public(), signed)
	if err != nil {
		return ticket{}, refusal
	}
	isAwaited := d.core.IsHome(t.Player) && !d.core.Connected(t.Player)
	if !isAwaited || d.loop.since(t.Expires.Time()) > d.config.Grace {
		return ticket{}, refusal
	}
	return t, nil
}

// refusalFor returns why the holder of a valid ticket cannot come in, or nil.
func (d *zoneDoor) refusalFor(t ticket) *protocol.Refusal {
	switch {
	case d.players.hasLeft(t.Player):
		return d.players.leaveReason(t.Player)
	case !d.journal.hasCheckpoint:
		return &protocol.Refusal{Code: NotReady, Reason: "the zone is starting"}
	case t.Joins != nil && *t.Joins != d.zone.number:
		return &protocol.Refusal{Code: NotReady, Reason: "the ticket is for joining in another zone"}
	case d.isFullFor(t):
		reason := fmt.Sprintf("the zone is full, with %d players", d.core.ResidentCount())
		return &protocol.Refusal{Code: protocol.ServerFull, Reason: reason}
	default:
		return nil
	}
}

// isFullFor reports whether the zone has no room for the holder of a ticket. MaxPeers applies only to a new player who
// joins the world in this zone. A much higher limit applies to every player.
func (d *zoneDoor) isFullFor(t ticket) bool {
	maxResidents := cmp.Or(d.config.Game.MaxPeers, limits.DefaultPeers)
	joinsHere := t.Joins != nil && !d.players.hasJoinedHere(t.Player)
	if joinsHere && d.core.ResidentCount() >= maxResidents {
		return true
	}
	maxPeers := min(peerLimitFactor*maxResidents, protocol.MaxPeers)
	return !d.core.HasPeer(t.Player) && len(d.core.Peers()) >= maxPeers
}
