package session_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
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

// party is a group of machines on a simulated network. They play a game that counts its steps in the Score of the root
// entity, and gives each player one entity.
type party struct {
	*nettest.Net
	t *testing.T
	// game is passed to each new session. A test can change it between joins, to give machines different games.
	game session.Game
	// link is the network link that each new machine gets.
	link nettest.Link
	// machines counts the machines that have been created, to give each a different name.
	machines int
	// left holds the reason that OnLeave was given for each player who has left.
	left map[world.Peer]error
}

// member is one session, together with the machine that runs it.
type member struct {
	*session.Session
	*nettest.Machine
}

func newParty(t *testing.T, seed uint64) *party {
	p := &party{
		Net:  nettest.Open(seed),
		t:    t,
		link: nettest.Link{Delay: 30 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05},
		left: map[world.Peer]error{},
	}
	p.game = session.Game{
		Protocol: Protocol,
		Manifest: session.Manifest{Product: "test", Build: "v1"},
		Server:   p.serverConfig,
	}
	return p
}

func (p *party) serverConfig(*session.Session) server.Config {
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
}

func (p *party) newMachine() *nettest.Machine {
	p.machines++
	return p.Machine(fmt.Sprint("machine", p.machines), p.link)
}

// startFunc calls session.Host or session.Join with the given options.
type startFunc func(session.Options) (*session.Session, error)

// run starts a session on a machine, which then updates the session on every frame. Unless the options have an OnError,
// any reported error fails the test.
func (p *party) run(m *nettest.Machine, o session.Options, start startFunc) member {
	p.t.Helper()
	o.Network = m
	if o.OnError == nil {
		o.OnError = func(err error) { p.t.Errorf("reported: %v", err) }
	}
	s, err := start(o)
	must(p.t, err)
	m.Run(s.Update)
	return member{Session: s, Machine: m}
}

// host starts a new session on a new machine.
func (p *party) host(o session.Options) member {
	p.t.Helper()
	return p.run(p.newMachine(), o, func(o session.Options) (*session.Session, error) {
		return session.Host(p.game, o)
	})
}

// tryJoin makes a machine join a session, and waits until the guest is playing or has failed.
func (p *party) tryJoin(m *nettest.Machine, token session.Token, o session.Options) member {
	p.t.Helper()
	guest := p.run(m, o, func(o session.Options) (*session.Session, error) {
		return session.Join(p.game, token, o)
	})
	p.await("an answer", func() bool { return guest.Playing() || guest.Err() != nil })
	return guest
}

// joinError makes a new machine join the host's session, and returns the guest's error, which is nil on success.
func (p *party) joinError(host member, o session.Options) error {
	p.t.Helper()
	guest := p.tryJoin(p.newMachine(), host.Token(), o)
	return guest.Err()
}

// join makes a new machine join the host's session, and fails the test if the guest is refused.
func (p *party) join(host member, o session.Options) member {
	p.t.Helper()
	guest := p.tryJoin(p.newMachine(), host.Token(), o)
	must(p.t, guest.Err())
	return guest
}

// await runs the network until done reports true, and returns how much virtual time that took.
func (p *party) await(what string, done func() bool) time.Duration {
	p.t.Helper()
	start := p.Now()
	if err := p.Until(3*time.Minute, done); err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return p.Now().Sub(start)
}

// hostWithGuests starts a session with a host and a number of guests, who all allow migration. The events slice
// collects a line for each call of any member's OnBecameHost or OnHostChanged.
func (p *party) hostWithGuests(guests int, o session.Options) (host member, others []member, events *[]string) {
	events = new([]string)
	o.Migration = true
	o.OnBecameHost = func(w *world.World) { *events = append(*events, fmt.Sprint("became ", w.Local())) }
	o.OnHostChanged = func(address string) { *events = append(*events, "changed "+address) }
	host = p.host(o)
	for range guests {
		others = append(others, p.join(host, o))
	}
	p.Advance(3 * time.Second)
	return host, others, events
}

// awaitNewHost waits until one of the members is the host and all the others are playing in its session. It returns the
// new host, and the game's step count at the moment of the takeover.
func (p *party) awaitNewHost(members ...member) (successor member, steps int64) {
	p.t.Helper()
	p.await("a new host", func() bool { return countHosts(members...) > 0 })
	successor = members[slices.IndexFunc(members, member.IsHost)]
	steps = successor.steps()
	p.await("everyone", playingUnderFirst(append([]member{successor}, members...)...))
	return successor, steps
}

// playingUnderFirst returns a condition for await. The condition is true when the first member is the host, and every
// member is playing in that host's session.
func playingUnderFirst(members ...member) func() bool {
	host := members[0]
	isElsewhere := func(m member) bool { return !m.Playing() || m.Roster().Host != host.peer() }
	return func() bool { return host.IsHost() && !slices.ContainsFunc(members, isElsewhere) }
}

// countHosts returns how many of the members are hosting a session that has not ended.
func countHosts(members ...member) (n int) {
	for _, m := range members {
		if m.IsHost() && m.Err() == nil {
			n++
		}
	}
	return n
}

// setLinkCut cuts or restores the member's network link in both directions.
func (m member) setLinkCut(cut bool) {
	m.Link.CutUp = cut
	m.Link.CutDown = cut
}

func (m member) peer() world.Peer { return m.World().Local() }

// steps returns the game's step count in the member's world.
func (m member) steps() int64 { return ScoreChannel.Get(m.World().Root()).Points }

// identities returns the identity of each member.
func identities(members []member) (all []string) {
	for _, m := range members {
		all = append(all, m.identity())
	}
	return all
}

// identity returns the member's peer ID, own entity and that entity's Secret as text. All three must survive a rejoin
// or a migration.
func (m member) identity() string {
	for e, score := range ScoreChannel.All(m.World()) {
		if e.Owner() == m.peer() {
			return fmt.Sprint(m.peer(), e, score.Secret)
		}
	}
	return "nothing"
}
