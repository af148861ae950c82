package lan

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/hashicorp/mdns"

	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// txtChunkBytes is the size of the pieces into which a token is split. A DNS text record is a list of strings, and
	// each string holds at most 255 bytes.
	txtChunkBytes = 250
	// maxTokenBytes is the longest token that is advertised. The token must fit in one DNS answer, with room to spare.
	maxTokenBytes = 4000
)

// Advertise implements [session.Discovery]. The session must listen on a local network, and not only on loopback.
func (d Discovery) Advertise(ctx context.Context, token session.Token) error {
	if ctx == nil {
		return errNoContext
	}
	hostPort, _, _ := strings.Cut(token.Address, "#")
	host, portText, _ := net.SplitHostPort(hostPort)
	port, err := net.LookupPort("udp", portText)
	bound := net.ParseIP(host)
	if err != nil || port == 0 || bound.IsLoopback() {
		return fmt.Errorf("others could not reach %q; listen on 0.0.0.0", hostPort)
	}
	text := token.String()
	if len(text) > maxTokenBytes {
		return fmt.Errorf("the token has %d bytes; the limit for discovery is %d", len(text), maxTokenBytes)
	}

	networks, err := d.networks()
	if err != nil {
		return err
	}
	// A session that listens on one specific address is advertised only at that address.
	if index := slices.IndexFunc(networks, func(n network) bool { return n.hasAddress(bound) }); index >= 0 {
		networks = []network{{iface: networks[index].iface, addresses: []*net.IPNet{{IP: bound}}}}
	}

	var responders []*mdns.Server
	var failures []error
	for _, n := range networks {
		responder, err := n.startResponder(port, text)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", n.iface.Name, err))
			continue
		}
		responders = append(responders, responder)
	}
	if len(responders) == 0 {
		return errors.Join(failures...)
	}

	<-ctx.Done()
	for _, responder := range responders {
		err = errors.Join(err, responder.Shutdown())
	}
	return err
}

// startResponder starts a multicast DNS server that answers queries on this interface with the token.
func (n network) startResponder(port int, token string) (*mdns.Server, error) {
	var chunks []string
	for piece := range slices.Chunk([]byte(token), txtChunkBytes) {
		chunks = append(chunks, string(piece))
	}
	instance := strings.ToLower(rand.Text())
	ips := []net.IP{n.addresses[0].IP.To4()}
	zone, err := mdns.NewMDNSService(instance, service, "", instance+".local.", port, ips, chunks)
	if err != nil {
		return nil, err
	}
	return mdns.NewServer(&mdns.Config{Zone: zone, Iface: &n.iface, Logger: debugLog()})
}
