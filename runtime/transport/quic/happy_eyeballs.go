package quic

import (
	"context"
	"errors"
	"net"
	"time"
)

// attemptDelay is how long a connection attempt runs before the host's next address is tried too. RFC 8305 (Happy
// Eyeballs) recommends this value.
const attemptDelay = 250 * time.Millisecond

// resolve returns a host's addresses in the order in which to try them.
func resolve(ctx context.Context, host, service string) ([]*net.UDPAddr, error) {
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return nil, err
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, host)
	if err != nil {
		return nil, err
	}
	return interleave(ips, port), nil
}

// interleave orders addresses so that IPv4 and IPv6 alternate, starting with IPv4.
func interleave(ips []net.IPAddr, port int) []*net.UDPAddr {
	var v4, v6, all []*net.UDPAddr
	for _, ip := range ips {
		if ipv4 := ip.IP.To4(); ipv4 != nil {
			v4 = append(v4, &net.UDPAddr{IP: ipv4, Port: port})
		} else {
			v6 = append(v6, &net.UDPAddr{IP: ip.IP, Port: port, Zone: ip.Zone})
		}
	}
	for i := range max(len(v4), len(v6)) {
		if i < len(v4) {
			all = append(all, v4[i])
		}
		if i < len(v6) {
			all = append(all, v6[i])
		}
	}
	return all
}

// dialFirstToAnswer dials the remotes in order, returns the first link that connects, and cancels the other attempts.
// Each attempt starts as soon as an earlier one fails, or after attemptDelay. If every attempt fails, the most
// informative error is returned.
func dialFirstToAnswer(
	ctx context.Context,
	remotes []*net.UDPAddr,
	dial func(context.Context, *net.UDPAddr) (*link, error),
) (*link, error) {
	type outcome struct {
		link *link
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome)
	running := 0
	var winner *link
	var failure error
	for len(remotes) > 0 || running > 0 {
		var nextAttempt <-chan time.Time
		if len(remotes) > 0 {
			remote := remotes[0]
			remotes = remotes[1:]
			running++
			nextAttempt = time.After(attemptDelay)
			go func() {
				l, err := dial(ctx, remote)
				outcomes <- outcome{link: l, err: err}
			}()
		}
		select {
		case <-nextAttempt:
		case o := <-outcomes:
			running--
			switch {
			case o.err != nil:
				if failure == nil || relevance(o.err) > relevance(failure) {
					failure = o.err
				}
			case winner != nil:
				o.link.Abort()
			default:
				winner = o.link
				remotes = nil
				cancel()
			}
		}
	}
	if winner == nil {
		return nil, failure
	}
	return winner, nil
}

// relevance ranks a dial error by how much it tells the player. A refusal from a server ranks highest, and a timeout
// comes next. A local socket error, such as having no IPv6, ranks lowest.
func relevance(err error) int {
	if unanswered(err) {
		return 1
	}
	if _, local := errors.AsType[*net.OpError](err); local {
		return 0
	}
	return 2
}
