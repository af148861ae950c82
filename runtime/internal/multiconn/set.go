package multiconn

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Set is a client's connections, as its [Router] sees them.
type Set struct {
	topology *topology
	// conns holds the connections that have been opened and not closed.
	conns map[*clientconn.Conn]*Conn
}

// Conn is one connection in a [Set].
type Conn struct {
	set  *Set
	conn *clientconn.Conn
	// control is the server's newest control message, until the router takes it.
	control []byte
}

// Open starts to connect to one more server.
func (s *Set) Open(dialer transport.Dialer, token string) *Conn {
	c := &Conn{set: s, conn: s.topology.session.Dial(dialer, token)}
	s.conns[c.conn] = c
	return c
}

// Home returns the connection that the player's root comes from, or nil.
func (s *Set) Home() *Conn { return s.conns[s.topology.session.ServerOf(entity.RootID)] }

// Report tells the client's OnError of an error.
func (s *Set) Report(err error) { s.topology.session.World.Faults.Report(err) }

func (s *Set) receiveControl(from *clientconn.Conn, control []byte) {
	if c := s.conns[from]; c != nil {
		c.control = slices.Clone(control)
	}
}

// Joined reports whether the connection is open, and its server has sent the world.
func (c *Conn) Joined() bool { return c.conn.State == clientconn.Connected }

// Err returns why the connection has ended, or nil.
func (c *Conn) Err() error { return c.conn.Err }

// Silence returns how long it is since anything arrived.
func (c *Conn) Silence() time.Duration { return c.conn.Silence() }

// Busy reports whether a request is waiting for its answer on this connection.
func (c *Conn) Busy() bool { return c.set.topology.calls.awaitsAnswerFrom(c.conn) }

// TakeControl returns the server's newest control message, or nil if none has come since the last call.
func (c *Conn) TakeControl() []byte {
	control := c.control
	c.control = nil
	return control
}

// Greet sends a server that the client has just joined its first [message.HandOffQuery].
// The answer shows that the server is of a build that answers such queries.
func (c *Conn) Greet() { sendHandOffQuery(c.conn) }

// SendControl sends the server a control message, which must not be empty.
// It does nothing unless the client has joined.
func (c *Conn) SendControl(control []byte) {
	if c.Joined() {
		header := message.FrameHeader{Kind: message.ControlToZone}
		_ = c.conn.Link.PushReliable(header, control) // if the queue is full, the next message replaces this one
	}
}

// Close ends the connection with no goodbye. The entities that came from it go, unless another server sends them soon.
func (c *Conn) Close() {
	s := c.set.topology.session
	c.conn.End(protocol.ConnectionLost)
	if s.Replaced() || c.set.conns[c.conn] == nil {
		return
	}
	delete(c.set.conns, c.conn)
	s.Conns = slices.DeleteFunc(slices.Clone(s.Conns), func(other *clientconn.Conn) bool { return other == c.conn })
	if c.conn.Source != nil {
		c.conn.Source.Abandon(s.NewestTick())
	}
	s.ListPeers()
}
