package clientconn

import (
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Conn is a session's connection to one server.
type Conn struct {
	Transport transport.Conn
	State     State
	// Err is why the connection is [Disconnected], or nil.
	Err error
	// Source holds what this server has sent about its entities. It is nil until the server's welcome has arrived.
	Source *replica.Source
	// Link carries the connection's RPCs. It is nil until the server's first message of changes has arrived.
	Link *rpc.Link

	session *Session
	// version is the wire version that the connection speaks.
	version message.Version
	inbox   message.Inbox
	// heldWelcome is the server's welcome for as long as the session shows the old world. Otherwise it is nil.
	heldWelcome []byte
	// heardAt is when anything last arrived. It is zero before the session's first update.
	heardAt time.Time
	// datagram is the datagram that is being received.
	datagram message.SnapshotDatagram
	sender   sender

	// predicted is how far the client has compared its prediction with this server's states.
	predicted predict.Server
	arrivals  predict.Arrivals
	rateCheck predict.RateCheck
}

// Dial opens another connection, and sends the hello.
func (s *Session) Dial(dialer transport.Dialer, token string) *Conn {
	hello := message.NewHello(s.World.WireVersion, s.World.Protocol.Identities(), token)
	c := &Conn{Transport: dialer.Dial(), State: Connecting, session: s, version: hello.Version, heardAt: s.Now}
	c.sender = sender{conn: c, datagram: message.ClientDatagramWriter{Version: c.version, Timed: s.World.IsTimed(nil)}}
	s.Conns = append(slices.Clip(s.Conns), c)
	named, _ := dialer.(transport.Named)
	s.Transports = transport.NamesOf(named)

	hello.Write(c.sender.outbox.Begin())
	c.sender.flush(c.Transport)
	return c
}

// IsOpen reports whether the connection has not ended.
func (c *Conn) IsOpen() bool { return c.State != Disconnected }

// Silence returns how long it is since anything arrived.
func (c *Conn) Silence() time.Duration { return c.session.Now.Sub(c.heardAt) }

// End ends the connection, unless it has ended already. It says goodbye only if the player is leaving.
func (c *Conn) End(reason error) {
	if !c.IsOpen() {
		return
	}
	var last []byte
	if c.session.leaving {
		last = c.sender.farewell()
	}
	c.State = Disconnected
	c.Err = reason
	c.Transport.Hangup(last)
	status.AddWire(&c.session.stats.Wire, transport.TrafficOf(c.Transport))
	c.session.topology.Lost(c, reason)
	if c.Link != nil {
		c.Link.Close(reason)
	}
}

// checkAlive ends the connection if the server has stopped reading or sending.
func (c *Conn) checkAlive() {
	if finder := c.session.finder; finder != nil && finder.IsFindingRoom() {
		c.heardAt = c.session.Now
	}
	timeout := c.session.Config.Timeout
	switch {
	case c.Link != nil && c.Link.Overflowed:
		c.End(&protocol.Refusal{Code: protocol.QueueFull, Reason: "the server stopped reading"})
	case c.Silence() > timeout:
		c.End(&protocol.Refusal{Code: protocol.TimedOut, Reason: fmt.Sprintf("the server was silent for %v", timeout)})
	}
}
