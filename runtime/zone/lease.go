package zone

import (
	"errors"
	"maps"
	"time"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// renewEvery is how often a server renews its lease, a spare applies for a zone, and the lobby reads the leases.
	renewEvery = 250 * time.Millisecond
	// leaseMargin makes a server that cannot renew its lease stop this much earlier than the lease expires in NATS. The
	// margin allows for clocks that run at different rates.
	leaseMargin = 100 * time.Millisecond
)

// leaseTTL returns how long NATS must keep a lease, for a server to survive an outage of the given length. The extra
// second gives the server time to notice that the outage is over, and to renew the lease.
func leaseTTL(longestOutage time.Duration) time.Duration { return longestOutage + time.Second }

// lease is a server's right to a zone. It is a key in NATS that expires unless the server keeps writing the key.
type lease struct {
	loop *updateLoop
	key  string
	ttl  time.Duration
	// value is what the next renewal writes.
	value record.Lease
	// revision is the last revision of the key that is known to be this server's.
	revision uint64
	renewals throttle
	// validFrom is when the server sent the last renewal that NATS is known to have stored.
	// Before the first such renewal, it is when the server received the grant.
	validFrom time.Time
	// unconfirmed holds the time at which each unconfirmed renewal was sent, keyed by the renewal's number. NATS may
	// have stored such a renewal although no answer has come.
	unconfirmed map[uint64]time.Time
	// confirmed is true once NATS has stored any renewal.
	confirmed bool
	// releaseStored is true once NATS has stored the renewal with which the server gives up the zone.
	releaseStored bool
	// lost is true once the key has been found to hold something other than this server's lease.
	lost bool
}

func newLease(loop *updateLoop, zone *assignment, value record.Lease, now time.Time) *lease {
	return &lease{
		loop:        loop,
		key:         leaseKey(zone.number),
		ttl:         zone.leaseTTL(),
		value:       value,
		revision:    zone.epoch,
		validFrom:   now,
		unconfirmed: map[uint64]time.Time{},
	}
}

// hasLapsed reports whether the server must stop because the zone may have another server.
func (l *lease) hasLapsed(now time.Time) bool {
	// The wall clock counts too, because the monotonic clock stands still while a machine is suspended.
	age := max(now.Sub(l.validFrom), now.Round(0).Sub(l.validFrom))
	return l.lost || age > l.ttl-leaseMargin
}

// markReady announces that the server accepts players.
func (l *lease) markReady() {
	if !l.value.Ready {
		l.value.Ready = true
		l.renewSoon()
	}
}

// release makes the next renewal give up the zone.
func (l *lease) release() { l.value.Released = true }

// isReleasing reports whether release has been called.
func (l *lease) isReleasing() bool { return l.value.Released }

// renewSoon makes the next renewal due at once.
func (l *lease) renewSoon() { l.renewals.reset() }

// renew sends a renewal if one is due. It does not wait for the answer
// to the previous renewal, because an outage may have swallowed that answer.
func (l *lease) renew(now time.Time) {
	if !l.renewals.due(now, renewEvery) {
		return
	}
	l.value.Renewal++
	sent := l.value
	l.unconfirmed[sent.Renewal] = now
	l.loop.broker.Put(l.key, encode(record.LeaseCodec, sent), l.revision, l.ttl, func(revision uint64, err error) {
		switch {
		case err == nil:
			l.confirm(sent, revision)
		case errors.Is(err, broker.ErrConflict):
			l.loop.broker.Get(l.key, l.resolveConflict)
		default:
			l.loop.report("renewing the lease", err)
		}
	})
}

// resolveConflict finds out whether a renewal conflicted with another server, or only with an earlier renewal.
func (l *lease) resolveConflict(stored broker.Entry, err error) {
	if err != nil || stored.Revision <= l.revision {
		return
	}
	current, err := record.Decode(record.LeaseCodec, stored.Value)
	if err != nil || current.Server != l.value.Server {
		l.lost = true
		return
	}
	l.confirm(current, stored.Revision)
	l.renewSoon()
}

// confirm notes that NATS has stored a renewal.
func (l *lease) confirm(stored record.Lease, revision uint64) {
	sentAt, known := l.unconfirmed[stored.Renewal]
	if !known {
		return
	}
	l.validFrom = sentAt
	l.revision = revision
	l.confirmed = true
	l.releaseStored = stored.Released
	maps.DeleteFunc(l.unconfirmed, func(number uint64, _ time.Time) bool { return number <= stored.Renewal })
}
