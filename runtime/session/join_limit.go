package session

import (
	"cmp"
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

const (
	// defaultJoinFailures is the default of [JoinLimit.Failures].
	defaultJoinFailures = 5
	// defaultForgiveEvery is the default of [JoinLimit.Every].
	defaultForgiveEvery = 12 * time.Second
	// maxTrackedSources is how many source addresses a joinLimiter remembers. The limiter forgets the least recently
	// seen address first.
	maxTrackedSources = 4096
)

// JoinLimit limits how often one address may fail to join, with a wrong credential or a malformed handshake. Over the
// limit, the host refuses the address's connections without reading them. A successful join clears the address's
// failures.
type JoinLimit struct {
	// Failures is how many failures are allowed in a row. The default is 5, and a negative number sets no limit.
	Failures int
	// Every is how long it takes for one failure to be forgiven. The default is 12 seconds.
	Every time.Duration
}

// joinLimiter enforces a [JoinLimit].
type joinLimiter struct {
	limit JoinLimit
	// buckets holds a token bucket for each source address that has failed recently. Each failure takes one token.
	buckets *simplelru.LRU[string, *rate.Limiter]
}

func newJoinLimiter(limit JoinLimit) joinLimiter {
	limit.Failures = cmp.Or(limit.Failures, defaultJoinFailures)
	limit.Every = cmp.Or(limit.Every, defaultForgiveEvery)
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](maxTrackedSources, nil) // Only a size below 1 fails.
	return joinLimiter{limit: limit, buckets: buckets}
}

func (l joinLimiter) recordFailure(address string, now time.Time) {
	if l.limit.Failures < 0 {
		return
	}
	source := sourceOf(address)
	bucket, known := l.buckets.Get(source)
	if !known {
		bucket = rate.NewLimiter(rate.Every(l.limit.Every), l.limit.Failures)
		l.buckets.Add(source, bucket)
	}
	bucket.AllowN(now, 1)
}

func (l joinLimiter) clearFailures(address string) { l.buckets.Remove(sourceOf(address)) }

func (l joinLimiter) isBlocked(address string, now time.Time) bool {
	bucket, known := l.buckets.Get(sourceOf(address))
	return known && bucket.TokensAt(now) < 1
}

// sourceOf returns the key under which an address's failures are counted. The key leaves out the parts of an address
// that one user can change freely, which are the port and the low 64 bits of an IPv6 address.
func sourceOf(address string) string {
	host := withoutPort(address)
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return host
	}
	ip = ip.Unmap()
	if ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip.WithZone(""), 64).Masked().String()
}

// withoutPort returns the host part of a "host:port" address. Any other address is returned unchanged.
func withoutPort(address string) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return address
	}
	return host
}
