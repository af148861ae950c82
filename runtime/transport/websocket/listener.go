package websocket

import (
	"context"
	"errors"
	"net/http"

	"github.com/coder/websocket"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/pump"
)

// Listener is a [transport.Listener], and the [http.Handler] that feeds it.
type Listener struct {
	acceptor *pump.Acceptor
	origins  []string
}

// NewListener returns a listener for pages that are served from the same host and
// port as it, or from one of the given origins, such as "https://example.com".
func NewListener(origins ...string) *Listener { return &Listener{pump.NewAcceptor(), origins} }

// ServeHTTP turns a request into a connection.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !pump.AllowsOrigin(r, l.origins) {
		http.Error(w, "this page's origin may not join", http.StatusForbidden)
		return
	}
	err := l.acceptor.Serve(r.RemoteAddr, func(context.Context) (pump.Link, error) {
		// Skipping its own check of the origin. It answers any other bad request itself.
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
		if err != nil {
			return nil, err
		}
		return newLink(socket), nil
	})
	if errors.Is(err, pump.ErrBusy) {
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
