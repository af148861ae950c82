package addresslimit

import (
	"fmt"
	"testing"
	"time"
)

func TestTheLimiterIsBoundedAndCountsASubscriberOnce(t *testing.T) {
	l := New(5, time.Minute)
	now := time.Unix(1e9, 0)
	for i := range 3 * maxSources {
		l.Charge(fmt.Sprintf("10.0.%d.%d:1", i/256, i%256), now)
	}
	for i := range 5 {
		l.Charge(fmt.Sprintf("[2001:db8::%d]:%d", i, i), now)
		l.Charge(fmt.Sprintf("[::ffff:192.0.2.1]:%d", i), now)
	}
	// IPv6 addresses in one /64 count as one source, and so do an IPv4 address and its IPv4-mapped form.
	for address, want := range map[string]bool{
		"[2001:db8::99]:7":    true,
		"[2001:db8:0:1::1]:7": false,
		"192.0.2.1:7":         true,
		"192.0.2.2:7":         false,
	} {
		if l.IsBlocked(address, now) != want {
			t.Errorf("%s: blocked is not %v", address, want)
		}
	}
	if l.buckets.Len() != maxSources {
		t.Errorf("it holds %d endpoints", l.buckets.Len())
	}
}
