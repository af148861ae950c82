package session

import (
	"fmt"
	"testing"
	"time"
)

func TestTheLimiterIsBoundedAndCountsASubscriberOnce(t *testing.T) {
	l := newJoinLimiter(JoinLimit{})
	now := time.Unix(1e9, 0)
	for i := range 3 * maxTrackedSources {
		l.recordFailure(fmt.Sprintf("10.0.%d.%d:1", i/256, i%256), now)
	}
	for i := range defaultJoinFailures {
		l.recordFailure(fmt.Sprintf("[2001:db8::%d]:%d", i, i), now)
		l.recordFailure(fmt.Sprintf("[::ffff:192.0.2.1]:%d", i), now)
	}
	// IPv6 addresses in one /64 count as one source, and so do an IPv4 address and its IPv4-mapped form.
	for address, want := range map[string]bool{
		"[2001:db8::99]:7":    true,
		"[2001:db8:0:1::1]:7": false,
		"192.0.2.1:7":         true,
		"192.0.2.2:7":         false,
	} {
		if l.isBlocked(address, now) != want {
			t.Errorf("%s: blocked is not %v", address, want)
		}
	}
	if l.buckets.Len() != maxTrackedSources {
		t.Errorf("it holds %d endpoints", l.buckets.Len())
	}
}
