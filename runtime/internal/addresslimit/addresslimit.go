// Package addresslimit limits how often each network address may do something, such as guess a password.
package addresslimit

import (
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// maxSources is how many source addresses a Limiter remembers. It forgets the least recently seen address first.
const maxSources = 4096

// Limiter gives each source address a token bucket. It is not safe for concurrent use.
type Limiter struct {
	burst int
	every time.Duration
	// buckets holds the bucket of each source address that has been charged recently.
	buckets *simplelru.LRU[string, *rate.Limiter]
}

// New returns a limiter that allows burst events in a row, and then one for each interval of every. A negative burst
// sets no limit.
func New(burst int, every time.Duration) Limiter {
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](maxSources, nil) // Only a size below 1 fails.
	return Limiter{burst: burst, every: every, buckets: buckets}
}

// Charge counts one event against an address, and reports whether the event was within the limit.
func (l Limiter) Charge(address string, now time.Time) (allowed bool) {
	if l.burst < 0 {
		return true
	}
	source := SourceOf(address)
	bucket, known := l.buckets.Get(source)
	if !known {
		bucket = rate.NewLimiter(rate.Every(l.every), l.burst)
		l.buckets.Add(source, bucket)
	}
	return bucket.AllowN(now, 1)
}

// Forgive forgets all the events of an address.
func (l Limiter) Forgive(address string) { l.buckets.Remove(SourceOf(address)) }

// IsBlocked reports whether one more event from an address would be over the limit.
func (l Limiter) IsBlocked(address string, now time.Time) bool {
	bucket, known := l.buckets.Get(SourceOf(address))
	return known && bucket.TokensAt(now) < 1
}

// SourceOf returns the key under which an address's events are counted. The key leaves out the parts of an address
// that one user can change freely, which are the port and the low 64 bits of an IPv6 address.
func SourceOf(address string) string {
	host := WithoutPort(address)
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

// WithoutPort returns the host part of a "host:port" address. Any other address is returned unchanged.
func WithoutPort(address string) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return address
	}
	return host
}
