// Package join reads the addresses that players are given.
package join

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"strings"
)

// Fingerprint is the hash of a server's certificate.
type Fingerprint = [sha256.Size]byte

// Parse splits "host:port" or "host:port#fingerprint". The pin is nil for the first.
func Parse(address string) (hostPort string, pin *Fingerprint, err error) {
	hostPort, digits, pinned := strings.Cut(strings.TrimSpace(address), "#")
	if host, port, err := net.SplitHostPort(hostPort); err != nil || host == "" || port == "" {
		return "", nil, fmt.Errorf("join address %q: write host:port, or host:port#fingerprint as the server printed it", address)
	}
	if !pinned {
		return hostPort, nil, nil
	}
	sum, err := hex.DecodeString(digits)
	if err != nil || len(sum) != sha256.Size {
		return "", nil, fmt.Errorf("join address %q: the fingerprint after # must be %d hexadecimal digits; copy the whole address", address, 2*sha256.Size)
	}
	return hostPort, (*Fingerprint)(sum), nil
}
