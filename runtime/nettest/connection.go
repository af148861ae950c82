package nettest

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
)

var errDropped = errors.New("the link was dropped")

// connection joins a client to the server, or one machine to another.
type connection struct {
	net *Net
	// number is the connection's index in Net.connections.
	number int
	// link is the quality of a connection between a client and the server. A connection between two machines ignores
	// this field: see [connection.currentLink].
	link Link
	// near is the endpoint of the side that dialled, which is the client.
	near *endpoint
	// far is the endpoint of the side that accepts, which is the server.
	far *endpoint
	// from is the machine that dialled. It is nil unless the connection joins two machines.
	from *Machine
	// to is the machine that was dialled. It is nil unless the connection joins two machines.
	to *Machine

	// client is the client that the network updates for this connection. It is nil if the connection
	// did not come from [Net.Join], or if the client has since joined again.
	client *client.Client
	// needsUpdate is set when something has arrived for the client or the server has ticked,
	// and is cleared when the client is updated.
	needsUpdate bool
	// paused keeps the network from updating the client.
	paused bool
}

// connect makes a connection and offers it to the server's listener.
func (n *Net) connect(link Link) *connection {
	conn := n.newConnection(link)
	n.backlog = append(n.backlog, conn.far)
	return conn
}

func (n *Net) newConnection(link Link) *connection {
	conn := &connection{net: n, number: len(n.connections), link: link}
	conn.near = &endpoint{conn: conn}
	conn.far = &endpoint{conn: conn, other: conn.near}
	conn.near.other = conn.far
	n.connections = append(n.connections, conn)
	return conn
}

// currentLink returns the link that applies to a packet that is sent at this moment. Between two machines, that is the
// Link of the machine that dialled, combined with the other machine's CutUp and CutDown. A crash cuts both directions.
func (c *connection) currentLink() Link {
	if c.from == nil {
		return c.link
	}
	link := c.from.Link
	crashed := c.from.crashed || c.to.crashed
	link.CutUp = link.CutUp || c.to.Link.CutDown || crashed
	link.CutDown = link.CutDown || c.to.Link.CutUp || crashed
	return link
}

// drop ends the connection at both endpoints at once. Lost stream data is not sent again.
func (c *connection) drop() {
	for _, e := range []*endpoint{c.near, c.far} {
		e.shut(errDropped)
		e.giveUpAt = c.net.now
	}
	c.needsUpdate = true
}

// endpoint is one side of a connection, and implements [transport.Conn].
type endpoint struct {
	conn *connection
	// other is the endpoint on the opposite side.
	other *endpoint

	// datagrams holds the datagrams that have arrived and that ReceiveDatagram has not returned yet.
	datagrams [][]byte
	// stream holds the stream data that has arrived in order and that Receive has not returned yet.
	stream []byte
	// unread counts the bytes in stream, plus the stream bytes on their way to this endpoint.
	// The other endpoint's Write uses the count for flow control.
	unread int
	// ended is the error that Receive returns once stream is empty. It is nil while the connection is open.
	ended error

	// inFlight holds, in order, the segments that this endpoint has sent and the other cannot read yet.
	inFlight []*segment
	// idleAt is the virtual time at which a link with limited bandwidth will have sent all that is queued here.
	idleAt time.Duration
	// hungUp is true once this endpoint accepts no more data to send.
	hungUp bool
	// giveUpAt is the virtual time at which an endpoint that has hung up stops resending lost segments.
	giveUpAt time.Duration
}

// wake notes that data has arrived at the endpoint. A client is then updated at once,
// whereas the server finds the data on its next tick.
func (e *endpoint) wake() {
	if e == e.conn.near {
		e.conn.needsUpdate = true
	}
}

// shut stops the endpoint from sending. The cause becomes the error of Receive, unless Receive has one already.
func (e *endpoint) shut(cause error) {
	e.hungUp = true
	if e.ended == nil {
		e.ended = cause
	}
}

// RemoteAddr returns a made-up address whose port is the connection's number.
// On a machine that accepted the connection, the host is the name of the machine that dialled.
func (e *endpoint) RemoteAddr() string {
	if e.conn.from != nil && e == e.conn.far {
		return fmt.Sprintf("%s:%d", e.conn.from.name, e.conn.number)
	}
	return fmt.Sprintf("nettest:%d", e.conn.number)
}

// dialer is the [transport.Dialer] that hands a client the connection which [Net.Join] has made.
type dialer struct{ conn *endpoint }

func (d dialer) Dial() transport.Conn { return d.conn }

func (dialer) Transports() []string { return []string{"nettest"} }

// listener is the [transport.Listener] of the network's server.
type listener struct{ net *Net }

func (listener) Transports() []string { return []string{"nettest"} }

func (l listener) Accept() transport.Conn {
	if len(l.net.backlog) == 0 {
		return nil
	}
	accepted := l.net.backlog[0]
	l.net.backlog = l.net.backlog[1:]
	return accepted
}

func (l listener) Close() error {
	for _, conn := range l.net.connections {
		conn.far.Hangup(nil)
	}
	return nil
}
