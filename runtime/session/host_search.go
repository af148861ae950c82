package session

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// oldHostTurn is how long a guest tries to reach the old host before it tries a successor.
	oldHostTurn = 2 * time.Second
	// successorTurn is how long a guest tries to reach each successor.
	successorTurn = 6 * time.Second
	// maxCandidates limits how far redirects can grow a search's list of candidates.
	maxCandidates = maxProbes
)

// hostSearch is the schedule on which a guest that has lost its host tries the old host and each successor in turn.
// Guests that have the same roster follow the same schedule at about the same times, and so meet at one machine.
type hostSearch struct {
	// candidates lists the machines to try, in order. Unless handedOver is true, the first candidate is the old host,
	// whose Peer is left zero.
	candidates []Successor
	// turn is the index in candidates of the machine that is being tried.
	turn int
	// turnEndsAt is when the search moves on to the next candidate.
	turnEndsAt time.Time
	// rounds counts how many times the search has gone through the whole list of candidates.
	rounds int
	// handedOver is true if the old host said that it was leaving, so there is no point in dialling the old host.
	handedOver bool
	// followedRedirect is the redirect that led to the current candidate. It is zero if the candidate's turn came on
	// schedule.
	followedRedirect redirect

	// quorumSince is when enough guests had connected to this machine for it to take over as the host. It is zero while
	// too few are connected.
	quorumSince time.Time
	// hasFinalState is true if this machine's provisional host was started from the state that the old host made during
	// its hand-over.
	hasFinalState bool
}

func newHostSearch(oldHostAddress string, roster Roster, handedOver bool, now time.Time) hostSearch {
	search := hostSearch{handedOver: handedOver}
	if !handedOver {
		search.candidates = []Successor{{Address: oldHostAddress}}
	}
	search.candidates = append(search.candidates, roster.Successors...)
	search.restart(now)
	return search
}

// candidate returns the machine whose turn it is.
func (s *hostSearch) candidate() Successor { return s.candidates[s.turn] }

// restart goes back to the first candidate.
func (s *hostSearch) restart(now time.Time) { s.beginTurn(0, now) }

// advance moves on to the next candidate, or to the first candidate after the last.
func (s *hostSearch) advance(startsAt time.Time) {
	next := s.turn + 1
	if next == len(s.candidates) {
		next = 0
		s.rounds++
	}
	s.beginTurn(next, startsAt)
}

func (s *hostSearch) beginTurn(turn int, startsAt time.Time) {
	s.turn = turn
	s.followedRedirect = redirect{}
	s.quorumSince = time.Time{}
	if s.candidate().Peer == 0 {
		s.turnEndsAt = startsAt.Add(oldHostTurn)
	} else {
		s.turnEndsAt = startsAt.Add(successorTurn)
	}
}

// skipTo starts the turn of a redirect's target at once, and first adds the target to the candidates if necessary.
// The turn still ends at its scheduled time, which keeps this guest in step with guests that got no redirect.
func (s *hostSearch) skipTo(target redirect, now time.Time) {
	known := slices.ContainsFunc(s.candidates, func(c Successor) bool { return c.Peer == target.Peer })
	if !known {
		if len(s.candidates) >= maxCandidates {
			return
		}
		s.candidates = slices.Insert(s.candidates, s.turn+1, Successor{Peer: target.Peer})
	}

	if s.turnEndsAt.Before(now) {
		s.turnEndsAt = now
	}
	for s.candidate().Peer != target.Peer {
		s.advance(s.turnEndsAt)
	}
	s.candidates[s.turn].Address = target.Address
	s.followedRedirect = target
}

// searchForHost runs in every update of a guest that has lost its host. It dials the candidate whose turn it is, and
// starts a provisional host when that candidate is this machine.
func (g *guestRole) searchForHost() {
	s := g.session
	search := &g.search
	if s.now.Sub(g.connectingSince) > s.options.RejoinWindow {
		g.giveUpSearch()
		return
	}

	g.updateProbes()
	beingAnswered := g.client.State() != client.Disconnected && g.bytesReceived > 0
	tookOver := g.considerTakingOver(beingAnswered)
	if tookOver {
		return
	}

	// A turn is extended while the dialled machine is answering, or while this machine has a quorum and so may be
	// about to take over.
	extended := beingAnswered || !search.quorumSince.IsZero()
	if s.now.After(search.turnEndsAt) && !extended {
		g.stopProvisionalHost()
		search.advance(s.now)
	}

	address := search.candidate().Address
	if search.candidate().Peer == g.peer {
		g.startProvisionalHost()
		if search.handedOver {
			return
		}
		// A provisional host keeps dialling the old host, because this machine's own link may be all that failed.
		address = s.token.Address
	}
	if g.isRedialDue() || g.dialledAddress != address {
		g.dial(address)
	}
}

// giveUpSearch ends the session for a guest that has found no host within the rejoin window.
func (g *guestRole) giveUpSearch() {
	s := g.session
	if len(s.lastRoster.Successors) == 0 {
		g.fail(refuse(protocol.ConnectionLost, "the host could not be reached for %v", s.options.RejoinWindow))
	} else {
		g.fail(refuse(MigrationFailed, "the host could not be reached, and no successor could take over"))
	}
}
