package session_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectError(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// party is machines on a simulated network, playing a game that counts its steps on the root.
type party struct {
	*nettest.Net
	t        *testing.T
	game     session.Game
	link     nettest.Link
	machines int
	// left has why each player left, as the game was told.
	left map[world.Peer]error
}

type member struct {
	*session.Session
	*nettest.Machine
}

func newParty(t *testing.T, seed uint64) *party {
	p := &party{Net: nettest.Open(seed), t: t, link: nettest.Link{Delay: 30 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}, left: map[world.Peer]error{}}
	p.game = session.Game{Protocol: Protocol, Manifest: session.Manifest{Product: "test", Build: "v1"}, Server: func(*session.Session) server.Config {
		return server.Config{
			Timeout: 10 * time.Second,
			Setup:   func(w *world.World) error { return ScoreChannel.Set(w.Root(), Score{}) },
			Step:    func(w *world.World) { ScoreChannel.Get(w.Root()).Points++ },
			OnJoin: func(w *world.World, peer world.Peer) error {
				_, err := w.Spawn(peer, ScoreChannel.With(Score{Secret: 100 + uint64(peer)}), PadCommand.Attach())
				return err
			},
			OnLeave: func(_ *world.World, peer world.Peer, reason error) { p.left[peer] = reason },
		}
	}}
	return p
}

func (p *party) machine() *nettest.Machine {
	p.machines++
	return p.Machine(fmt.Sprint("machine", p.machines), p.link)
}

func (p *party) run(m *nettest.Machine, o session.Options, start func(session.Options) (*session.Session, error)) member {
	p.t.Helper()
	if o.Network = m; o.OnError == nil {
		o.OnError = func(err error) { p.t.Errorf("reported: %v", err) }
	}
	s, err := start(o)
	must(p.t, err)
	m.Run(s.Update)
	return member{s, m}
}

func (p *party) host(o session.Options) member {
	p.t.Helper()
	return p.run(p.machine(), o, func(o session.Options) (*session.Session, error) { return session.Host(p.game, o) })
}

// try returns once a machine has joined or has failed to.
func (p *party) try(m *nettest.Machine, token session.Token, o session.Options) member {
	p.t.Helper()
	guest := p.run(m, o, func(o session.Options) (*session.Session, error) { return session.Join(p.game, token, o) })
	p.await("an answer", func() bool { return guest.Playing() || guest.Err() != nil })
	return guest
}

func (p *party) join(host member, o session.Options) member {
	p.t.Helper()
	guest := p.try(p.machine(), host.Token(), o)
	must(p.t, guest.Err())
	return guest
}

// await returns how long it took.
func (p *party) await(what string, done func() bool) time.Duration {
	p.t.Helper()
	start := p.Now()
	if err := p.Until(3*time.Minute, done); err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return p.Now().Sub(start)
}

func (m member) cut(off bool) { m.Link.CutUp, m.Link.CutDown = off, off }

func (m member) peer() world.Peer { return m.World().Local() }

func (m member) steps() int64 { return ScoreChannel.Get(m.World().Root()).Points }

// self describes a member's own entity.
func (m member) self() string {
	for e, score := range ScoreChannel.All(m.World()) {
		if e.Owner() == m.peer() {
			return fmt.Sprint(m.peer(), e, score.Secret)
		}
	}
	return "nothing"
}
