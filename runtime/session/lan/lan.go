// Package lan finds sessions on the local network with multicast DNS. It sends nothing unless a game calls it.
package lan

import (
	"errors"
	"log"
	"log/slog"
	"net"
	"slices"
	"time"
)

// service is the multicast DNS service under which sessions are advertised.
const service = "_netgen._udp"

var errNoContext = errors.New("lan: the context is nil")

// Discovery implements [session.Discovery] over IPv4.
type Discovery struct {
	// Interface, if set, is the only network interface to use. The default is every interface that is up, supports
	// multicast, has an IPv4 address and is not loopback.
	Interface *net.Interface
	// Wait is how long Browse listens for answers. The default is a second.
	Wait time.Duration
}

// network is a network interface that supports multicast.
type network struct {
	iface net.Interface
	// addresses holds the interface's IPv4 addresses. It is never empty.
	addresses []*net.IPNet
}

// networks returns the interfaces on which to advertise and browse. It returns an error if there are none.
func (d Discovery) networks() (networks []network, err error) {
	candidates, err := net.Interfaces()
	if d.Interface != nil {
		candidates = []net.Interface{*d.Interface}
	}
	for _, iface := range candidates {
		n := network{iface: iface}
		addresses, _ := iface.Addrs() // An interface whose addresses cannot be read is skipped.
		for _, address := range addresses {
			if ip, ok := address.(*net.IPNet); ok && ip.IP.To4() != nil {
				n.addresses = append(n.addresses, ip)
			}
		}
		canMulticast := iface.Flags&net.FlagUp != 0 && iface.Flags&net.FlagMulticast != 0
		isLoopback := iface.Flags&net.FlagLoopback != 0
		if len(n.addresses) > 0 && canMulticast && !isLoopback {
			networks = append(networks, n)
		}
	}
	if len(networks) == 0 {
		return nil, errors.Join(errors.New("there is no local network with IPv4 and multicast"), err)
	}
	return networks, nil
}

// isOnLink reports whether ip is in one of the interface's subnets.
func (n network) isOnLink(ip net.IP) bool {
	return slices.ContainsFunc(n.addresses, func(own *net.IPNet) bool { return own.Contains(ip) })
}

// hasAddress reports whether ip is one of the interface's own addresses.
func (n network) hasAddress(ip net.IP) bool {
	return slices.ContainsFunc(n.addresses, func(own *net.IPNet) bool { return own.IP.Equal(ip) })
}

// debugLog returns a logger for the mdns library, which sends the library's messages to slog at debug level.
func debugLog() *log.Logger { return slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug) }
