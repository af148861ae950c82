// Package nettest runs a server and its clients over a simulated network, in
// virtual time. The same seed and the same calls give the same run, byte for byte.
//
//net:layer adapter
package nettest

import (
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

// Net is a simulated network. It has either one server, from [New], or several machines, from [Open].
type Net struct {
	// server is nil on a network from [Open].
	server *server.Server
	seed   uint64
	// random decides every delay, loss and duplicate, and is the only source of chance in a run.
	random *rand.Rand

	// now is the virtual time, measured from [startTime].
	now time.Duration
	// nextTick is the virtual time at which the server must next be updated.
	nextTick time.Duration
	// events holds what is scheduled to happen, such as the arrival of a packet.
	events eventQueue
	// scheduled counts the events that were ever scheduled.
	scheduled uint64

	// connections holds every connection that was ever made, including closed ones.
	connections []*connection
	machines    []*Machine
	// backlog holds the server's ends of the connections that the server has not accepted yet.
	backlog []*endpoint
	// intercept is the function that was given to [Net.Intercept], or nil.
	intercept func(*Packet) bool
}

// New returns a network that the server listens on. Time passes only in
// [Net.Advance], [Net.Until] and [Net.Settle], which update the server and the clients.
func New(s *server.Server, seed uint64) *Net {
	n := &Net{server: s, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	s.Listen(listener{n})
	return n
}

// TB is the part of [testing.TB] that [ForTest] and [RecordSteps] use.
type TB interface {
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// ForTest is [New] for a test. If the test fails, the seed is logged. If the environment
// variable that [SeedVariable] names is set, its value replaces the seed.
func ForTest(t TB, s *server.Server, seed uint64) *Net {
	if text := os.Getenv(SeedVariable); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		if err != nil {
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

// Join connects a client to the server over a link. A client that has joined before gets a new connection.
func (n *Net) Join(c *client.Client, link Link) {
	for _, conn := range n.connections {
		if conn.client == c {
			conn.client = nil
		}
	}
	conn := n.connect(link)
	conn.client = c
	c.Connect(dialer{conn.near})
}

// Dial returns a connection to the server that has no client behind it. A test can use the connection
// to send bytes that a real client would not.
func (n *Net) Dial(link Link) transport.Conn { return n.connect(link).near }

// connectionOf returns a client's newest connection. It panics if the client never joined.
func (n *Net) connectionOf(c *client.Client) *connection {
	index := slices.IndexFunc(n.connections, func(conn *connection) bool { return conn.client == c })
	if index < 0 {
		panic("nettest: the client has not joined this network")
	}
	return n.connections[index]
}

// SetLink changes a client's link. Packets that are already on their way are not affected.
func (n *Net) SetLink(c *client.Client, link Link) { n.connectionOf(c).link = link }

// Pause stops updating a client, as if its process had hung. With paused false, the updates resume.
func (n *Net) Pause(c *client.Client, paused bool) { n.connectionOf(c).paused = paused }

// Drop breaks a client's connection. The client and the server both learn of the break at once.
func (n *Net) Drop(c *client.Client) { n.connectionOf(c).drop() }

// Packet is a datagram or a segment of the stream, at the moment when it is sent.
type Packet struct {
	// Client is the client that sends or receives the packet. It is nil for a connection from [Net.Dial].
	Client *client.Client
	// ToServer is true if the client sends the packet, and false if the server does.
	ToServer bool
	// Stream is true for a segment of the stream, and false for a datagram.
	Stream bool
	Data   []byte
}

// Intercept passes every later packet to the inspect function, which may change the packet's Data, or return false to
// lose the packet. Lost stream data is sent again. A nil inspect ends the interception.
func (n *Net) Intercept(inspect func(*Packet) (deliver bool)) { n.intercept = inspect }
