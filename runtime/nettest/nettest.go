// Package nettest runs a server and its clients over a simulated network, in
// virtual time. The same seed and the same calls give the same run, byte for byte.
//
//net:layer adapter
package nettest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
)

// SeedVariable names the environment variable that overrides the seed of [ForTest].
const SeedVariable = "NETGEN_SEED"

// ErrTimeout is returned by [Net.Until] when its limit passes.
var ErrTimeout = errors.New("the condition was not met in time")

// Net is a network with one server, or with several machines.
type Net struct {
	server *server.Server
	seed   uint64
	random *rand.Rand

	now       time.Duration
	nextTick  time.Duration
	events    events
	scheduled uint64

	connections []*connection
	machines    []*Machine
	accepting   []*end
	intercept   func(*Packet) bool
}

// New returns a network that the server listens on. Time passes only in
// [Net.Advance], [Net.Until] and [Net.Settle], which update the server and the clients.
func New(s *server.Server, seed uint64) *Net {
	n := &Net{server: s, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	s.Listen(listener{n})
	return n
}

// TB is the part of [testing.TB] that [ForTest] uses.
type TB interface {
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// ForTest is [New] for a test. It prints the seed if the test fails, and takes
// another from [SeedVariable] if that is set.
func ForTest(t TB, s *server.Server, seed uint64) *Net {
	if text := os.Getenv(SeedVariable); text != "" {
		var err error
		if seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatalf("%s=%q is not a whole number", SeedVariable, text)
		}
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to replay this network: %s=%d", SeedVariable, seed)
		}
	})
	return New(s, seed)
}

// Now returns the virtual time.
func (n *Net) Now() time.Time { return epoch().Add(n.now) }

func epoch() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) }

// Join connects a client over a link. A client that was joined before connects anew.
func (n *Net) Join(c *client.Client, link Link) {
	for _, w := range n.connections {
		if w.client == c {
			w.client = nil
		}
	}
	w := n.connect(link)
	w.client = c
	c.Connect(dialer{w.near})
}

// Dial returns a bare connection to the server, for playing a client that breaks the rules.
func (n *Net) Dial(link Link) transport.Conn { return n.connect(link).near }

func (n *Net) connectionOf(c *client.Client) *connection {
	at := slices.IndexFunc(n.connections, func(w *connection) bool { return w.client == c })
	if at < 0 {
		panic("nettest: the client has not joined this network")
	}
	return n.connections[at]
}

// SetLink changes a client's link. Packets on their way are not affected.
func (n *Net) SetLink(c *client.Client, link Link) { n.connectionOf(c).link = link }

// Pause stops updating a client, as if its process had hung, or starts again.
func (n *Net) Pause(c *client.Client, paused bool) { n.connectionOf(c).paused = paused }

// Drop breaks a client's connection. Both ends learn of it at once.
func (n *Net) Drop(c *client.Client) { n.connectionOf(c).sever() }

// Packet is a datagram or a piece of the stream, as it is sent.
type Packet struct {
	Client   *client.Client // nil for a connection from [Net.Dial]
	ToServer bool
	Stream   bool
	Data     []byte
}

// Intercept shows every later packet to inspect, which may change its Data, or
// return false to lose it. Lost stream data is sent again. Nil ends the interception.
func (n *Net) Intercept(inspect func(*Packet) (deliver bool)) { n.intercept = inspect }

// Advance lets d pass.
func (n *Net) Advance(d time.Duration) { n.run(d, func() bool { return false }) }

// Until lets time pass until done reports true, and at most for limit.
func (n *Net) Until(limit time.Duration, done func() bool) error {
	if !n.run(limit, done) {
		return fmt.Errorf("%w: %v, with seed %d", ErrTimeout, limit, n.seed)
	}
	return nil
}
