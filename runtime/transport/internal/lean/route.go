package lean

import (
	"net"
	"net/netip"
)

// route is the pair of addresses between which a packet travelled.
type route struct {
	remote netip.AddrPort
	// local is the address that the packet was sent to. It is set only by a batch socket that listens on every
	// interface, which must answer from the same address or the client's NAT would drop the answer.
	local netip.Addr
	// scope is the index of the interface of a link-local IPv6 remote address. Only a batch socket sets it.
	scope uint32
}

func (r route) ipOverhead() int { return IPOverhead(r.remote.Addr()) }

// IPOverhead returns the size of the IP and UDP headers of a packet to or from an address.
func IPOverhead(address netip.Addr) int {
	if address.Unmap().Is4() {
		return 20 + 8
	}
	return 40 + 8
}

// peer is a route, in the forms that sockets need, so that sending a packet converts nothing. It is never changed.
type peer struct {
	route
	// udp is the remote address, for a [net.PacketConn].
	udp *net.UDPAddr
	// control is the control message that makes a batch socket send from the local address, or nil.
	control []byte
}

func newPeer(r route) *peer {
	return &peer{route: r, udp: net.UDPAddrFromAddrPort(r.remote), control: sourceControl(r.local)}
}
