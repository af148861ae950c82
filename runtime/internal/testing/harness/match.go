// Package harness holds what the runtime's black-box tests share: assertions, and a server that plays the test game
// over a simulated network. Tests dot-import this package and package testgame.
//
//net:layer adapter
package harness

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// SnapshotInterval is the time between two snapshots at the server's default rates.
	SnapshotInterval = 50 * time.Millisecond
	// defaultTimeout is the Timeout of a server or a client whose test does not set one.
	defaultTimeout = 10 * time.Second
)

// RoughLink returns a link that delays, loses, duplicates and reorders packets.
func RoughLink() nettest.Link {
	return nettest.Link{
		Delay:     40 * time.Millisecond,
		Jitter:    30 * time.Millisecond,
		Loss:      0.2,
		Duplicate: 0.1,
		Reorder:   0.1,
	}
}

// SteadyLink returns a link with a round trip of 150 ms and no faults.
func SteadyLink() nettest.Link { return nettest.Link{Delay: 75 * time.Millisecond} }

// Match is a server on a simulated network. An error that the server or a client reports to OnError fails the test,
// unless the test collects the error with [Match.TakeReports].
type Match struct {
	T      testing.TB
	Net    *nettest.Net
	Server *server.Server
	// World is the server's world.
	World *world.World
	// Step runs on each of the server's ticks, unless the server's Config has a Step of its own.
	// A test may replace Step at any time.
	Step func()

	protocol *world.Protocol
	// reports holds the errors that were reported and that the test has not taken yet.
	reports []error
}

// NewMatch returns a match of the test game.
func NewMatch(t testing.TB, config server.Config) *Match {
	t.Helper()
	return NewSeededMatch(t, config, 1)
}

// NewSeededMatch returns a match of the test game whose network draws its faults from the seed.
func NewSeededMatch(t testing.TB, config server.Config, seed uint64) *Match {
	t.Helper()
	return newMatch(t, testgame.Protocol, config, seed)
}

// ProtocolWithEdges composes the test game with package edges, whose channels combine two features each.
func ProtocolWithEdges() *world.Protocol { return world.Compose(testgame.Protocol, edges.Protocol) }

// NewEdgeMatch returns a match that uses [ProtocolWithEdges].
func NewEdgeMatch(t testing.TB, config server.Config) *Match {
	t.Helper()
	return newMatch(t, ProtocolWithEdges(), config, 1)
}

func newMatch(t testing.TB, protocol *world.Protocol, config server.Config, seed uint64) *Match {
	t.Helper()
	m := &Match{T: t, Step: func() {}, protocol: protocol}
	config.OnError = m.report
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	if config.Step == nil {
		config.Step = func(*world.World) { m.Step() }
	}

	var err error
	m.Server, err = server.New(protocol, config)
	m.Must(err)
	m.Net = nettest.ForTest(t, m.Server, seed)
	m.World = m.Server.World()

	t.Cleanup(func() {
		if len(m.reports) > 0 {
			t.Errorf("unexpected reports: %v", errors.Join(m.reports...))
		}
	})
	return m
}

func (m *Match) report(err error) { m.reports = append(m.reports, err) }

// TakeReports returns the errors that were reported since the last call. Errors that are taken do not fail the test.
func (m *Match) TakeReports() []error {
	reports := m.reports
	m.reports = nil
	return reports
}

// Must ends the test if err is not nil.
func (m *Match) Must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatal(err)
	}
}

// Dial returns a client that has started to connect. No time passes.
func (m *Match) Dial(link nettest.Link, config client.Config) *client.Client {
	m.T.Helper()
	return m.DialWithWire(protocol.WireVersion, link, config)
}

// DialWithWire is like [Match.Dial], for a client that speaks the given wire version.
func (m *Match) DialWithWire(version int, link nettest.Link, config client.Config) *client.Client {
	m.T.Helper()
	config.OnError = m.report
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	c, err := client.New(m.protocol, config)
	m.Must(err)
	m.Must(nettest.UseWireVersion(c, version))
	m.Net.Join(c, link)
	return c
}

// Join dials a client with the default configuration, and lets time pass until the client is connected.
func (m *Match) Join(link nettest.Link) *client.Client {
	m.T.Helper()
	c := m.Dial(link, client.Config{})
	m.Await(c, client.Connected)
	return c
}

// Await lets time pass until the client is in the given state. It ends the test if the client skips
// that state, or has not reached it in a minute.
func (m *Match) Await(c *client.Client, state client.State) {
	m.T.Helper()
	err := m.Net.Until(time.Minute, func() bool { return c.State() >= state })
	if err != nil || c.State() != state {
		m.T.Fatalf("the client is %v, not %v: %v", c.State(), state, c.Err())
	}
}

// Spawn spawns an entity on the server, or ends the test.
func (m *Match) Spawn(owner world.Peer, parts ...world.Part) world.Entity {
	m.T.Helper()
	e, err := m.World.Spawn(owner, parts...)
	m.Must(err)
	return e
}

// Settle ends the test unless every client reaches the server's state. It then lets ten more snapshots pass,
// because the server keeps resending entities until their last acknowledgements have arrived.
func (m *Match) Settle() {
	m.T.Helper()
	m.Must(m.Net.Settle())
	m.Net.Advance(10 * SnapshotInterval)
}

// ClogStream broadcasts a large Tell, which keeps every client's stream busy for a second.
// Changes that the test makes in that second are merged into one update.
func (m *Match) ClogStream() {
	m.T.Helper()
	m.Must(testgame.TellRPC.Broadcast(m.World, testgame.Tell{Text: strings.Repeat("x", 100_000)}))
	m.Net.Advance(2 * SnapshotInterval)
}

// JoinIgnoringTell returns a connected client that ignores the Tell that [Match.ClogStream] sends.
func (m *Match) JoinIgnoringTell(link nettest.Link) *client.Client {
	m.T.Helper()
	c := m.Join(link)
	testgame.TellRPC.Handle(c.World(), func(world.Call, testgame.Tell) {})
	return c
}

// EachPlayer runs a test twice: for a remote player on a rough link, and for the server's local player.
func EachPlayer(t *testing.T, config server.Config, test func(m *Match, player *world.World)) {
	t.Run("remote", func(t *testing.T) {
		m := NewMatch(t, config)
		test(m, m.Join(RoughLink()).World())
	})
	t.Run("local", func(t *testing.T) {
		m := NewMatch(t, config)
		_, err := m.Server.Local("")
		m.Must(err)
		test(m, m.World)
	})
}

// PeerOf returns the peer that the server has assigned to a client.
func PeerOf(c *client.Client) world.Peer { return c.World().Local() }

// CopyOn returns a client's copy of one of the server's entities. If the client has no copy, the result is not alive.
func CopyOn(c *client.Client, e world.Entity) world.Entity {
	copied, _ := c.World().Find(e.ID())
	return copied
}

// ValueOn returns a client's value of a channel on one of the server's entities.
// It ends the test if the client lacks the entity or the channel.
func ValueOn[T any](m *Match, c *client.Client, channel *world.Channel[T], e world.Entity) T {
	m.T.Helper()
	value := channel.Get(CopyOn(c, e))
	if value != nil {
		return *value
	}
	m.T.Fatalf("the client has no %s on %v", channel.Name(), e)
	return *new(T)
}
