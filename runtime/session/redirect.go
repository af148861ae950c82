package session

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// redirect names the best host, or the best candidate for host, that a machine knows of. It travels as JSON in the
// reason of a refusal whose code is hostAlive or notHost, so a guest that does not understand redirects can ignore it.
type redirect struct {
	// Peer is the player whose machine should be tried. It is zero only in the zero redirect.
	Peer world.Peer
	// Address is where to reach Peer's machine. It is empty if Peer is the sender of the redirect.
	Address string `json:",omitzero"`
	// Version is the version of the migration state that the named machine holds. If the named machine is a live
	// host, only Migrations is set.
	Version stateVersion
}

// redirectPrefix is the text that comes before the JSON in the reason of a refusal.
const redirectPrefix = "this player cannot take you in; see "

// refusal encodes the redirect for [parseRedirect].
func (r redirect) refusal(code protocol.Code) *protocol.Refusal {
	text, _ := json.Marshal(r) // Strings and integers always marshal.
	return &protocol.Refusal{Code: code, Reason: redirectPrefix + string(text)}
}

// parseRedirect returns the redirect in a refusal, or the zero redirect if the error holds no valid redirect.
func parseRedirect(answer error) redirect {
	refusal, ok := errors.AsType[*protocol.Refusal](answer)
	if !ok {
		return redirect{}
	}
	var r redirect
	err := json.Unmarshal([]byte(strings.TrimPrefix(refusal.Reason, redirectPrefix)), &r)
	if err != nil || r.Peer == 0 || len(r.Address) > maxAddress {
		return redirect{}
	}
	return r
}

// redirectToBestHost returns this machine's answer to another machine that is searching for the host.
func (s *Session) redirectToBestHost() *protocol.Refusal {
	roster := s.currentRoster()
	toHost := redirect{Peer: roster.Host, Version: stateVersion{Migrations: roster.Migrations}}
	g := s.guest
	if g == nil {
		// This machine is the host itself.
		return toHost.refusal(hostAlive)
	}
	if g.playing && s.now.Sub(g.lastReceivedAt) < recentlyHeard {
		toHost.Address = s.token.Address
		return toHost.refusal(hostAlive)
	}

	followed := g.search.followedRedirect
	if !g.playing && followed.Peer != 0 && followed.Peer != g.peer {
		return followed.refusal(notHost)
	}
	toSelf := redirect{Peer: g.peer, Version: g.stateReceiver.version}
	return toSelf.refusal(notHost)
}

// redirectIncoming answers each connection that is waiting at the session's listener with a redirect, and hangs up.
func (g *guestRole) redirectIncoming() {
	for range limits.MaxPendingHandshakes {
		conn := g.session.listener.Accept()
		if conn == nil {
			return
		}
		conn.Hangup(message.AppendGoodbye(nil, g.session.redirectToBestHost()))
	}
}

// followRedirect updates the search for a host with an answer from the machine at the sender address.
func (g *guestRole) followRedirect(sender string, answer error) {
	s := g.session
	target := parseRedirect(answer)
	namesSender := target.Address == ""
	if namesSender {
		target.Address = sender
	}

	hostIsAlive := hasCode(answer, hostAlive)
	if hostIsAlive && target.Version.Migrations <= s.lastRoster.Migrations {
		// The sender still hears from the old host, so the search starts again with the old host. The exception is
		// when the old host said that it was leaving: then the sender simply has not received that goodbye yet.
		if !g.search.handedOver {
			g.search.restart(s.now)
			g.stopProvisionalHost()
		}
		return
	}

	var follow bool
	switch {
	case hostIsAlive:
		// A newer host has already taken over.
		follow = true
	case s.host != nil:
		// This machine is a provisional host, and gives way only to a machine with a fresher migration state.
		follow = target.Peer != g.peer && target.Version.isAfter(g.stateReceiver.version)
	default:
		// Follow the redirect only if the machine that is being tried as the host points to a different machine. If it
		// points to itself, it has not started to host yet.
		follow = !namesSender && sender == g.search.candidate().Address
	}
	if follow {
		g.search.skipTo(target, s.now)
		g.stopProvisionalHost()
	}
}
