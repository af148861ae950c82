// Package memory connects a server and clients in one process, with no delay and
// no loss. The two ends may run on different goroutines.
package memory

import (
	"context"
	"io"
	"math"
	"net"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// Listener is both a [transport.Listener] and the [transport.Dialer] that connects to that listener. The zero value is
// ready to use.
type Listener struct {
	backlog backlog.Backlog

	mu sync.Mutex
	// open holds the server's end of each connection that has not been hung up.
	open map[*conn]struct{}
}

// Dial implements [transport.Dialer]. As with a network listener, the connection fails if 1,024 other connections are
// waiting for Accept, or if it is not accepted within 10 seconds.
func (l *Listener) Dial() transport.Conn {
	up := newPipe()
	down := newPipe()
	client := &conn{in: down, out: up}
	server := &conn{in: up, out: down, listener: l}
	l.mu.Lock()
	defer l.mu.Unlock()
	place, err := l.backlog.Reserve()
	if err != nil {
		server.end(nil, err)
		return client
	}
	if l.open == nil {
		l.open = map[*conn]struct{}{}
	}
	l.open[server] = struct{}{}
	place.Offer(server)
	context.AfterFunc(place.Context(), func() {
		server.end(nil, context.Cause(place.Context()))
		l.forget(server)
	})
	return client
}

// Transports implements [transport.Named].
func (l *Listener) Transports() []string { return []string{"memory"} }

// Accept implements [transport.Listener].
func (l *Listener) Accept() transport.Conn { return l.backlog.Accept() }

func (l *Listener) forget(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}

// Close implements [transport.Listener].
func (l *Listener) Close() error {
	l.mu.Lock()
	open := l.open
	l.open = nil
	l.backlog.Close()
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

func newPipe() pipe { return pipe{datagrams: new(queue.Datagrams), stream: queue.NewStream()} }

// conn is one end of a connection. Its in pipe is the other end's out pipe.
type conn struct {
	in  pipe
	out pipe
	// listener is nil for the client's end.
	listener *Listener
}

func (c *conn) Room(time.Duration) int   { return math.MaxInt32 }
func (c *conn) SendDatagram(p []byte)    { c.out.datagrams.Push(p) }
func (c *conn) ReceiveDatagram() []byte  { return c.in.datagrams.Pop() }
func (c *conn) Write(p []byte) bool      { return c.out.stream.Push(p) }
func (c *conn) Receive() ([]byte, error) { return c.in.stream.Take() }
func (c *conn) RemoteAddr() string       { return "memory" }

func (c *conn) Hangup(last []byte) {
	c.end(last, io.EOF)
	if c.listener != nil {
		c.listener.forget(c)
	}
}

// end closes both directions. The other end receives the bytes in last, and then cause as an error.
func (c *conn) end(last []byte, cause error) {
	c.out.stream.End(last, cause)
	c.in.stream.End(nil, net.ErrClosed)
}

func (c *conn) Close() error {
	c.Hangup(nil)
	return nil
}
