package server

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// Applicant is a client that asks to join.
type Applicant struct {
	// Token comes from the client's configuration. Do not trust it until it has been checked.
	Token string
	// Address is the client's network address.
	Address string
}

// Door decides who may connect, and lets a player stay in the game between two connections.
// A game rarely needs one: packages session and zone have their own.
type Door interface {
	// Knock is asked about each new connection, before the client has said anything. An error turns it away.
	Knock(address string) error
	// Refused is told of each connection that was turned away before it joined.
	Refused(address string, reason *protocol.Refusal)
	// Returning says which player an applicant already is, or returns zero for a new player. A player who returns does
	// not count against MaxPeers again, replaces any connection that they have, and skips Admit and OnJoin.
	Returning(Applicant) (world.Peer, error)
	// Returned is told when a player whom Returning recognised is connected again.
	Returned(world.Peer)
	// Hold says whether a player whose connection has ended stays in the game. If so, the player keeps their entities
	// until they return or [Server.Remove] is called.
	Hold(peer world.Peer, reason error) bool
}

// admission decides who may join. It checks a client's build, and asks the config's Door and Admit.
type admission struct {
	world   *core.World
	config  *Config
	players *players
}

// admitted is a client that may join.
type admitted struct {
	player world.Peer
	// returning says that the player was in the game already.
	returning bool
	terms     message.Terms
}

// checkNewConnection returns an error if a connection must be turned away before its client has said anything. The
// parameter handshakes is the number of connections that are waiting to join, including conn.
func (a *admission) checkNewConnection(conn transport.Conn, handshakes int) error {
	if handshakes > limits.MaxPendingHandshakes {
		return &protocol.Refusal{Code: protocol.ServerFull, Reason: "too many clients are joining at once; try again"}
	}
	if a.config.Door == nil {
		return nil
	}
	return fault.Safely(func() error { return a.config.Door.Knock(conn.RemoteAddr()) })
}

// admit decides on a client's hello. If the client is a new player, it adds that player to the game.
func (a *admission) admit(data []byte, address string) (admitted, error) {
	hello, err := message.ParseHello(data)
	if err != nil {
		return admitted{}, err
	}
	minors, err := message.Negotiate(a.world.Protocol.Identities(), a.config.Oldest, hello.Packages)
	if err != nil {
		return admitted{}, err
	}

	var result admitted
	applicant := Applicant{Token: hello.Token, Address: address}
	err = fault.Safely(func() (err error) {
		result.player, err = a.returningPlayer(applicant)
		result.returning = result.player != 0
		if err == nil && !result.returning {
			result.player, err = a.newPlayer(applicant)
		}
		return err
	})
	if err != nil {
		return admitted{}, err
	}
	result.terms = a.world.TermsFor(minors)
	result.terms.Version = hello.Version
	return result, nil
}

// returningPlayer returns the player that the door says an applicant is, or zero if the applicant is new.
func (a *admission) returningPlayer(applicant Applicant) (world.Peer, error) {
	if a.config.Door == nil {
		return 0, nil
	}
	player, err := a.config.Door.Returning(applicant)
	if err != nil || player == 0 {
		return 0, err
	}
	// A kicked player is told the reason for the kick, except in a zone. A zone also kicks a player who has only walked
	// out of range. That player's client tries again after Denied, but would give up after the kick's reason.
	if a.players.isKicked(player) && a.world.Zone == nil {
		return 0, a.players.kicked[player]
	}
	if a.players.isKicked(player) || player == a.world.Roster.Local || !a.world.Roster.Has(player) {
		return 0, &protocol.Refusal{Code: protocol.Denied, Reason: "you are no longer in this game"}
	}
	return player, nil
}

func (a *admission) newPlayer(applicant Applicant) (player world.Peer, err error) {
	if err := a.players.checkRoom(); err != nil {
		return 0, err
	}
	name := ""
	if a.config.Admit != nil {
		name, err = a.config.Admit(applicant)
		if err != nil {
			return 0, err
		}
	}
	return a.players.add(name)
}

func (a *admission) noteTurnedAway(address string, reason *protocol.Refusal) {
	if door := a.config.Door; door != nil {
		a.world.Faults.Protect("Door.Refused", func() { door.Refused(address, reason) })
	}
}

func (a *admission) noteReturned(player world.Peer) {
	a.world.Faults.Protect("Door.Returned", func() { a.config.Door.Returned(player) })
}

// holdsPlace reports whether the door keeps a player in the game after their connection has ended.
func (a *admission) holdsPlace(player world.Peer, reason error) (held bool) {
	if door := a.config.Door; door != nil {
		a.world.Faults.Protect("Door.Hold", func() { held = door.Hold(player, reason) })
	}
	return held
}
