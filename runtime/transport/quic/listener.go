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
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// streamTimeout is how long a client has to open its stream.
const streamTimeout = 5 * time.Second

// Options configures a [Listener]. Every field is optional.
type Options struct {
	// Certificate is one that an authority signed for PublicHost. Without it the
	// listener makes its own, and its join address carries the fingerprint.
	Certificate *tls.Certificate
	// PublicHost is the host in the join address. The default is the address
	// listened on or, if that is every interface, the machine's name.
	PublicHost string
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
	// waiting has a token for each connection that has not been accepted, and ready those that can be.
	waiting chan struct{}
	ready   chan *conn

	ctx   context.Context // ends when Close is called
	stop  context.CancelFunc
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
	l := &Listener{waiting: make(chan struct{}, protocol.MaxPendingHandshakes), ready: make(chan *conn, protocol.MaxPendingHandshakes)}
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
	if l.listener, err = l.endpoint.Listen(config, quicConfig(1)); err != nil {
		return nil, errors.Join(err, l.release())
	}
	l.join = publicAddress(socket.LocalAddr(), options.PublicHost) + pin
	l.ctx, l.stop = context.WithCancel(context.Background())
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
func (l *Listener) Accept() transport.Conn {
	select {
	case c := <-l.ready:
		<-l.waiting
		return c
	default:
		return nil
	}
}

func (l *Listener) acceptAll() {
	for {
		established, err := l.listener.Accept(l.ctx)
		if err != nil {
			return
		}
		select {
		case l.waiting <- struct{}{}:
			l.group.Go(func() { l.serve(established) })
		default:
			_ = established.CloseWithError(0, "too many clients are joining at once") // it only ever returns nil
		}
	}
}

func (l *Listener) serve(established *quicgo.Conn) {
	ctx, cancel := context.WithTimeout(l.ctx, streamTimeout)
	stream, err := established.AcceptStream(ctx)
	if cancel(); err != nil || !established.ConnectionState().SupportsDatagrams.Remote {
		<-l.waiting
		_ = established.CloseWithError(0, "a client must open a stream and accept datagrams")
		return
	}
	c := newConn(established.RemoteAddr().String())
	c.established.Store(established)
	defer context.AfterFunc(l.ctx, func() { c.Hangup(nil) })()
	l.ready <- c
	c.finish(c.serve(established, stream))
}

// Close implements [transport.Listener].
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() error {
	l.stop()
	err := l.listener.Close()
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
