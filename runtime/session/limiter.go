package session

import (
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// An address may fail failureBurst times at once, and then once in each failureGap.
const (
	failureBurst = 5
	failureGap   = 12 * time.Second
	maxEndpoints = 4096
)

// limiter counts the failed attempts to join of the endpoints that failed most lately.
type limiter struct {
	failures *simplelru.LRU[string, *rate.Limiter]
}

func newLimiter() limiter {
	failures, _ := simplelru.NewLRU[string, *rate.Limiter](maxEndpoints, nil) // only a size below 1 is an error
	return limiter{failures}
}

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}

// endpointOf leaves out what one subscriber can change at will: the port, and the low half of an IPv6 address.
func endpointOf(address string) string {
	ip, err := netip.ParseAddr(hostOf(address))
	switch ip = ip.Unmap(); {
	case err != nil:
		return hostOf(address)
	case ip.Is4():
		return ip.String()
	default:
		return netip.PrefixFrom(ip.WithZone(""), 64).Masked().String()
	}
}

func (l limiter) fail(address string, now time.Time) {
	failures, known := l.failures.Get(endpointOf(address))
	if !known {
		failures = rate.NewLimiter(rate.Every(failureGap), failureBurst)
		l.failures.Add(endpointOf(address), failures)
	}
	failures.AllowN(now, 1)
}

func (l limiter) blocks(address string, now time.Time) bool {
	failures, known := l.failures.Get(endpointOf(address))
	return known && failures.TokensAt(now) < 1
}
