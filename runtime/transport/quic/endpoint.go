package quic

import (
	"context"
	"errors"
	"net"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

// endpoint runs QUIC and the lean path on one UDP port.
type endpoint struct {
	quic   quicgo.Transport
	socket *socket
	// ownsSocket is true if the endpoint opened the socket itself, and must therefore close it.
	ownsSocket bool
	// stopRepeater ends the goroutine of the socket's repeater.
	stopRepeater context.CancelFunc
}

// openEndpoint returns an endpoint on userSocket. If userSocket is nil, it opens a new socket at address.
func openEndpoint(userSocket net.PacketConn, address string) (*endpoint, error) {
	conn := userSocket
	if userSocket == nil {
		var err error
		conn, err = net.ListenPacket("udp", address)
		if err != nil {
			return nil, err
		}
	}
	e := &endpoint{
		socket:     &socket{PacketConn: conn, lean: lean.NewPort(conn)},
		ownsSocket: userSocket == nil,
	}
	e.quic.Conn = e.socket.withFastPath()

	ctx, stop := context.WithCancel(context.Background())
	e.stopRepeater = stop
	go e.socket.repeater.run(ctx)
	return e, nil
}

// release ends all of the endpoint's connections immediately, and closes the socket if the endpoint owns it.
func (e *endpoint) release() error {
	e.stopRepeater()
	err := errors.Join(e.quic.Close(), e.socket.lean.Close())
	if e.ownsSocket {
		err = errors.Join(err, e.socket.Close())
	}
	return err
}
