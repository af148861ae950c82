package room

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

// maxSeatConns is the most connections that one seat may have open. A player needs two while a new connection replaces
// an old one.
const maxSeatConns = 4

// roomNetwork is the [session.Network] of a room's session, and also that network's [transport.Listener]. It yields the
// connections that have entered the room.
type roomNetwork struct{ room *Room }

// Listen implements [session.Network].
func (n roomNetwork) Listen() (transport.Listener, string, error) {
	return n, n.room.server.config.Address, nil
}

// Dial implements [session.Network]. A session dials only as a guest, which a room's session never is.
func (roomNetwork) Dial(string) transport.Dialer { return nil }

// Accept implements [transport.Listener].
func (n roomNetwork) Accept() transport.Conn {
	r := n.room
	if !r.hasNewConns.Load() {
		return nil
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if len(r.newConns) == 0 {
		r.newConns = nil
		r.hasNewConns.Store(false)
		return nil
	}
	conn := r.newConns[0]
	r.newConns = r.newConns[1:]
	return conn
}

// Close implements [transport.Listener]. The server's own listeners stay open.
func (roomNetwork) Close() error { return nil }

// Transports implements [transport.Named]. It names none, so that no room repeats a warning about a transport.
func (roomNetwork) Transports() []string { return nil }

// seatConn is a connection that has entered a room. It has a mutex, so that the server can end the connection while
// the room is hung.
type seatConn struct {
	seat *seat

	mu   sync.Mutex
	conn transport.Conn
	// unread holds the stream's bytes that arrived before the room accepted the connection.
	unread []byte
	// hungUp is true once either the room or the server has ended the connection.
	hungUp bool
}

// attach passes a connection to the seat's room. The unread bytes are those that followed the request to enter.
func (s *seat) attach(conn transport.Conn, unread []byte) {
	r := s.room
	c := &seatConn{seat: s, conn: conn, unread: bytes.Clone(unread)}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if s.isDropped() {
		c.refuse(refusalIn(context.Cause(s.ctx)))
		return
	}
	if len(s.conns) == maxSeatConns {
		oldest := s.conns[0]
		oldest.refuse(refuse(session.TryAgain, "a later connection has overtaken this one"))
		s.forget(oldest)
	}
	s.LastSeenAt = r.server.id
	s.conns = append(s.conns, c)
	r.newConns = append(r.newConns, c)
	r.hasNewConns.Store(true)
}

// forget removes a connection that has ended. The caller must hold the server's mutex.
func (s *seat) forget(c *seatConn) {
	isIt := func(other *seatConn) bool { return other == c }
	s.conns = slices.DeleteFunc(s.conns, isIt)
	s.room.newConns = slices.DeleteFunc(s.room.newConns, isIt)
}

// refuse ends the connection from outside the room, and tells the client why.
func (c *seatConn) refuse(reason *protocol.Refusal) { c.hangUp(message.AppendGoodbye(nil, reason)) }

func (c *seatConn) hangUp(last []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hungUp {
		c.hungUp = true
		c.conn.Hangup(last)
	}
}

// Hangup implements [transport.Conn]. If the room has turned the player away, it also frees the seat.
func (c *seatConn) Hangup(last []byte) {
	c.hangUp(last)
	server := c.seat.room.server
	server.mu.Lock()
	defer server.mu.Unlock()
	c.seat.forget(c)
	c.seat.dropIfUnused()
}

// Close implements [transport.Conn].
func (c *seatConn) Close() error {
	c.Hangup(nil)
	return c.conn.Close()
}

// errRefused is what the room reads from a connection that the server has ended.
var errRefused = errors.New("the server has ended the connection")

// Receive implements [transport.Conn].
func (c *seatConn) Receive() ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	unread := c.unread
	c.unread = nil
	switch {
	case c.hungUp:
		return nil, errRefused
	case len(unread) > 0:
		return unread, nil
	default:
		return c.conn.Receive()
	}
}

// Write implements [transport.Conn].
func (c *seatConn) Write(p []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hungUp || c.conn.Write(p)
}

// Room implements [transport.Conn].
func (c *seatConn) Room(interval time.Duration) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.Room(interval)
}

// SendDatagram implements [transport.Conn].
func (c *seatConn) SendDatagram(p []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn.SendDatagram(p)
}

// ReceiveDatagram implements [transport.Conn].
func (c *seatConn) ReceiveDatagram() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.ReceiveDatagram()
}

// RemoteAddr implements [transport.Conn].
func (c *seatConn) RemoteAddr() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.RemoteAddr()
}

// Traffic implements [transport.Measured].
func (c *seatConn) Traffic() transport.Traffic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return transport.TrafficOf(c.conn)
}
