// Package lean moves a connection's datagrams to SRTP (RFC 3711), which costs a server far less than QUIC's datagrams
// do. docs/wire.md specifies the protocol.
//
// The carrier is the QUIC connection or the WebSocket that a client joined with. It delivers the keys, keeps the
// reliable stream, and carries the datagrams whenever SRTP is not getting through. A [Link] wraps a carrier. A path is
// one connection's exchange of SRTP packets, and a [Port] is the UDP port that many paths share.
//
// A connection has no goroutine or timer of its own here. Its work is done when the game polls it, or when a packet is
// delivered.
package lean

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

const (
	// Protocol is the ALPN protocol, and the WebSocket subprotocol, with which a client asks for the lean path.
	Protocol = "netgen-lean"
	// PathName is the name of the lean path in a [transport.Traffic].
	PathName = "srtp"
	// updateInterval is how often a link is updated if the game only sends on it, and never receives.
	updateInterval = 5 * time.Millisecond
)

// Link is an [async.Link] that sends its datagrams on the lean path when it can, and on its carrier when it cannot.
type Link struct {
	// Link is the carrier.
	async.Link
	role role
	// inbox holds the datagrams that have arrived by either path.
	inbox queue.Datagrams
	// written counts the bytes that were written to the stream since the last call of Room.
	written atomic.Int64
	// updatedAt is when update last ran, on the clock of the path's port.
	updatedAt time.Duration
	// carried is scratch memory for a datagram that is sent on the carrier.
	carried []byte

	// path holds nil until the keys have been exchanged.
	path atomic.Pointer[path]
	// mu ensures that no path is added to its port after Abort.
	mu      sync.Mutex
	aborted bool
}

// role is what differs between the server's end of a link and the client's.
type role interface {
	// handle acts on a carrier's datagram that is not the game's.
	handle(carriedKind byte, body []byte)
	// beforePath is called on each update while the link has no path.
	beforePath()
	// moved is called on each update for a short while after the client's address has changed.
	moved(now time.Duration)
	// close releases what the role holds.
	close()
}

// update reads what has arrived on both paths, and does whatever the passing of time calls for.
func (l *Link) update() {
	l.readCarrier()
	p := l.path.Load()
	if p == nil {
		l.role.beforePath()
		return
	}
	l.updatedAt = p.port.poll()
	if movedAt := p.update(l.updatedAt); movedAt > 0 && l.updatedAt-movedAt < nudgePeriod {
		l.role.moved(l.updatedAt)
	}
}

// readCarrier handles the datagrams that have arrived on the carrier. It reads no more than the carrier can hold, so
// that a sender who keeps up with it cannot hold up the game.
func (l *Link) readCarrier() {
	for range transport.DatagramBuffer {
		datagram := l.Link.ReceiveDatagram()
		switch {
		case datagram == nil:
			return
		case len(datagram) == 0:
			// A datagram with no kind is ignored.
		case datagram[0] == carriedData:
			l.inbox.Push(datagram[1:])
		default:
			l.role.handle(datagram[0], datagram[1:])
		}
	}
}

// currentPath returns the link's path, which may be nil, and the time. It first updates the link if that is overdue.
func (l *Link) currentPath() (*path, time.Duration) {
	p := l.path.Load()
	if p == nil {
		l.update()
		return nil, 0
	}
	now := p.port.now()
	if now-l.updatedAt >= updateInterval {
		l.update()
		now = l.updatedAt
	}
	return p, now
}

// ReceiveDatagram implements [async.Link].
func (l *Link) ReceiveDatagram() []byte {
	if datagram := l.inbox.Pop(); datagram != nil {
		return datagram
	}
	l.update()
	return l.inbox.Pop()
}

// SendDatagram implements [async.Link].
func (l *Link) SendDatagram(datagram []byte) {
	if p, now := l.currentPath(); p != nil && p.sendDatagram(datagram, now) {
		return
	}
	l.carried = append(append(l.carried[:0], carriedData), datagram...)
	l.Link.SendDatagram(l.carried)
}

// Room implements [async.Link].
func (l *Link) Room(interval time.Duration) int {
	written := l.written.Swap(0)
	p, _ := l.currentPath()
	if p == nil {
		return l.Link.Room(interval)
	}
	room, isUp := p.room(interval)
	if !isUp {
		return l.Link.Room(interval)
	}
	if room == 0 || written == 0 {
		return room
	}
	// The runtime shares the room between datagrams and the stream. The stream's bytes never widen the lean path's
	// window, so a busy stream, such as a join to a large world, is also given what the carrier can take.
	return room + int(min(2*written, int64(l.Link.Room(interval)), maxWindow*16))
}

// Write implements [async.Link].
func (l *Link) Write(p []byte) (int, error) {
	l.written.Add(int64(len(p)))
	return l.Link.Write(p)
}

// IsUp reports whether datagrams are taking the lean path. Any goroutine may call it.
func (l *Link) IsUp() bool {
	_, isUp := l.pathStatus()
	return isUp
}

func (l *Link) pathStatus() (transport.Traffic, bool) {
	if p := l.path.Load(); p != nil {
		return p.status()
	}
	return transport.Traffic{}, false
}

// Traffic implements [async.Link].
func (l *Link) Traffic() transport.Traffic {
	total := l.Link.Traffic()
	own, isUp := l.pathStatus()
	total.BytesSent += own.BytesSent
	total.BytesReceived += own.BytesReceived
	total.Rejected += own.Rejected
	if isUp {
		total.Path = PathName
	}
	return total
}

// newPath returns a path for this link. It is not in use until it has been passed to attach.
func (l *Link) newPath(port *Port, keys credentials, isServer bool) (p *path, err error) {
	p = &path{
		port:       port,
		id:         keys.ID,
		isServer:   isServer,
		inbox:      &l.inbox,
		congestion: newCongestion(isServer, port.now()),
	}
	if isServer {
		p.cipher, err = newCipher(keys.FromServer, keys.FromClient)
	} else {
		p.cipher, err = newCipher(keys.FromClient, keys.FromServer)
	}
	return p, err
}

// attach registers a path with its port and starts to use it, unless the link has been aborted.
func (l *Link) attach(p *path, register func(*path)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.aborted {
		register(p)
		l.path.Store(p)
	}
}

// Abort implements [async.Link].
func (l *Link) Abort() {
	l.mu.Lock()
	l.aborted = true
	l.mu.Unlock()
	if p := l.path.Load(); p != nil {
		p.port.remove(p)
	}
	l.role.close()
	l.Link.Abort()
}
