// Package quic carries a game over QUIC, with one stream and unreliable datagrams for each client. Connections are
// always encrypted, and clients always verify the server. The same UDP port can also serve browsers over WebTransport.
//
// By default, a native client's datagrams move to the lean path: SRTP packets on the same port, which cost the server
// much less. They return to QUIC whenever those packets are not getting through.
package quic

import (
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

const (
	// alpn is the protocol name that native clients negotiate in the TLS handshake, if they do not use the lean path.
	alpn = "netgen"
	// packetSize is the smallest packet size that QUIC allows. Such a packet fits a path with an MTU of 1,280 bytes,
	// and has room for netgen's largest datagram.
	packetSize = 1200
	// idleTimeout is so long that QUIC never ends a silent connection, because quic-go has no value for "never".
	// Silence is left to the runtime's Timeout, which the game can set and which gives a more helpful error.
	idleTimeout = 365 * 24 * time.Hour
	// noStreams is quic-go's stream limit that forbids streams. A limit of 0 would select its default.
	noStreams = -1
)

// nativeProtocols returns the protocol names that a native client and a server offer each other, best first.
func nativeProtocols(disableLean bool) []string {
	if disableLean {
		return []string{alpn}
	}
	return []string{lean.Protocol, alpn}
}

// quicConfig returns a configuration that lets the other end open the given numbers of two-way and one-way streams.
func quicConfig(streams, oneWayStreams int64) *quicgo.Config {
	return &quicgo.Config{
		EnableDatagrams:       true,
		MaxIncomingStreams:    streams,
		MaxIncomingUniStreams: oneWayStreams,
		// WebTransport requires this extension.
		EnableStreamResetPartialDelivery: true,
		// Make the stream limits apply to the connection's whole life, so that closing a stream does not allow another.
		RequireStreamCreditRelease: true,
		InitialPacketSize:          packetSize,
		// Discovery would enlarge the packets. All of them would then be lost if the path's MTU shrank, as it does when
		// a VPN starts.
		DisablePathMTUDiscovery:        true,
		MaxIdleTimeout:                 idleTimeout,
		KeepAlivePeriod:                5 * time.Second,
		InitialStreamReceiveWindow:     transport.StreamBuffer,
		MaxStreamReceiveWindow:         transport.StreamBuffer,
		InitialConnectionReceiveWindow: transport.StreamBuffer,
		MaxConnectionReceiveWindow:     transport.StreamBuffer,
	}
}
