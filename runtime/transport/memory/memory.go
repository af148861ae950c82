// Package memory connects a server and clients in one process, with no delay and
// no loss. The two ends may run on different goroutines.
package memory

import (
	"io"
	"math"
	"net"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// Listener is a [transport.Listener], and the [transport.Dialer] that reaches it.
// The zero value is ready to use.
type Listener struct {
	mu      sync.Mutex
	waiting []*conn
	open    map[*conn]struct{} // the server's ends
	closed  bool
}

// Dial implements [transport.Dialer].
func (l *Listener) Dial() transport.Conn {
	up, down := newPipe(), newPipe()
	client, server := &conn{in: down, out: up}, &conn{in: up, out: down, listener: l}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		down.stream.End(nil, net.ErrClosed)
		return client
	}
	if l.open == nil {
		l.open = map[*conn]struct{}{}
	}
	l.waiting, l.open[server] = append(l.waiting, server), struct{}{}
	return client
}

// Transports implements [transport.Named].
func (l *Listener) Transports() []string { return []string{"memory"} }

// Accept implements [transport.Listener].
func (l *Listener) Accept() transport.Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		return nil
	}
	c := l.waiting[0]
	l.waiting[0], l.waiting = nil, l.waiting[1:]
	return c
}

// Close implements [transport.Listener].
func (l *Listener) Close() error {
	l.mu.Lock()
	open := l.open
	l.waiting, l.open, l.closed = nil, nil, true
	l.mu.Unlock()
	for c := range open {
		c.Hangup(nil)
	}
	return nil
}

// pipe is one direction of a connection.
type pipe struct {
	datagrams *queue.Datagrams
	stream    *queue.Stream
}

func newPipe() pipe { return pipe{queue.NewDatagrams(), queue.NewStream()} }

type conn struct {
	in, out  pipe
	listener *Listener // of the server's end
}

func (c *conn) Room(time.Duration) int   { return math.MaxInt32 }
func (c *conn) SendDatagram(p []byte)    { c.out.datagrams.Push(p) }
func (c *conn) ReceiveDatagram() []byte  { return c.in.datagrams.Pop() }
func (c *conn) Write(p []byte) bool      { return c.out.stream.Push(p) }
func (c *conn) Receive() ([]byte, error) { return c.in.stream.Take() }
func (c *conn) RemoteAddr() string       { return "memory" }

func (c *conn) Hangup(last []byte) {
	c.out.stream.End(last, io.EOF)
	c.in.stream.End(nil, net.ErrClosed)
	if l := c.listener; l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, c)
	}
}

func (c *conn) Close() error {
	c.Hangup(nil)
	return nil
}
