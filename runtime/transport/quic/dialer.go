package quic

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Dialer is a [transport.Dialer] for one server. It always verifies the server.
type Dialer struct {
	// Address is "host:port#fingerprint" for a server that made its own
	// certificate, or "host:port" for one whose certificate an authority signed.
	Address string
	// RootCAs replaces the system's authorities.
	RootCAs *x509.CertPool
	// PacketConn, if set, is used in place of a new UDP socket. It is not closed.
	PacketConn net.PacketConn
}

// Dial implements [transport.Dialer].
func (d Dialer) Dial() transport.Conn {
	c := newConn(d.Address)
	go func() { c.finish(d.run(c)) }()
	return c
}

func (d Dialer) run(c *conn) error {
	hostPort, pin, err := parseJoinAddress(d.Address)
	if err != nil {
		return err
	}
	established, release, err := d.handshake(c, hostPort, pin)
	if _, unknown := errors.AsType[*tls.CertificateVerificationError](err); unknown {
		return fmt.Errorf("connect to %s: %w; if the server made its own certificate, use its whole join address, with the # part", hostPort, err)
	}
	if err != nil {
		return fmt.Errorf("connect to %s: %w", hostPort, err)
	}
	defer release()
	stream, err := established.OpenStream()
	if err != nil {
		return errors.Join(err, established.CloseWithError(0, ""))
	}
	c.established.Store(established)
	return c.serve(established, stream)
}

func (d Dialer) handshake(c *conn, hostPort string, pin *fingerprint) (established *quicgo.Conn, release func(), err error) {
	host, port, _ := net.SplitHostPort(hostPort) // it has been checked
	config := &tls.Config{ServerName: host, RootCAs: d.RootCAs, NextProtos: []string{alpn}, MinVersion: tls.VersionTLS13}
	if pin != nil {
		pin.require(config)
	}
	remote, err := resolve(c.ctx, host, port)
	if err != nil {
		return nil, nil, err
	}
	socket := d.PacketConn
	if socket == nil {
		local := &net.UDPAddr{}
		if remote.IP.IsLoopback() {
			local.IP = remote.IP
		}
		if socket, err = net.ListenUDP("udp", local); err != nil {
			return nil, nil, err
		}
	}
	endpoint := &quicgo.Transport{Conn: socket}
	release = func() {
		// The connection has ended either way, so there is nobody to tell of an error.
		if _ = endpoint.Close(); d.PacketConn == nil {
			_ = socket.Close()
		}
	}
	if established, err = endpoint.Dial(c.ctx, remote, config, quicConfig(-1)); err != nil {
		release()
	}
	return established, release, err
}
