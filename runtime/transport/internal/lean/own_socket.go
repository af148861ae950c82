package lean

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"time"
)

// OwnSocket returns the [Locate] for a carrier that has no UDP socket to share, such as a WebSocket. The client opens a
// socket of its own. carrierHost is the address that the carrier connected to, which is used if the offer names no
// host.
func OwnSocket(carrierHost string) Locate {
	return func(ctx context.Context, offered string) (*Port, netip.AddrPort, error) {
		host, service, err := net.SplitHostPort(offered)
		if err != nil {
			return nil, netip.AddrPort{}, err
		}
		server, err := resolve(ctx, cmp.Or(host, carrierHost), service)
		if err != nil {
			return nil, server, err
		}

		local := &net.UDPAddr{}
		if server.Addr().IsLoopback() {
			local.IP = server.Addr().AsSlice()
		}
		conn, err := net.ListenUDP("udp", local)
		if err != nil {
			return nil, server, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() }) // The connection has ended, so an error cannot be reported.
		port := NewPort(conn)
		go port.readAll(conn)
		return port, server, nil
	}
}

// resolve returns one of a host's addresses. It prefers IPv4, which more networks can reach.
func resolve(ctx context.Context, host, service string) (netip.AddrPort, error) {
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	for _, ip := range ips {
		if ip.Unmap().Is4() {
			return netip.AddrPortFrom(ip.Unmap(), uint16(port)), nil
		}
	}
	return netip.AddrPortFrom(ips[0], uint16(port)), nil
}

// readAll handles the packets that arrive on conn, until conn is closed.
func (p *Port) readAll(conn *net.UDPConn) {
	buf := make([]byte, maxPacket+1)
	for {
		size, from, err := conn.ReadFromUDPAddrPort(buf)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(time.Millisecond) // A read can fail again and again while the network is down.
		default:
			now := p.now()
			p.receive(incoming{packet: buf[:size], from: route{remote: from}, at: now}, now)
		}
	}
}
