package soak

import (
	"errors"
	"strings"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// tracedNetwork is a session.Network that uses only QUIC, and tells a bot which server it is connected to.
type tracedNetwork struct {
	// latest is the QUIC join address of the latest connection. While a bot plays, that is its room's server.
	latest string
}

// Listen implements session.Network.
func (*tracedNetwork) Listen() (transport.Listener, string, error) {
	return nil, "", errors.New("a bot does not listen")
}

// Dial implements session.Network.
func (n *tracedNetwork) Dial(address string) transport.Dialer {
	overQUIC, _, _ := strings.Cut(address, ",")
	return tracedDialer{Dialer: quic.Dialer{Address: overQUIC}, network: n}
}

type tracedDialer struct {
	quic.Dialer
	network *tracedNetwork
}

// Dial implements [transport.Dialer].
func (d tracedDialer) Dial() transport.Conn {
	d.network.latest = d.Address
	return d.Dialer.Dial()
}
