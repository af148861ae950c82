package dedicated

import (
	"errors"
	"net/netip"

	"github.com/netgen-go/netgen/runtime/internal/ports"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// ports returns the settings that say how players reach the server, with the key that each has in the TOML file.
func (c Config) ports() ports.Settings {
	return ports.Settings{
		Bind:           c.Bind,
		PublicHost:     c.PublicHost,
		Cert:           c.NetTLSCert,
		Key:            c.NetTLSKey,
		Origins:        c.NetOrigins,
		WebSocket:      c.NetWebSocket,
		TrustedProxies: c.NetTrustedProxies,
		WebSocketUDP:   c.NetWebSocketUDP,
		Names: ports.Names{
			Bind:           "bind",
			PublicHost:     "public_host",
			Cert:           "tls_cert",
			Key:            "tls_key",
			Origins:        "origins",
			WebSocket:      "websocket",
			TrustedProxies: "trusted_proxies",
			WebSocketUDP:   "websocket_udp",
		},
	}
}

// checkNetwork returns every problem with the settings that say how players reach the server.
func (c Config) checkNetwork() error {
	var p problems
	_, err := netip.ParseAddr(c.Bind)
	p.require(err == nil, "bind is %q; it must be an IP address with no port, such as 0.0.0.0", c.Bind)
	p.require(*c.Port >= 0 && *c.Port <= 65535, "port is %d; it must be from 0 to 65535", *c.Port)
	p.require(*c.QueryPort >= 0 && *c.QueryPort <= 65535,
		"query_port is %d; it must be from 0 to 65535", *c.QueryPort)

	settings := c.ports()
	// A malformed WebSocket address gives port 0 here, and settings.Check reports it below.
	socket, _ := settings.WebSocketAddress()
	p.require(socket.Port == 0 || socket.Port != *c.QueryPort,
		"websocket and query_port both have TCP port %d", socket.Port)
	return errors.Join(append(p, settings.Check())...)
}

// ownNetwork is the QUIC network that the server uses when the game supplies no Network. It tells the server which QUIC
// listener the session opened, so that WebSocket clients can be offered UDP datagrams (the "lean path") on that
// listener's port.
type ownNetwork struct {
	direct.Network
	server *Server
}

func (n ownNetwork) Listen() (transport.Listener, string, error) {
	listener, address, err := n.Network.Listen()
	n.server.quicListener, _ = listener.(*quic.Listener)
	return listener, address, err
}

// listenWebSocket opens the WebSocket port and gives it to the session's server, which will close the port.
func (s *Server) listenWebSocket(quicOptions quic.Options) error {
	sockets, url, err := s.config.ports().ListenWebSocket(quicOptions, s.quicListener)
	if err != nil {
		return err
	}
	s.webSocketURL = url
	s.session.Server().Listen(sockets)
	return nil
}
