// Package remote holds a server's record of one client's connection. That record is what the receiving side,
// package ingest, and the sending side, package replicate, have in common.
package remote

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Group is what all the connections of one server share.
type Group struct {
	// Totals adds up the counters of every connection that there has been. Its Wire covers only the connections that
	// have been removed, because the transports keep the counts of the others.
	Totals status.ServerTotals
	// Faults is where a connection reports an error that is meant for the server's operator.
	Faults *fault.Reporter
	// OnTurnedAway is told of each connection that the server ends before the client has joined.
	OnTurnedAway func(address string, reason *protocol.Refusal)

	// accepted counts the connections that there have been.
	accepted uint64
}

// Conn is one client's connection to a server.
type Conn struct {
	Transport transport.Conn
	// Order is the connection's sequence number. A connection that was accepted later has a higher one.
	Order uint64
	// Player is zero until the client has joined.
	Player protocol.Peer
	// Terms holds the wire version and the client's numbers for channels and RPCs. It is set when the client joins.
	Terms message.Terms
	// Link carries the client's RPCs. It is nil until the client has joined.
	Link *rpc.Link
	// Ended is why the connection ended, or nil while it is open. The server removes an ended connection later, between
	// two phases of a tick.
	Ended error
	// Stats holds the connection's own counters.
	Stats status.PeerStats
	// Totals points at the counters of the connection's [Group].
	Totals *status.ServerTotals

	group *Group
}

// NewConn returns the record for a connection that has just been accepted.
func (g *Group) NewConn(t transport.Conn) *Conn {
	g.accepted++
	return &Conn{Transport: t, Order: g.accepted, Totals: &g.Totals, group: g}
}

// Joined reports whether the client has passed the handshake, even if its connection has ended since.
func (c *Conn) Joined() bool { return c.Player != 0 }

// Active reports whether the client has joined and is still connected.
func (c *Conn) Active() bool { return c.Joined() && c.Ended == nil }

func (c *Conn) String() string {
	if !c.Joined() {
		return "client at " + c.Transport.RemoteAddr()
	}
	return fmt.Sprintf("peer %d", c.Player)
}

// Report tells the game's OnError of an error on this connection.
func (c *Conn) Report(err error) { c.group.Faults.Report(fmt.Errorf("%v: %w", c, err)) }

// CountSent counts bytes that were handed to the transport.
func (c *Conn) CountSent(bytes int) {
	c.Stats.BytesSent += uint64(bytes)
	c.Totals.BytesSent += uint64(bytes)
}

// CountReceived counts bytes that came from the transport.
func (c *Conn) CountReceived(bytes int) {
	c.Stats.BytesReceived += uint64(bytes)
	c.Totals.BytesReceived += uint64(bytes)
}

// Lose ends a connection whose other end has gone.
func (c *Conn) Lose(reason error) {
	c.Ended = reason
	c.Transport.Hangup(nil)
}

// Drop ends the connection and tells the client why, unless the connection has ended already.
func (c *Conn) Drop(reason *protocol.Refusal) {
	if c.Ended != nil {
		return
	}
	c.Ended = reason
	c.Transport.Hangup(message.AppendGoodbye(nil, reason))
	if !c.Joined() {
		c.group.OnTurnedAway(c.Transport.RemoteAddr(), reason)
	}
}

// Refuse drops the connection over an error. If the error is a refusal, the client is told its code and text.
// Any other error goes to OnError, and the client is told only the fallback code, or INTERNAL after a panic.
func (c *Conn) Refuse(err error, fallback protocol.Code) {
	refusal, _ := errors.AsType[*protocol.Refusal](err)
	if refusal == nil {
		refusal = &protocol.Refusal{Code: fallback}
		if errors.Is(err, fault.ErrPanic) {
			refusal.Code = protocol.Internal
		}
		c.Report(err)
	}
	if refusal.Code == protocol.Malformed || refusal.Code == protocol.TooLarge {
		c.Totals.Malformed++
	}
	if !c.Joined() {
		c.Totals.Refused++
	}
	c.Drop(refusal)
}

// DropOverLimit drops a client because the game has passed one of the runtime's limits. The fault is not the
// client's, so OnError is told too.
func (c *Conn) DropOverLimit(format string, args ...any) {
	refusal := &protocol.Refusal{Code: protocol.TooLarge, Reason: fmt.Sprintf(format, args...)}
	if c.Ended == nil {
		c.Report(refusal)
	}
	c.Drop(refusal)
}
