//go:build !js

package browser

import (
	"context"
	"errors"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
)

// Dial implements [transport.Dialer].
func (d Dialer) Dial() transport.Conn {
	return async.Dial(d.Address, func(context.Context) (async.Link, error) {
		return nil, errors.New("WebTransport needs a browser; use package quic elsewhere")
	})
}
