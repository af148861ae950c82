// Package direct connects the machines of a session over QUIC, with no relay between them.
package direct

import (
	"context"
	"log/slog"

	"github.com/netgen-go/netgen/runtime/session/internal/loglevel"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// Network implements session.Network. The zero Network listens on a free port on the loopback interface.
type Network struct {
	// Address is where to listen, as for [quic.Listen].
	Address string
	// Options configures the listener. A successor, which is a guest that may take over as the host, must not set a
	// Certificate. The reason is that the other guests verify a successor by the fingerprint of its self-signed
	// certificate, which is in the roster.
	Options quic.Options
}

// Listen implements session.Network.
func (n Network) Listen() (transport.Listener, string, error) {
	if n.Options.Logger == nil {
		n.Options.Logger = slog.Default()
		// Let only warnings and errors through. At the info level the listener logs its address, which would mislead
		// players, because they join a session with a token and not with an address.
		if n.Options.Logger.Enabled(context.Background(), slog.LevelInfo) {
			n.Options.Logger = loglevel.At(n.Options.Logger, slog.LevelWarn)
		}
	}
	listener, err := quic.Listen(n.Address, n.Options)
	if err != nil {
		return nil, "", err
	}
	return listener, listener.JoinAddress(), nil
}

// Dial implements session.Network.
func (Network) Dial(address string) transport.Dialer { return quic.Dialer{Address: address} }
