package quic

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
	"github.com/netgen-go/netgen/runtime/transport/internal/joinaddr"
	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
	"github.com/netgen-go/netgen/runtime/transport/internal/origin"
)

// Options configures a [Listener]. Every field is optional.
type Options struct {
	// Certificate is a certificate for PublicHost that a certificate authority has signed. If neither Certificate nor
	// GetCertificate is set, the listener creates a self-signed certificate and puts its fingerprint in the join
	// address.
	Certificate *tls.Certificate
	// GetCertificate is used instead of Certificate when the certificate is renewed while the server runs. It is called
	// at each handshake, from any goroutine. Package certificate provides an implementation that reads files.
	GetCertificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// PublicHost is the host name to put in the join address. The default is the IP address that the listener is bound
	// to, or the machine's name if the listener is bound to every interface.
	PublicHost string
	// Origins lists the web pages that may join over WebTransport, such as "https://example.com",
	// "https://*.example.com", "http://localhost:*" or "*". If the list is empty, the port does not serve browsers.
	Origins []string
	// Logger receives the join address and any warnings about the certificate. The default is [slog.Default].
	Logger *slog.Logger
	// PacketConn, if set, is used instead of a new UDP socket. The listener never closes it.
	PacketConn net.PacketConn
	// DisableLean keeps all datagrams in QUIC, where the default is to offer native clients the lean path.
	DisableLean bool
}

// Listener is a [transport.Listener] on a UDP port.
type Listener struct {
	joinAddress string
	endpoint    *endpoint
	listener    *quicgo.Listener
	acceptor    *async.Acceptor
	// webTransport serves browsers. It is nil if Options.Origins is empty.
	webTransport *webtransport.Server

	// stopWatching ends the goroutine that warns about the certificate.
	stopWatching context.CancelFunc
	// goroutines counts the listener's goroutines, so that Close can wait for them.
	goroutines sync.WaitGroup
	// closeOnce calls shutDown the first time, and returns the same result after that.
	closeOnce func() error
}

// Listen listens on a UDP address, such as "127.0.0.1:7777", or ":7777" for every interface. An empty address means a
// free port on loopback.
func Listen(address string, options Options) (*Listener, error) {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	origins, err := origin.Parse(options.Origins)
	if err != nil {
		return nil, err
	}
	if err := joinaddr.CheckHost(options.PublicHost); err != nil {
		return nil, err
	}
	id, err := newIdentity(options)
	if err != nil {
		return nil, err
	}

	l := &Listener{acceptor: async.NewAcceptor()}
	l.endpoint, err = openEndpoint(options.PacketConn, cmp.Or(address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	if l.endpoint.ownsSocket && !options.DisableLean {
		err := l.endpoint.socket.lean.OpenBatchSocket()
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			options.Logger.Warn("the lean path cannot use batches here, so each player costs more CPU", "error", err)
		}
	}
	l.endpoint.quic.ConnContext = l.reserve
	l.endpoint.quic.VerifySourceAddress = l.mustVerifyAddress

	config := quicConfig(1, noStreams)
	if len(options.Origins) > 0 {
		l.webTransport = l.newWebTransport(origins)
		config = quicConfig(httpStreams, httpStreams)
		id.config.NextProtos = append(id.config.NextProtos, http3.NextProtoH3)
	}
	l.listener, err = l.endpoint.quic.Listen(id.config, config)
	if err != nil {
		return nil, errors.Join(err, l.endpoint.release())
	}
	l.joinAddress = joinaddr.HostPort(l.endpoint.quic.Conn.LocalAddr(), options.PublicHost) + id.addressSuffix
	l.closeOnce = sync.OnceValue(l.shutDown)
	options.Logger.Info("listening", "join", l.joinAddress)

	ctx, stop := context.WithCancel(context.Background())
	l.stopWatching = stop
	l.goroutines.Go(func() { id.warnOfExpiry(ctx, options.Logger) })
	l.goroutines.Go(l.acceptAll)
	return l, nil
}

// JoinAddress returns the address that players put in [Dialer.Address] to reach this listener.
func (l *Listener) JoinAddress() string { return l.joinAddress }

// LeanPort returns the listener's UDP port, for the Lean option of a WebSocket listener.
func (l *Listener) LeanPort() *lean.Port { return l.endpoint.socket.lean }

// Rejected returns how many packets for the lean path have been dropped because they were forged, replayed or
// truncated, or were for a connection that does not exist. A few of the last kind follow each player's departure.
func (l *Listener) Rejected() uint64 { return l.endpoint.socket.lean.Rejected() }

// Accept implements [transport.Listener].
func (l *Listener) Accept() transport.Conn { return l.acceptor.Accept() }

// Transports implements [transport.Named].
func (l *Listener) Transports() []string {
	if l.webTransport != nil {
		return []string{"quic", "webtransport"}
	}
	return []string{"quic"}
}

// placeKey is the context key under which a QUIC connection stores its *backlog.Place.
type placeKey struct{}

// reserve takes a place in the backlog when a connection's first packet arrives. An error makes quic-go refuse the
// connection.
func (l *Listener) reserve(ctx context.Context, _ *quicgo.ClientInfo) (context.Context, error) {
	place, err := l.acceptor.Reserve()
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, place.Abandon)
	return context.WithValue(ctx, placeKey{}, place), nil
}

func placeOf(conn *quicgo.Conn) *backlog.Place {
	return conn.Context().Value(placeKey{}).(*backlog.Place)
}

// mustVerifyAddress reports whether a new client must prove that it owns its source address, which costs a round trip.
// The proof is required once the backlog is half full, so that packets with forged addresses cannot fill the backlog.
func (l *Listener) mustVerifyAddress(net.Addr) bool {
	return l.acceptor.Waiting() >= limits.MaxPendingHandshakes/2
}

func (l *Listener) acceptAll() {
	for {
		conn, err := l.listener.Accept(context.Background())
		if err != nil {
			return
		}
		l.goroutines.Go(func() { l.handle(conn) })
	}
}

// handle serves a connection that has completed its handshake, as either a native client or a browser. It returns when
// the connection ends.
func (l *Listener) handle(conn *quicgo.Conn) {
	evicted := placeOf(conn).Context()
	stopWatchingEviction := context.AfterFunc(evicted, func() { refuse(conn, context.Cause(evicted)) })
	defer stopWatchingEviction()

	if conn.ConnectionState().TLS.NegotiatedProtocol != http3.NextProtoH3 {
		l.serve(conn, func(ctx context.Context) (async.Link, error) {
			stream, err := conn.AcceptStream(ctx)
			if err != nil {
				return nil, err
			}
			return l.endpoint.newLink("quic", conn, conn, stream).start(l.addLeanPath), nil
		})
		return
	}
	if err := l.webTransport.ServeQUICConn(conn); err != nil {
		refuse(conn, err)
	}
}

func (l *Listener) addLeanPath(carrier async.Link) *lean.Link {
	return lean.Accept(carrier, l.endpoint.socket.lean, "")
}

// serve passes a connection to the acceptor, and returns when the connection ends. It refuses a client that does not
// support datagrams.
func (l *Listener) serve(conn *quicgo.Conn, establish func(context.Context) (async.Link, error)) {
	err := errors.New("a client must accept datagrams")
	if conn.ConnectionState().SupportsDatagrams.Remote {
		err = l.acceptor.Serve(placeOf(conn), conn.RemoteAddr().String(), establish)
	}
	if err != nil {
		refuse(conn, err)
	}
}

// refuse closes a connection that has not joined, and tells the client why.
func refuse(conn *quicgo.Conn, cause error) {
	_ = conn.CloseWithError(0, cause.Error()) // CloseWithError always returns nil.
}

// Close implements [transport.Listener].
func (l *Listener) Close() error { return l.closeOnce() }

func (l *Listener) shutDown() error {
	l.stopWatching()
	err := l.listener.Close()
	l.acceptor.Close()
	if l.webTransport != nil {
		err = errors.Join(err, l.webTransport.Close())
	}
	l.goroutines.Wait()
	return errors.Join(err, l.endpoint.release())
}
