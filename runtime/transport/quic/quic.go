// Package quic carries a match over QUIC: one stream and unreliable datagrams on
// one UDP port, always encrypted and always verified. The same port can serve
// browsers over WebTransport.
package quic

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport"
)

const alpn = "netgen"

// quicConfig allows the other end so many streams of each kind; -1 is none.
func quicConfig(streams, oneWayStreams int64) *quicgo.Config {
	return &quicgo.Config{
		EnableDatagrams:       true,
		MaxIncomingStreams:    streams,
		MaxIncomingUniStreams: oneWayStreams,
		// WebTransport needs this.
		EnableStreamResetPartialDelivery: true,
		// One stream ever, and not one at a time.
		RequireStreamCreditRelease: true,
		// The runtime has timeouts of its own, which can say more.
		KeepAlivePeriod:                5 * time.Second,
		InitialStreamReceiveWindow:     transport.StreamBuffer,
		MaxStreamReceiveWindow:         transport.StreamBuffer,
		InitialConnectionReceiveWindow: transport.StreamBuffer,
		MaxConnectionReceiveWindow:     transport.StreamBuffer,
	}
}

// resolve is net.ResolveUDPAddr with a context. Like it, it prefers IPv4.
func resolve(ctx context.Context, host, service string) (*net.UDPAddr, error) {
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return nil, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	ip := ips[max(slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }), 0)]
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip.Unmap(), uint16(port))), nil
}
