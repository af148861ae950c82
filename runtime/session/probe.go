package session

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/transport"
)

const (
	// maxProbes is the most guests that a provisional host probes. Half of the limit is for the standby addresses in
	// the migration state, and half is for successors that were chosen after the state was made.
	maxProbes = 2 * maxStandbys
	// probeTimeout is how long a probe waits for an answer before it asks again on a new connection.
	probeTimeout = oldHostTurn
)

// probe repeatedly asks one other guest who should host, and gets a redirect as the answer. A guest that is about to
// take over as the host probes every other guest that might hold a migration state, and gives way to any guest whose
// state is fresher than its own.
type probe struct {
	// address is where the other guest listens.
	address string
	// conn is the connection for the current question. It is nil between an answer and the next question.
	conn   transport.Conn
	inbox  message.Inbox
	outbox message.Outbox
	// nextAskAt is when to ask again, whether or not the last question has been answered.
	nextAskAt time.Time
}

// reset hangs up, and makes the next question due at once.
func (p *probe) reset() {
	if p.conn != nil {
		p.conn.Hangup(nil)
	}
	*p = probe{address: p.address}
}

// ask opens a new connection, and queues the question on it.
func (p *probe) ask(s *Session) {
	p.reset()
	p.conn = s.options.Network.Dial(p.address).Dial()
	p.nextAskAt = s.now.Add(probeTimeout)

	// The other machine may be running a server, which answers only a complete handshake. The made-up profile is for an
	// older build that ignores the Polling field. That build refuses the profile, and so neither admits this machine
	// nor counts a failed join against it.
	question := hello{Polling: true, WantProfile: "poll", Secret: strings.Repeat("A", secretLength)}
	// Every build speaks the first wire version, and a probe needs no more than the handshake.
	handshake := message.NewHello(message.Version1, s.game.packages(), question.String())
	handshake.Write(p.outbox.Begin())
}

// exchange sends any queued question, and reads the answer. It returns the other machine's refusal, or the error that
// ended the connection, or nil if the probe is still waiting.
func (p *probe) exchange() error {
	p.outbox.Flush(p.conn, math.MaxInt32)
	data, connErr := p.conn.Receive()
	p.inbox.Feed(data)
	if _, err := p.inbox.Next(limits.MaxHello); err != nil {
		return err
	}
	return connErr
}

// addProbe starts to probe an address, unless the address is this machine's own or is already being probed.
func (g *guestRole) addProbe(address string) {
	if address == "" || len(g.probes) >= maxProbes {
		return
	}
	isOwn := slices.Contains(g.session.lastRoster.Successors, Successor{Peer: g.peer, Address: address})
	isProbed := slices.ContainsFunc(g.probes, func(p *probe) bool { return p.address == address })
	if !isOwn && !isProbed {
		g.probes = append(g.probes, &probe{address: address})
	}
}

// updateProbes asks the questions that are due, and acts on the answers that have arrived.
func (g *guestRole) updateProbes() {
	s := g.session
	for _, p := range g.probes {
		if !s.now.Before(p.nextAskAt) {
			p.ask(s)
		}
		if p.conn == nil {
			continue
		}
		answer := p.exchange()
		if answer == nil {
			continue
		}

		p.reset()
		p.nextAskAt = s.now.Add(redialDelay)
		g.followRedirect(p.address, answer)
		if s.host == nil {
			// The answer made this machine stop its provisional host, which also stopped the remaining probes.
			return
		}
	}
}

// restartProbes makes every probe ask again at the next update.
func (g *guestRole) restartProbes() {
	for _, p := range g.probes {
		p.reset()
	}
}

func (g *guestRole) stopProbes() {
	g.restartProbes()
	g.probes = nil
}
