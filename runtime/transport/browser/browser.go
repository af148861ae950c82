// Package browser connects to a server's QUIC port over WebTransport, from a Go program that is built for js/wasm.
// WebTransport is not available everywhere, so use this dialer as the First of a [transport.Fallback] whose Second is a
// WebSocket dialer.
package browser

import "github.com/netgen-go/netgen/runtime/transport"

// Dialer is a [transport.Dialer]. Outside a browser its connections fail at once.
type Dialer struct {
	// Address is the server's join address. A browser accepts an address with a fingerprint only until the certificate
	// expires, and a server's self-signed certificate expires after ten days.
	Address string
}

var _ transport.Dialer = Dialer{}

// Transports implements [transport.Named].
func (Dialer) Transports() []string { return []string{"webtransport"} }
