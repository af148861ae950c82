package session

import (
	"cmp"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/addresslimit"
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

// joinLimiter enforces a [JoinLimit]. Each failure is charged to the address that it came from.
type joinLimiter struct {
	addresslimit.Limiter
	limit JoinLimit
}

func newJoinLimiter(limit JoinLimit) joinLimiter {
	limit.Failures = cmp.Or(limit.Failures, limits.JoinFailures)
	limit.Every = cmp.Or(limit.Every, limits.JoinFailureInterval)
	return joinLimiter{Limiter: addresslimit.New(limit.Failures, limit.Every), limit: limit}
}
