package async

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
)

// Acceptor is the part of a listener that all network transports share. It runs the listener's connections, and holds
// each new connection until the server accepts it.
type Acceptor struct {
	backlog backlog.Backlog
	// lingering counts the connections that the server has hung up and whose clients have not finished reading.
	lingering atomic.Int64

	// mu ensures that no connection is added to serving after Close has begun to wait.
	mu sync.Mutex
	// ctx is done once the acceptor is closed.
	ctx context.Context
	// stop cancels ctx.
	stop context.CancelFunc
	// serving counts the calls of Serve that are running.
	serving sync.WaitGroup
}

// NewAcceptor returns an open acceptor.
func NewAcceptor() *Acceptor {
	a := &Acceptor{}
	a.ctx, a.stop = context.WithCancel(context.Background())
	return a
}

// Reserve returns a place in the backlog for a client that has begun to connect. It fails if the backlog is full, or if
// too many connections are lingering.
func (a *Acceptor) Reserve() (*backlog.Place, error) {
	// A client that the server has refused can keep its connection lingering by never reading the refusal. This limit
	// stops such clients from piling up.
	if a.lingering.Load() >= limits.MaxPendingHandshakes {
		return nil, backlog.ErrFull
	}
	return a.backlog.Reserve()
}

// Waiting returns how many clients have begun to connect and have not been accepted.
func (a *Acceptor) Waiting() int { return a.backlog.Len() }

// Accept implements [transport.Listener].
func (a *Acceptor) Accept() transport.Conn { return a.backlog.Accept() }

// Serve calls establish to finish setting up the connection that holds place. It then offers the connection to the
// server, and blocks until the connection ends.
func (a *Acceptor) Serve(place *backlog.Place, address string, establish func(context.Context) (Link, error)) error {
	if !a.beginServing() {
		return net.ErrClosed
	}
	defer a.serving.Done()

	link, err := establish(place.Context())
	if err != nil {
		return err
	}
	c := newConn(address, &a.lingering)
	c.link.Store(&link)

	stopWatchingEviction := context.AfterFunc(place.Context(), c.cancel)
	defer stopWatchingEviction()
	stopWatchingClose := context.AfterFunc(a.ctx, func() { c.Hangup(nil) })
	defer stopWatchingClose()

	place.Offer(c)
	c.serve(link)
	return nil
}

// beginServing adds one to a.serving, or reports false if the acceptor is closed.
func (a *Acceptor) beginServing() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() != nil {
		return false
	}
	a.serving.Add(1)
	return true
}

// Close hangs up every connection, and waits for them to end.
func (a *Acceptor) Close() {
	a.backlog.Close()
	a.mu.Lock()
	a.stop()
	a.mu.Unlock()
	a.serving.Wait()
}
