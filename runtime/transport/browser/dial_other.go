//go:build !js

package browser

import (
	"context"
	"errors"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/pump"
)

// Dial implements [transport.Dialer].
func (d Dialer) Dial() transport.Conn {
	return pump.Dial(d.Address, func(context.Context) (pump.Link, error) {
		return nil, errors.New("WebTransport needs a browser; use package quic elsewhere")
	})
}
