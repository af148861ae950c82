package websocket

import "github.com/netgen-go/netgen/runtime/transport"

// Listener accepts no connections in a browser. It exists so that code which a game's server and web page share still
// compiles for js/wasm. It has no ServeHTTP method, because that would make every page link net/http.
type Listener struct{}

// NewListener returns a listener that accepts nothing.
func NewListener(origins ...string) *Listener { return &Listener{} }

// Transports implements [transport.Named].
func (*Listener) Transports() []string { return []string{"websocket"} }

// Accept implements [transport.Listener].
func (*Listener) Accept() transport.Conn { return nil }

// Close implements [transport.Listener].
func (*Listener) Close() error { return nil }
