// Package joinaddr builds and parses join addresses, which tell a player's client where a server is.
package joinaddr

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
)

// Fingerprint is the hash of a server's certificate.
type Fingerprint = [sha256.Size]byte

// Parse splits an address of the form "host:port" or "host:port#fingerprint". If the address has no fingerprint, pin is
// nil.
func Parse(address string) (hostPort string, pin *Fingerprint, err error) {
	hostPort, digits, pinned := strings.Cut(strings.TrimSpace(address), "#")
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil || host == "" || port == "" {
		const advice = "write host:port, or host:port#fingerprint as the server printed it"
		return "", nil, fmt.Errorf("join address %q: %s", address, advice)
	}
	if !pinned {
		return hostPort, nil, nil
	}
	sum, err := hex.DecodeString(digits)
	if err != nil || len(sum) != sha256.Size {
		return "", nil, fmt.Errorf("join address %q: the fingerprint after # must be %d hexadecimal digits; "+
			"copy the whole address", address, 2*sha256.Size)
	}
	return hostPort, (*Fingerprint)(sum), nil
}

// CheckHost returns an error if a listener's PublicHost option cannot be the host of a join address. An empty
// PublicHost is valid.
func CheckHost(publicHost string) error {
	_, err := netip.ParseAddr(publicHost)
	if err != nil && strings.ContainsAny(publicHost, ":/#[]@ \t\r\n") {
		return fmt.Errorf("the public host %q must be only a name or an IP address, "+
			"such as play.example.com, with no port or brackets", publicHost)
	}
	return nil
}

// HostPort returns the "host:port" at which players can reach a socket. The host is publicHost if that is set.
// Otherwise it is the socket's IP address, or the machine's name if the socket listens on every interface.
func HostPort(local net.Addr, publicHost string) string {
	host, port, _ := net.SplitHostPort(local.String()) // A socket's own address is always well formed.
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	return net.JoinHostPort(cmp.Or(publicHost, host), port)
}
