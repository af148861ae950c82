// Package backlog holds a listener's new connections until the server accepts them. It limits how many connections can
// wait, and for how long.
package backlog

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
)

var (
	// ErrFull is returned for a new connection when too many connections are already waiting.
	ErrFull = errors.New("too many clients are joining at once")
	// ErrTimedOut is the cause with which a connection is evicted when it has waited too long.
	ErrTimedOut = errors.New("the server did not accept the connection in time")
)

// Backlog holds one listener's waiting connections. The zero Backlog is empty and open.
type Backlog struct {
	mu sync.Mutex
	// places has an entry for each connection, from its first packet until it is accepted.
	places map[*Place]struct{}
	// ready lists the places whose connections are established and can be accepted, oldest first.
	ready  []*Place
	closed bool
}

// Place is one connection's entry in a [Backlog].
type Place struct {
	backlog *Backlog
	// ctx is cancelled when the connection is evicted from the backlog.
	ctx context.Context
	// evict cancels ctx, with the reason for the eviction.
	evict context.CancelCauseFunc
	// expiry evicts the connection if it is not accepted within the handshake timeout.
	expiry *time.Timer
	// conn is nil until the connection is established. The backlog's mutex guards it.
	conn transport.Conn
}

// Reserve returns a place for a new connection. It fails with [ErrFull], or with [net.ErrClosed] after Close.
func (b *Backlog) Reserve() (*Place, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, net.ErrClosed
	}
	if len(b.places) >= limits.MaxPendingHandshakes {
		return nil, ErrFull
	}
	if b.places == nil {
		b.places = map[*Place]struct{}{}
	}

	p := &Place{backlog: b}
	p.ctx, p.evict = context.WithCancelCause(context.Background())
	p.expiry = time.AfterFunc(limits.HandshakeTimeout, p.expire)
	b.places[p] = struct{}{}
	return p, nil
}

// Len returns how many places are taken.
func (b *Backlog) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.places)
}

// Accept returns the oldest established connection and frees its place. It returns nil if there is none.
func (b *Backlog) Accept() transport.Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.ready) == 0 {
		return nil
	}
	p := b.ready[0]
	b.remove(p)
	return p.conn
}

// Close refuses new connections, and evicts every connection that is not yet established. Established connections are
// left for the listener to hang up, along with the connections that the server has accepted.
func (b *Backlog) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for p := range b.places {
		b.remove(p)
		if p.conn == nil {
			p.evict(net.ErrClosed)
		}
	}
}

// remove frees a place, and reports whether the place was still in the backlog. The caller must hold the mutex.
func (b *Backlog) remove(p *Place) bool {
	_, held := b.places[p]
	delete(b.places, p)
	p.expiry.Stop()
	if at := slices.Index(b.ready, p); at >= 0 {
		b.ready = slices.Delete(b.ready, at, at+1)
	}
	return held
}

// Context returns a context that is cancelled when the connection is evicted. The listener must then close the
// connection. The context is never cancelled for a connection that the server has accepted.
func (p *Place) Context() context.Context { return p.ctx }

// Offer makes an established connection available to [Backlog.Accept]. It does nothing if the place has been evicted.
func (p *Place) Offer(conn transport.Conn) {
	b := p.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, held := b.places[p]; held {
		p.conn = conn
		b.ready = append(b.ready, p)
	}
}

// Abandon frees the place of a connection that ended before it was established. After Offer it does nothing, because
// the server must still be able to read what the client sent before leaving.
func (p *Place) Abandon() {
	p.backlog.mu.Lock()
	defer p.backlog.mu.Unlock()
	if p.conn == nil {
		p.backlog.remove(p)
		p.evict(net.ErrClosed)
	}
}

func (p *Place) expire() {
	p.backlog.mu.Lock()
	defer p.backlog.mu.Unlock()
	if p.backlog.remove(p) {
		p.evict(ErrTimedOut)
	}
}
