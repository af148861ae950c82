//go:build !js

package ports

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

// checkOriginsAndProxies returns every problem with the lists of origins and of trusted proxies.
func (s Settings) checkOriginsAndProxies() error {
	return errors.Join(
		checkOptions(s.Names.Origins, websocket.Options{Origins: s.Origins}),
		checkOptions(s.Names.TrustedProxies, websocket.Options{TrustedProxies: s.TrustedProxies}),
	)
}

// checkOptions validates WebSocket options by creating a listener from them, which opens no port. The name argument is
// the setting that an error message refers to.
func checkOptions(name string, options websocket.Options) error {
	listener, err := websocket.New(options)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return listener.Close()
}

// ListenWebSocket opens the WebSocket port. The shared argument is the result of [Settings.QUIC], whose certificate and
// logger the WebSocket also uses. The udp argument is the QUIC listener on whose port WebSocket clients may exchange
// UDP datagrams (the "lean path"), or nil if there is none.
func (s Settings) ListenWebSocket(
	shared quic.Options, udp *quic.Listener,
) (listener transport.Listener, url string, err error) {
	address, err := s.WebSocketAddress()
	if err != nil {
		return nil, "", err
	}
	options := websocket.ServerOptions{
		Options:    websocket.Options{Origins: s.Origins, TrustedProxies: s.TrustedProxies},
		PublicHost: s.PublicHost,
		Logger:     shared.Logger,
	}
	if udp != nil {
		options.Lean = websocket.LeanOptions{
			Port:          udp.LeanPort(),
			PublicAddress: s.WebSocketUDP,
			BehindTLS:     s.WebSocketUDP != "",
		}
	}
	if address.Secure {
		options.GetCertificate = shared.GetCertificate
	}
	sockets, err := websocket.Listen(net.JoinHostPort(address.Host, strconv.Itoa(address.Port)), options)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", s.Names.WebSocket, err)
	}
	return sockets, sockets.URL(), nil
}
