//go:build !js

package websocket

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// trustedProxies lists the networks whose X-Forwarded-For headers are trusted.
type trustedProxies []netip.Prefix

// parseProxies parses a list of IP addresses and CIDR networks.
func parseProxies(entries []string) (trustedProxies, error) {
	var trusted trustedProxies
	for _, entry := range entries {
		text := strings.TrimSpace(entry)
		network, err := netip.ParsePrefix(text)
		if ip, ipErr := netip.ParseAddr(text); ipErr == nil {
			network, err = ip.Prefix(ip.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf(
				"trusted proxy %q: write an IP address or a network, such as 127.0.0.1 or 10.0.0.0/8",
				entry)
		}

		// trusts compares plain IPv4 addresses, so an IPv4-mapped IPv6 network is converted to IPv4.
		const mappedPrefixBits = 96
		if network.Addr().Is4In6() && network.Bits() >= mappedPrefixBits {
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedPrefixBits)
		}
		trusted = append(trusted, network)
	}
	return trusted, nil
}

func (p trustedProxies) trusts(ip netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(ip.Unmap().WithZone("")) })
}

// playerAddress returns the "ip:port" of the player who made a request. Each proxy appends its own client's address to
// X-Forwarded-For, so the player is the last entry that is not a trusted proxy. Earlier entries are ignored, because
// the player could have forged them.
func (p trustedProxies) playerAddress(r *http.Request) string {
	sender, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil || !p.trusts(sender.Addr()) {
		return r.RemoteAddr
	}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, text := range slices.Backward(hops) {
		hop, ok := parseHop(strings.TrimSpace(text))
		if !ok {
			break
		}
		sender = hop
		if !p.trusts(sender.Addr()) {
			break
		}
	}
	return sender.String()
}

// parseHop parses one entry of X-Forwarded-For. Most proxies leave out the port, in which case the result's port is 0.
func parseHop(text string) (netip.AddrPort, bool) {
	hop, err := netip.ParseAddrPort(text)
	ip := hop.Addr()
	if err != nil {
		ip, err = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return netip.AddrPortFrom(ip.Unmap().WithZone(""), hop.Port()), err == nil
}
