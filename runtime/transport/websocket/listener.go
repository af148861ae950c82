//go:build !js

package websocket

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/coder/websocket"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
	"github.com/netgen-go/netgen/runtime/transport/internal/origin"
)

// Options says who may join through a [Listener]. Every field is optional.
type Options struct {
	// Origins lists the web pages that may join, such as "https://example.com", "https://*.example.com",
	// "http://localhost:*" or "*". Pages from the listener's own host and port may always join.
	Origins []string
	// TrustedProxies lists the reverse proxies in front of the listener, as IP addresses or as networks such as
	// "10.0.0.0/8". For a request from one of these proxies, the player's address is taken from the X-Forwarded-For
	// header. For any other request, that header is ignored.
	TrustedProxies []string
	// Lean offers native clients a UDP path for their datagrams.
	Lean LeanOptions
}

// Listener is a [transport.Listener] and an [http.Handler]. Each WebSocket request that it handles becomes a
// connection.
type Listener struct {
	acceptor       *async.Acceptor
	origins        origin.Policy
	trustedProxies trustedProxies
	lean           LeanOptions
}

// New returns a listener to mount on an existing HTTP server. Use [Listen] if the game has no HTTP server.
func New(options Options) (*Listener, error) {
	origins, err := origin.Parse(options.Origins)
	if err != nil {
		return nil, err
	}
	trusted, err := parseProxies(options.TrustedProxies)
	if err != nil {
		return nil, err
	}
	leanOptions, err := options.Lean.withDefaults()
	if err != nil {
		return nil, err
	}
	return &Listener{acceptor: async.NewAcceptor(), origins: origins, trustedProxies: trusted, lean: leanOptions}, nil
}

// NewListener is like [New] with only the Origins option. It cannot return an error, so it skips any origin that could
// never match, and logs a warning to [slog.Default].
func NewListener(origins ...string) *Listener {
	var usable []string
	for _, entry := range origins {
		if _, err := origin.Parse([]string{entry}); err != nil {
			slog.Warn("websocket.NewListener ignores an origin", "error", err)
			continue
		}
		usable = append(usable, entry)
	}
	l, _ := New(Options{Origins: usable}) // New cannot fail, because each origin has been checked.
	return l
}

// ServeHTTP turns a request into a connection.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	place, err := l.acceptor.Reserve()
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer place.Abandon()
	l.upgrade(w, r, place)
}

// upgrade turns a request that holds a place in the backlog into a WebSocket, and returns when the connection ends.
func (l *Listener) upgrade(w http.ResponseWriter, r *http.Request, place *backlog.Place) {
	if !l.origins.Allows(r.Header.Get("Origin"), r.Host) {
		http.Error(w, "this page's origin may not join", http.StatusForbidden)
		return
	}
	responded := false
	err := l.acceptor.Serve(place, l.trustedProxies.playerAddress(r), func(context.Context) (async.Link, error) {
		// InsecureSkipVerify turns off the library's origin check, since the origin was checked above. If the request
		// is bad in any other way, Accept writes the error response itself.
		options := &websocket.AcceptOptions{InsecureSkipVerify: true, Subprotocols: l.lean.subprotocols(r)}
		conn, err := websocket.Accept(w, r, options)
		responded = true
		if err != nil {
			return nil, err
		}
		carrier := newLink(newLibrarySocket(conn))
		if conn.Subprotocol() == "" {
			return carrier, nil
		}
		return lean.Accept(carrier, l.lean.Port, l.lean.PublicAddress), nil
	})
	if !responded {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}

// Transports implements [transport.Named].
func (l *Listener) Transports() []string { return []string{"websocket"} }

// Accept implements [transport.Listener].
func (l *Listener) Accept() transport.Conn { return l.acceptor.Accept() }

// Close implements [transport.Listener].
func (l *Listener) Close() error {
	l.acceptor.Close()
	return nil
}
