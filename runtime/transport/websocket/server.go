//go:build !js

package websocket

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
	"github.com/netgen-go/netgen/runtime/transport/internal/joinaddr"
	"github.com/netgen-go/netgen/runtime/transport/internal/tlscert"
)

// maxHeaderBytes leaves room for the cookies that a browser adds to its request.
const maxHeaderBytes = 64 << 10

// ServerOptions configures a [Server]. Every field is optional.
type ServerOptions struct {
	Options
	// GetCertificate turns on TLS. It is called at each handshake, from any goroutine. If it is nil, traffic is not
	// encrypted, which is suitable only on loopback or behind a proxy that provides TLS.
	GetCertificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// PublicHost is the host name to put in the server's URL. The default is the IP address that the server is bound
	// to, or the machine's name if the server is bound to every interface.
	PublicHost string
	// Logger receives the URL and any warnings about the certificate. The default is [slog.Default].
	Logger *slog.Logger
}

// Server is a [transport.Listener] with its own TCP port, for a game that has no HTTP server. It accepts a WebSocket
// request at any path.
type Server struct {
	listener *Listener
	web      *http.Server
	url      string
	// places maps each net.Conn that has not yet become a WebSocket to its *backlog.Place.
	places sync.Map
	// serving lets Close wait for the goroutine that runs the HTTP server.
	serving sync.WaitGroup
	// closeOnce calls shutDown the first time, and returns the same result after that.
	closeOnce func() error
}

// Listen listens on a TCP address, such as "127.0.0.1:8080", or ":443" for every interface. An empty address means a
// free port on loopback.
func Listen(address string, options ServerOptions) (*Server, error) {
	listener, err := New(options.Options)
	if err != nil {
		return nil, err
	}
	if err := joinaddr.CheckHost(options.PublicHost); err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", cmp.Or(address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	return serve(socket, listener, options), nil
}

// serve starts an HTTP server on an open socket, and passes that server's requests to listener.
func serve(socket net.Listener, listener *Listener, options ServerOptions) *Server {
	logger := cmp.Or(options.Logger, slog.Default())
	address := url.URL{Scheme: "ws", Host: joinaddr.HostPort(socket.Addr(), options.PublicHost), Path: "/"}
	if options.GetCertificate != nil {
		address.Scheme = "wss"
		socket = tls.NewListener(socket, &tls.Config{GetCertificate: tlscert.Guard(options.GetCertificate, logger)})
	}

	s := &Server{listener: listener, url: address.String()}
	s.web = &http.Server{
		Handler:        http.HandlerFunc(s.handle),
		ConnContext:    s.reserve,
		ConnState:      s.release,
		MaxHeaderBytes: maxHeaderBytes,
		// Anyone on the network can cause a failed TLS handshake, so these errors are logged only at debug level.
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelDebug),
	}
	s.web.SetKeepAlivesEnabled(false)
	s.closeOnce = sync.OnceValue(s.shutDown)

	logger.Info("listening", "url", s.url)
	local, _ := netip.ParseAddrPort(socket.Addr().String())
	mayBeEncrypted := options.GetCertificate != nil || len(listener.trustedProxies) > 0
	if !mayBeEncrypted && !local.Addr().IsLoopback() {
		logger.Warn("this WebSocket is not encrypted; give it a certificate, or put it behind a proxy that has one",
			"url", s.url)
	}

	s.serving.Go(func() {
		if err := s.web.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("the WebSocket port has stopped taking connections", "error", err)
		}
	})
	return s
}

// placeKey is the context key under which a request stores its connection's *backlog.Place.
type placeKey struct{}

// reserve takes a place in the backlog as soon as a TCP connection opens. It closes the connection if there is no
// place.
func (s *Server) reserve(ctx context.Context, conn net.Conn) context.Context {
	place, err := s.listener.acceptor.Reserve()
	if err != nil {
		_ = conn.Close() // The connection is being refused, so an error from Close changes nothing.
		return ctx
	}
	s.places.Store(conn, place)
	context.AfterFunc(place.Context(), func() { _ = conn.Close() })
	return context.WithValue(ctx, placeKey{}, place)
}

// release frees the place of a connection that has closed without becoming a WebSocket.
func (s *Server) release(conn net.Conn, state http.ConnState) {
	if state != http.StateClosed && state != http.StateHijacked {
		return
	}
	place, reserved := s.places.LoadAndDelete(conn)
	if reserved && state == http.StateClosed {
		place.(*backlog.Place).Abandon()
	}
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	s.listener.upgrade(w, r, r.Context().Value(placeKey{}).(*backlog.Place))
}

// URL returns the address that players put in [Dialer.URL]. Players who connect through a proxy need the proxy's URL
// instead.
func (s *Server) URL() string { return s.url }

// Transports implements [transport.Named].
func (s *Server) Transports() []string { return s.listener.Transports() }

// Accept implements [transport.Listener].
func (s *Server) Accept() transport.Conn { return s.listener.Accept() }

// Close implements [transport.Listener].
func (s *Server) Close() error { return s.closeOnce() }

func (s *Server) shutDown() error {
	// Closing the HTTP server does not affect connections that became WebSockets, so the listener can still deliver
	// their remaining data.
	err := errors.Join(s.web.Close(), s.listener.Close())
	s.serving.Wait()
	return err
}
