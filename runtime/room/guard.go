package room

import (
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/addresslimit"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// guard enforces the limits by address.
type guard struct {
	exempt           []netip.Prefix
	requests         *limit
	creations        *limit
	wrongCodes       *limit
	wrongCredentials *limit
}

// limit enforces one [Rate]. Any goroutine may use it.
type limit struct {
	exempt []netip.Prefix
	// refusal is what an address that is over the limit is told.
	refusal *protocol.Refusal

	mu      sync.Mutex
	limiter addresslimit.Limiter
}

func newGuard(limits Limits) guard {
	newLimit := func(rate Rate, excess string) *limit {
		wait := max(rate.Every.Round(time.Second), time.Second)
		const format = "there have been too many %s from your address; wait %v"
		return &limit{
			exempt:  limits.Exempt,
			refusal: refuse(protocol.RateLimited, format, excess, wait),
			limiter: addresslimit.New(rate.Burst, rate.Every),
		}
	}
	return guard{
		exempt:           limits.Exempt,
		requests:         newLimit(limits.Requests, "requests"),
		creations:        newLimit(limits.Creations, "new rooms"),
		wrongCodes:       newLimit(limits.Guesses, "wrong codes"),
		wrongCredentials: newLimit(limits.Guesses, "failed attempts"),
	}
}

// charge counts one event against an address, and returns a refusal if the event is over the limit.
func (l *limit) charge(address string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isWithin(address, l.exempt) || l.limiter.Charge(address, time.Now()) {
		return nil
	}
	return l.refusal
}

// check returns a refusal if one more event from an address would be over the limit.
func (l *limit) check(address string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limiter.IsBlocked(address, time.Now()) {
		return l.refusal
	}
	return nil
}

// isWithin reports whether a connection's address is in any of the networks.
func isWithin(address string, networks []netip.Prefix) bool {
	ip, err := netip.ParseAddr(addresslimit.WithoutPort(address))
	contains := func(network netip.Prefix) bool { return network.Contains(ip.Unmap().WithZone("")) }
	return err == nil && slices.ContainsFunc(networks, contains)
}
