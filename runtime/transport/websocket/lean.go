//go:build !js

package websocket

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

// LeanOptions offers the lean path to clients that join over a secure WebSocket and ask for it. Their datagrams then
// travel over UDP, and one lost packet no longer holds up the rest. Browsers cannot use the lean path.
type LeanOptions struct {
	// Port is the UDP port to use, from the LeanPort method of a QUIC listener. If it is nil, nothing is offered.
	Port *lean.Port
	// PublicAddress is the "host:port" at which players reach that UDP port. The default is the address that the
	// client connected to, with the port's own number. Set it if the WebSocket is behind a proxy that does not pass
	// UDP on.
	PublicAddress string
	// BehindTLS declares that a proxy provides TLS for every request. The keys are sent on the WebSocket, so without
	// this the lean path is offered only on requests that reach the listener over TLS.
	BehindTLS bool
}

// withDefaults checks the options, and fills in PublicAddress.
func (o LeanOptions) withDefaults() (LeanOptions, error) {
	switch {
	case o == LeanOptions{}:
		return o, nil
	case o.Port == nil:
		return o, errors.New("Options.Lean needs a Port, from the LeanPort method of a QUIC listener")
	case o.PublicAddress == "":
		o.PublicAddress = net.JoinHostPort("", strconv.Itoa(o.Port.Number()))
	}
	_, port, err := net.SplitHostPort(o.PublicAddress)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil || number == 0 {
		return o, fmt.Errorf(`Options.Lean.PublicAddress is %q, and must be like "play.example.com:7777"`,
			o.PublicAddress)
	}
	return o, nil
}

// subprotocols returns the WebSocket subprotocols that the listener agrees to for a request.
func (o LeanOptions) subprotocols(r *http.Request) []string {
	isEncrypted := r.TLS != nil || o.BehindTLS
	if o.Port == nil || !isEncrypted {
		return nil
	}
	return []string{lean.Protocol}
}
