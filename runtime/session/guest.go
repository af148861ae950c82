package session

import (
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// redialDelay is the pause between the failure of one connection and the next attempt.
	redialDelay = 500 * time.Millisecond
	// joinRetryLimit is how long a new guest keeps retrying while the host answers [TryAgain].
	joinRetryLimit = 15 * time.Second
)

// guestRole is the part of a session that runs on a guest. It runs the client, and reconnects when the connection is
// lost.
type guestRole struct {
	session *Session
	client  *client.Client

	// joined is true once this machine has had a place in the session. It stays true when the connection is lost.
	joined bool
	// playing is true while the client is connected to a host and has that host's roster. A provisional host, which is
	// a guest that has not finished taking over, does not count.
	playing bool
	// peer is this machine's player. It is zero until the guest has joined.
	peer world.Peer

	// dialledAddress is the address of the current connection attempt, or of the last one.
	dialledAddress string
	// attempt identifies the current connection attempt, or the last one.
	attempt connectionAttempt
	// redialAt is when the next connection attempt is due. It is zero while the client is connecting or connected.
	redialAt time.Time
	// connectingSince is when the guest began to join, or when it last lost its host.
	connectingSince time.Time

	// bytesReceived is the client's count of the bytes received on the current connection, as of the last update.
	bytesReceived uint64
	// lastReceivedAt is when bytesReceived last changed.
	lastReceivedAt time.Time

	stateReceiver stateReceiver
	// search is meaningful only while the guest has joined and is not playing.
	search hostSearch
	// probes has one entry for each other guest that might hold a migration state. It is empty unless this machine is
	// a provisional host.
	probes []*probe
}

// newGuestRole creates the client, and starts to connect to the address in the session's token.
func newGuestRole(s *Session) (g *guestRole, err error) {
	g = &guestRole{session: s, attempt: connectionAttempt{Process: rand.Uint64()}}

	config := s.game.Client
	config.Timeout = s.options.Silence
	config.Setup = g.setup
	if config.Step != nil {
		config.Step = g.step
	}
	if config.OnError == nil {
		config.OnError = s.report
	}
	g.client, err = client.New(s.game.protocol(), config)
	if err != nil {
		return nil, err
	}

	g.dial(s.token.Address)
	return g, nil
}

// setup registers the session's RPC handlers, and then runs the game's Setup.
func (g *guestRole) setup(w *world.World) error {
	s := g.session
	s.handleVoice(w)
	if s.options.Migration {
		successionRPC.Handle(w, g.stateReceiver.receive)
	}
	if s.game.Client.Setup == nil {
		return nil
	}
	return s.game.Client.Setup(w)
}

// step runs the game's Step, unless the game is paused for a scene to load or the guest has no host.
func (g *guestRole) step(w *world.World) {
	if g.playing && !g.session.lastRoster.Loading {
		g.session.game.Client.Step(w)
	}
}

// dial drops any current connection, and starts a new connection to the address.
func (g *guestRole) dial(address string) {
	s := g.session
	g.attempt.Number++
	greeting := hello{
		Manifest:    s.game.Manifest,
		Stamp:       s.stamp,
		WantProfile: s.options.WantProfile,
		Name:        s.options.PlayerName,
		Secret:      s.secret,
		Attempt:     g.attempt,
		Returning:   g.joined || s.options.Secret != "",
		Standby:     s.listenAddress,
		HasState:    g.stateReceiver.hasState(),
	}
	if greeting.HasState {
		greeting.Session = s.lastRoster.ID
	}
	// A returning player is identified by their secret, so a successor never gets to see the credential.
	if !greeting.Returning {
		greeting.Credential = s.options.Credential
	}

	g.dialledAddress = address
	g.redialAt = time.Time{}
	g.client.Reconnect(s.options.Network.Dial(address), greeting.String())
}

func (g *guestRole) isRedialDue() bool {
	return !g.redialAt.IsZero() && !g.session.now.Before(g.redialAt)
}

// update does the work of [Session.Update] on a guest.
func (g *guestRole) update() {
	s := g.session
	if g.connectingSince.IsZero() {
		g.connectingSince = s.now
	}
	g.client.Update(s.now)
	if s.err != nil {
		// One of the game's callbacks has closed the session.
		return
	}
	if received := g.client.Stats().BytesReceived; received != g.bytesReceived {
		g.bytesReceived = received
		g.lastReceivedAt = s.now
	}

	switch g.client.State() {
	case client.Connected:
		g.readRoster()
	case client.Disconnected:
		if s.follower != nil {
			g.follow(s.follower, g.client.Err())
			return
		}
		// Setting redialAt ensures that each disconnection is handled only once.
		if g.redialAt.IsZero() {
			g.redialAt = s.now.Add(redialDelay)
			g.handleDisconnect(g.client.Err())
		}
	}

	if s.err == nil && !g.playing && s.follower == nil {
		if g.joined {
			g.searchForHost()
		} else if g.isRedialDue() {
			g.dial(s.token.Address)
		}
	}

	// While this machine runs no server, the guest itself must answer the connections that reach the listener.
	if s.err == nil && s.host == nil && s.listener != nil {
		g.redirectIncoming()
	}
}

// readRoster copies the roster from the client's world, and starts or resumes play if the guest was not playing.
func (g *guestRole) readRoster() {
	s := g.session
	w := g.client.World()
	received := sharedChannel.Get(w.Root())
	if received == nil {
		return
	}
	hostChanged := g.dialledAddress != s.token.Address
	if hostChanged && received.Roster.Migrations <= s.lastRoster.Migrations {
		// The other machine is still a provisional host. It will raise Migrations if it takes over.
		return
	}
	s.lastRoster = received.Roster
	if g.playing {
		return
	}

	g.stopProvisionalHost()
	g.joined = true
	g.playing = true
	g.peer = w.Local()
	s.token.Address = g.dialledAddress
	if s.lastRoster.hasScene() && s.scene.hasLoaded(&s.lastRoster) {
		s.sendSceneLoaded()
	}
	if hostChanged {
		s.notifyHostChanged(g.dialledAddress)
	}
}

// handleDisconnect decides whether to search for a host, retry or give up, after a connection has ended or failed.
func (g *guestRole) handleDisconnect(reason error) {
	s := g.session
	linkLost := isLinkLost(reason)
	mayRejoin := linkLost && s.options.RejoinWindow > 0
	handedOver := hasCode(reason, HostLeft) && len(s.lastRoster.Successors) > 0

	switch {
	case g.playing && (handedOver || mayRejoin):
		g.playing = false
		g.connectingSince = s.now
		g.redialAt = s.now
		g.search = newHostSearch(s.token.Address, s.lastRoster, handedOver, s.now)
	case !g.joined && hasCode(reason, TryAgain) && s.now.Sub(g.connectingSince) < joinRetryLimit:
		// The guest dials the host again at redialAt.
	case s.IsMigrating() && hasCode(reason, hostAlive, notHost):
		g.followRedirect(g.dialledAddress, reason)
	case s.IsMigrating() && (linkLost || hasCode(reason, TryAgain, HostLeft, protocol.RateLimited)):
		// The failure may be temporary, so the search for a host continues.
	default:
		g.fail(reason)
	}
}

// fail ends the session for this machine.
func (g *guestRole) fail(reason error) {
	g.session.err = reason
	g.stopProvisionalHost()
}
