package quic

import (
	"context"
	"io"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

// datagramCarrier sends and receives datagrams. A QUIC connection and a WebTransport session both implement it.
type datagramCarrier interface {
	SendDatagram(p []byte) error
	ReceiveDatagram(ctx context.Context) ([]byte, error)
}

// link is an [async.Link] on a QUIC connection or on a WebTransport session.
type link struct {
	// ReadWriteCloser is the stream. Its Close method ends only the outgoing direction.
	io.ReadWriteCloser
	*async.Datagrams
	conn  *quicgo.Conn
	pacer pacer
	// name is the transport's name.
	name string
	// endpoint is what the connection runs on.
	endpoint *endpoint
	// ownsEndpoint is true for a dialled link, which releases its endpoint when it is closed.
	ownsEndpoint bool
}

func (e *endpoint) newLink(name string, conn *quicgo.Conn, carrier datagramCarrier, stream io.ReadWriteCloser) *link {
	l := &link{
		ReadWriteCloser: stream,
		Datagrams:       async.NewDatagrams(carrier.SendDatagram),
		conn:            conn,
		pacer:           pacer{conn: conn},
		name:            name,
		endpoint:        e,
	}
	go l.ReceiveAll(conn.Context(), carrier.ReceiveDatagram)
	return l
}

// start returns the link that the game uses. That is a lean link round this one, if the handshake agreed on the lean
// path. addLeanPath is what makes such a link.
func (l *link) start(addLeanPath func(carrier async.Link) *lean.Link) async.Link {
	repeater := &l.endpoint.socket.repeater
	if l.conn.ConnectionState().TLS.NegotiatedProtocol != lean.Protocol {
		repeater.watch(l.conn, func() bool { return false })
		return l
	}
	leanLink := addLeanPath(l)
	repeater.watch(l.conn, leanLink.IsUp)
	return leanLink
}

func (l *link) CloseWrite() error { return l.Close() }

func (l *link) Room(interval time.Duration) int {
	return min(l.Datagrams.Room(interval), l.pacer.room(interval))
}

func (l *link) SendDatagram(p []byte) {
	l.pacer.sending(len(p))
	l.Datagrams.SendDatagram(p)
}

func (l *link) Traffic() transport.Traffic {
	stats := l.conn.ConnectionStats()
	overhead := uint64(lean.IPOverhead(peerKey(l.conn.RemoteAddr()).Addr()))
	return transport.Traffic{
		Path:          l.name,
		BytesSent:     stats.BytesSent + overhead*stats.PacketsSent,
		BytesReceived: stats.BytesReceived + overhead*stats.PacketsReceived,
	}
}

func (l *link) Abort() {
	_ = l.conn.CloseWithError(0, "") // CloseWithError always returns nil.
	if l.ownsEndpoint {
		_ = l.endpoint.release() // The connection has ended, so an error cannot be reported.
	}
}
