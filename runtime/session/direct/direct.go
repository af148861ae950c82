// Package direct is a session's network over QUIC, with no relay.
package direct

import (
	"log/slog"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// Network is a session.Network. The zero Network listens on a free port on loopback.
type Network struct {
	// Address is where to listen, as for [quic.Listen].
	Address string
	// Options must have no Certificate on a successor, which the others verify by its fingerprint in the roster.
	Options quic.Options
}

// Listen implements session.Network.
func (n Network) Listen() (transport.Listener, string, error) {
	if n.Options.Logger == nil {
		n.Options.Logger = slog.New(slog.DiscardHandler) // players are given a token, and not this address
	}
	listener, err := quic.Listen(n.Address, n.Options)
	if err != nil {
		return nil, "", err
	}
	return listener, listener.JoinAddress(), nil
}

// Dial implements session.Network.
func (Network) Dial(address string) transport.Dialer { return quic.Dialer{Address: address} }
