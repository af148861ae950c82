package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// startProvisionalHost starts a server from this machine's migration state, unless there is no state or the server is
// already running. If the server cannot start, the state is discarded, and the guests move on to the next successor
// when this machine's turn ends.
func (g *guestRole) startProvisionalHost() {
	s := g.session
	if s.host != nil || !g.stateReceiver.hasState() {
		return
	}
	var err error
	s.host, err = g.newProvisionalHost()
	if err != nil {
		g.stateReceiver = stateReceiver{}
		s.report(fmt.Errorf("this machine cannot take over: %w", err))
	}
}

// newProvisionalHost restores the migration state with every other player marked as away, and starts to probe the
// guests that might hold a fresher state.
func (g *guestRole) newProvisionalHost() (*hostRole, error) {
	s := g.session
	state, err := decodeMigrationState(g.stateReceiver.encoded)
	if err != nil {
		return nil, err
	}
	h, err := newHostRole(s, &state)
	if err != nil {
		return nil, err
	}
	if !h.playersMatchRoster() {
		return nil, errors.Join(errors.New("its state does not match its roster"), h.server.Close())
	}

	roster := h.roster()
	for i := range roster.Members {
		roster.Members[i].Away = roster.Members[i].Peer != g.peer
	}
	roster.Successors = nil
	// The state may be older than the last change of host, so the count of migrations comes from the last roster
	// received.
	roster.Migrations = s.lastRoster.Migrations
	if err := h.server.Resume(g.peer); err != nil {
		return nil, errors.Join(err, h.server.Close())
	}
	g.search.hasFinalState = state.Final && state.Version.Migrations == s.lastRoster.Migrations

	for _, successor := range s.lastRoster.Successors {
		g.addProbe(successor.Address)
	}
	for _, address := range state.Standbys {
		g.addProbe(address)
	}
	return h, nil
}

// stopProvisionalHost shuts down this machine's provisional host, if it has one. The guests who had connected are
// redirected to the best host that this machine knows of.
func (g *guestRole) stopProvisionalHost() {
	s := g.session
	if s.host == nil || !s.host.provisional {
		return
	}
	g.stopProbes()
	s.report(s.host.server.End(s.redirectToBestHost()))
	s.host = nil
}

// considerTakingOver makes a provisional host the real host once that is safe, and reports whether it did so.
// beingAnswered is true if the machine that the client has dialled is sending data.
func (g *guestRole) considerTakingOver(beingAnswered bool) (tookOver bool) {
	s := g.session
	search := &g.search
	if s.host == nil || !g.hasQuorum() {
		search.quorumSince = time.Time{}
		return false
	}

	// With the final state of a hand-over, the old host is certainly gone and no fresher state exists. Otherwise the
	// quorum must last long enough for the old host to have one more turn.
	certain := search.handedOver && search.hasFinalState
	waitedForOldHost := !search.quorumSince.IsZero() && s.now.Sub(search.quorumSince) >= oldHostTurn
	if certain || waitedForOldHost && !beingAnswered {
		g.takeOver()
		return true
	}

	if search.quorumSince.IsZero() {
		// A quorum proves that this machine's link works. The link may have been down when the old host and the other
		// successors were last tried, so they are all tried again.
		search.quorumSince = s.now
		g.restartProbes()
		if !beingAnswered {
			g.dial(s.token.Address)
		}
	}
	return false
}

// hasQuorum reports whether enough guests have reached this provisional host for it to take over. Their arrival shows
// that they have lost the old host too. A quorum is normally more than half of the old host's guests, and at least one
// guest besides this machine.
func (g *guestRole) hasQuorum() bool {
	s := g.session
	arrived := 1 + s.host.countResponsiveGuests() // The 1 is this machine.

	// Expect only the guests who were connected to the old host, and whom the migration state lists.
	expected := 0
	for _, member := range s.lastRoster.Members {
		wasPresentGuest := !member.Away && member.Peer != s.lastRoster.Host
		if wasPresentGuest && s.host.players[member.Peer] != nil {
			expected++
		}
	}

	if s.options.TakeOverAlone && g.search.rounds > 0 {
		// Every candidate has had a turn, and none has gathered a majority.
		return true
	}
	hasMajority := 2*arrived > expected
	needsWitness := !s.options.TakeOverAlone && !g.search.handedOver
	return hasMajority && (arrived > 1 || !needsWitness)
}

// takeOver turns the provisional host into the session's host, and ends this machine's role as a guest.
func (g *guestRole) takeOver() {
	s := g.session
	h := s.host
	g.stopProbes()
	s.report(g.client.Close())

	// The migration state may come from the host before the last one, so there can be two old hosts to remove.
	roster := h.roster()
	for _, oldHost := range []world.Peer{roster.Host, s.lastRoster.Host} {
		if roster.Member(oldHost) != nil {
			h.removePlayer(oldHost, refuse(HostLeft, "the host has left"))
		}
	}
	// Every player who has not arrived yet gets a whole rejoin window, starting at the takeover.
	for _, player := range h.players {
		player.presence.awaySince = h.elapsed()
		player.presence.sceneWaitsUntil = h.elapsed() + awaySceneWait
	}

	s.guest = nil
	h.provisional = false
	roster.Host = g.peer
	roster.Migrations++
	// The server removes the old host's player at a later tick. The next migration state must wait until that player is
	// gone.
	h.stateSender.postpone()
	h.updateToken()
	h.saveSecretHashes()
	roster.Member(g.peer).Loaded = s.scene.hasLoaded(roster)

	if s.options.OnBecameHost != nil {
		s.options.runCallback("OnBecameHost", func() { s.options.OnBecameHost(h.world) })
	}
	s.notifyHostChanged("")
}
