package lag

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/transport"
)

// conn wraps a connection, and passes its traffic through a delay queue in each direction.
type conn struct {
	transport.Conn
	network *Network
	// listener is nil for a connection that was dialled.
	listener     *listener
	datagramsIn  delayQueue
	datagramsOut delayQueue
	streamIn     delayQueue
	// ended is the error from the wrapped connection's Receive. It is reported once streamIn is empty.
	ended error

	// mu guards streamOut, because the listener's Close may call Hangup from another goroutine.
	mu        sync.Mutex
	streamOut delayQueue
}

// leaveListener removes a connection that has ended from its listener's set of open connections.
func (c *conn) leaveListener() {
	if l := c.listener; l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, c)
	}
}

// flush passes the outgoing packets that are due to the wrapped connection.
func (c *conn) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.streamOut.ready() {
		accepted := c.Conn.Write(c.streamOut.packets[0].data)
		if !accepted {
			break
		}
		c.streamOut.pop()
	}
	for c.datagramsOut.ready() {
		c.Conn.SendDatagram(c.datagramsOut.pop())
	}
}

func (c *conn) SendDatagram(p []byte) {
	c.datagramsOut.addDatagram(c.network, p)
	c.flush()
}

func (c *conn) Write(p []byte) bool {
	defer c.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streamOut.bytes >= transport.StreamBuffer {
		return false
	}
	c.streamOut.addStream(c.network, p)
	return true
}

func (c *conn) ReceiveDatagram() []byte {
	for p := c.Conn.ReceiveDatagram(); p != nil; p = c.Conn.ReceiveDatagram() {
		c.datagramsIn.addDatagram(c.network, p)
	}
	if !c.datagramsIn.ready() {
		return nil
	}
	return c.datagramsIn.pop()
}

func (c *conn) Receive() (all []byte, err error) {
	c.flush()
	if c.ended == nil && c.streamIn.bytes < transport.StreamBuffer {
		var data []byte
		data, c.ended = c.Conn.Receive()
		if len(data) > 0 {
			c.streamIn.addStream(c.network, data)
		}
		if c.ended != nil {
			c.leaveListener()
		}
	}
	for c.streamIn.ready() {
		all = append(all, c.streamIn.pop()...)
	}
	if len(all) == 0 && len(c.streamIn.packets) == 0 {
		return nil, c.ended
	}
	return all, nil
}

// Hangup sends all delayed stream data immediately, because the runtime will not poll this connection again.
func (c *conn) Hangup(last []byte) {
	c.leaveListener()
	c.mu.Lock()
	defer c.mu.Unlock()
	var rest []byte
	for _, p := range c.streamOut.packets {
		rest = append(rest, p.data...)
	}
	c.streamOut = delayQueue{}
	c.Conn.Hangup(append(rest, last...))
}

// Traffic implements [transport.Measured].
func (c *conn) Traffic() transport.Traffic { return transport.TrafficOf(c.Conn) }

func (c *conn) Close() error {
	c.Hangup(nil)
	return c.Conn.Close()
}
