package session

import (
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// redialAfter is the pause between two attempts to connect.
	redialAfter = 500 * time.Millisecond
	// joinFor is how long a host that says to try again is tried.
	joinFor = 15 * time.Second
)

// guest is the joining half of a session.
type guest struct {
	*Session
	client *client.Client
	// joined says that it has had a place, and settled that it is playing now.
	joined, settled bool
	me              world.Peer
	// dialled is the address of the present or last attempt, and dialAt when the next is due if none is under way.
	dialled string
	attempt attempt
	dialAt  time.Time
	// since is when it began to join, or lost its host.
	since time.Time
	// heard is how many bytes had come by heardAt.
	heard   uint64
	heardAt time.Time

	inheritance inheritance
	search      search
}

func newGuest(s *Session) (g *guest, err error) {
	g = &guest{Session: s, attempt: attempt{Process: rand.Uint64()}}
	config := s.game.Client
	config.Timeout, config.Setup = s.options.Silence, g.setup
	if step := config.Step; step != nil {
		config.Step = func(w *world.World) {
			if g.settled && !s.roster.Loading {
				step(w)
			}
		}
	}
	if config.OnError == nil {
		config.OnError = s.options.OnError
	}
	g.client, err = client.New(s.game.protocol(), config)
	if err != nil {
		return nil, err
	}
	g.dial(s.token.Address)
	return g, nil
}

func (g *guest) setup(w *world.World) error {
	if g.listenForVoice(w); g.options.Migration {
		successionRPC.Handle(w, g.inheritance.receive)
	}
	if setup := g.game.Client.Setup; setup != nil {
		return setup(w)
	}
	return nil
}

func (g *guest) dial(address string) {
	o := g.options
	g.attempt.Number++
	h := hello{
		Manifest: g.game.Manifest, WantProfile: o.WantProfile, Name: o.PlayerName, Secret: g.secret,
		Attempt: g.attempt, Returning: g.joined || o.Secret != "", Standby: g.address, HasState: g.inheritance.whole != nil,
	}
	if !h.Returning {
		h.Credential = o.Credential
	}
	g.dialled, g.dialAt = address, time.Time{}
	g.client.Reconnect(o.Network.Dial(address), h.String())
}

func (g *guest) update() {
	if g.since.IsZero() {
		g.since = g.now
	}
	if g.client.Update(g.now); g.err != nil {
		return // a callback has closed the session
	}
	if received := g.client.Stats().BytesReceived; received != g.heard {
		g.heard, g.heardAt = received, g.now
	}
	switch g.client.State() {
	case client.Connected:
		g.follow()
	case client.Disconnected:
		if g.dialAt.IsZero() {
			g.dialAt = g.now.Add(redialAfter)
			g.lose(g.client.Err())
		}
	}
	switch {
	case g.err != nil || g.settled:
	case g.joined:
		g.seek()
	case !g.dialAt.IsZero() && !g.now.Before(g.dialAt):
		g.dial(g.token.Address)
	}
	if g.err == nil && g.host == nil && g.listener != nil {
		g.turnAway()
	}
}

// follow takes the roster from a host, once that host is playing.
func (g *guest) follow() {
	w := g.client.World()
	news := sharedChannel.Get(w.Root())
	if news == nil {
		return
	}
	moved := g.dialled != g.token.Address
	if moved && news.Roster.Migrations <= g.roster.Migrations {
		return // it has yet to be sure that it should take over
	}
	if g.roster = news.Roster; g.settled {
		return
	}
	g.abandonTakeOver()
	g.joined, g.settled, g.me, g.token.Address = true, true, w.Local(), g.dialled
	if g.loadedScene != 0 && g.loadedScene == g.roster.SceneNumber {
		g.sayLoaded()
	}
	if moved && g.options.OnHostChanged != nil {
		g.options.OnHostChanged(g.dialled)
	}
}

// lose decides what follows the end of a connection, or of an attempt at one.
func (g *guest) lose(reason error) {
	unlucky := isLinkLost(reason)
	handedOver := is(reason, HostLeft) && len(g.roster.Successors) > 0
	switch {
	case g.settled && (handedOver || unlucky && g.options.RejoinWindow > 0):
		g.settled, g.since, g.dialAt = false, g.now, g.now
		g.search = newSearch(g.token.Address, g.roster, handedOver, g.now)
	case !g.joined && is(reason, TryAgain) && g.now.Sub(g.since) < joinFor:
	case g.IsMigrating() && is(reason, hostAlive):
		g.search.restart(g.now)
	case g.IsMigrating() && (unlucky || is(reason, notHost, TryAgain, HostLeft, protocol.RateLimited)):
	default:
		g.fail(reason)
	}
}

func (g *guest) fail(reason error) {
	g.err = reason
	g.abandonTakeOver()
}
