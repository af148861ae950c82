package quic

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/pump"
)

// Options configures a [Listener]. Every field is optional.
type Options struct {
	// Certificate is one that an authority signed for PublicHost. Without it the
	// listener makes its own, and its join address carries the fingerprint.
	Certificate *tls.Certificate
	// PublicHost is the host in the join address. The default is the address
	// listened on or, if that is every interface, the machine's name.
	PublicHost string
	// Origins, such as "https://example.com", are the pages that may join over
	// WebTransport. With none, the port does not serve browsers.
	Origins []string
	// Logger is told the join address. The default is [slog.Default].
	Logger *slog.Logger
	// PacketConn, if set, is used in place of a new UDP socket. It is not closed.
	PacketConn net.PacketConn
}

// Listener is a [transport.Listener] on a UDP port.
type Listener struct {
	join     string
	socket   net.PacketConn // nil if it is the caller's
	endpoint *quicgo.Transport
	listener *quicgo.Listener
	acceptor *pump.Acceptor
	browsers *webtransport.Server // nil unless there are origins

	group sync.WaitGroup
	close func() error
}

// Listen listens on a UDP address such as "127.0.0.1:7777", or ":7777" for every
// interface. An empty address is a free port on loopback.
func Listen(address string, options Options) (*Listener, error) {
	certificate, pin := options.Certificate, ""
	if certificate == nil {
		var err error
		if certificate, err = selfSigned(); err != nil {
			return nil, fmt.Errorf("make a certificate: %w", err)
		}
		pin = fmt.Sprintf("#%x", sha256.Sum256(certificate.Certificate[0]))
	}
	l := &Listener{acceptor: pump.NewAcceptor()}
	socket := options.PacketConn
	var err error
	if socket == nil {
		if socket, err = net.ListenPacket("udp", cmp.Or(address, "127.0.0.1:0")); err != nil {
			return nil, err
		}
		l.socket = socket
	}
	l.endpoint = &quicgo.Transport{Conn: socket}
	config := &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{alpn}, MinVersion: tls.VersionTLS13}
	limits := quicConfig(1, -1)
	if len(options.Origins) > 0 {
		l.browsers, limits = l.newWebTransport(options.Origins), quicConfig(httpStreams, httpStreams)
		config.NextProtos = append(config.NextProtos, http3.NextProtoH3)
	}
	if l.listener, err = l.endpoint.Listen(config, limits); err != nil {
		return nil, errors.Join(err, l.release())
	}
	l.join = publicAddress(socket.LocalAddr(), options.PublicHost) + pin
	l.close = sync.OnceValue(l.shutDown)
	l.group.Go(l.acceptAll)
	cmp.Or(options.Logger, slog.Default()).Info("listening", "join", l.join)
	return l, nil
}

func publicAddress(local net.Addr, public string) string {
	host, port, _ := net.SplitHostPort(local.String()) // a socket's own address is well formed
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	return net.JoinHostPort(cmp.Or(public, host), port)
}

// JoinAddress returns what to give players, for [Dialer.Address].
func (l *Listener) JoinAddress() string { return l.join }

// Accept implements [transport.Listener].
func (l *Listener) Accept() transport.Conn { return l.acceptor.Accept() }

// Transports implements [transport.Named].
func (l *Listener) Transports() []string {
	if l.browsers != nil {
		return []string{"quic", "webtransport"}
	}
	return []string{"quic"}
}

func (l *Listener) acceptAll() {
	for {
		conn, err := l.listener.Accept(context.Background())
		if err != nil {
			return
		}
		l.group.Go(func() {
			if conn.ConnectionState().TLS.NegotiatedProtocol == http3.NextProtoH3 {
				_ = l.browsers.ServeQUICConn(conn) // an error ends only this connection
				return
			}
			l.serve(conn, func(ctx context.Context) (pump.Link, error) {
				stream, err := conn.AcceptStream(ctx)
				return newLink(conn, conn, stream), err
			})
		})
	}
}

func (l *Listener) serve(conn *quicgo.Conn, establish func(context.Context) (pump.Link, error)) {
	err := errors.New("a client must accept datagrams")
	if conn.ConnectionState().SupportsDatagrams.Remote {
		err = l.acceptor.Serve(conn.RemoteAddr().String(), establish)
	}
	if err != nil {
		_ = conn.CloseWithError(0, err.Error()) // it only ever returns nil
	}
}

// Close implements [transport.Listener].
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() error {
	err := l.listener.Close()
	if l.acceptor.Close(); l.browsers != nil {
		err = errors.Join(err, l.browsers.Close())
	}
	l.group.Wait()
	return errors.Join(err, l.release())
}

func (l *Listener) release() error {
	err := l.endpoint.Close()
	if l.socket != nil {
		err = errors.Join(err, l.socket.Close())
	}
	return err
}
