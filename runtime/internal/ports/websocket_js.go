package ports

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// checkOriginsAndProxies checks nothing in a browser, because a browser accepts no connections.
func (Settings) checkOriginsAndProxies() error { return nil }

// ListenWebSocket always fails in a browser, because a browser cannot open a port.
func (s Settings) ListenWebSocket(quic.Options, *quic.Listener) (listener transport.Listener, url string, err error) {
	return nil, "", fmt.Errorf("%s: a browser cannot listen: %w", s.Names.WebSocket, errors.ErrUnsupported)
}
