package lean

import (
	"slices"
	"time"
)

// initialRoundTrip is assumed until the first measurement, as in RFC 9002.
const initialRoundTrip = 333 * time.Millisecond

// roundTrip estimates a path's round-trip time as section 5 of RFC 9002 does, and its queueing delay as RFC 6817 does.
type roundTrip struct {
	// measured is false until the first sample.
	measured bool
	// smoothed is the moving average of the samples.
	smoothed time.Duration
	// variation is the moving average of the samples' distance from smoothed.
	variation time.Duration
	// recent holds the latest samples, newest first. Taking their minimum hides a single delayed packet.
	recent [3]time.Duration
	// base is the lowest sample, which is taken to be the round trip when no queue has formed.
	base time.Duration
}

func newRoundTrip() roundTrip {
	return roundTrip{smoothed: initialRoundTrip, variation: initialRoundTrip / 2}
}

func (r *roundTrip) add(sample time.Duration) {
	if !r.measured {
		*r = roundTrip{measured: true, smoothed: sample, variation: sample / 2, base: sample}
	}
	r.variation += ((r.smoothed - sample).Abs() - r.variation) / 4
	r.smoothed += (sample - r.smoothed) / 8
	copy(r.recent[1:], r.recent[:])
	r.recent[0] = sample
	r.base = min(r.base, sample)
}

// longest returns a time that a round trip seldom exceeds.
func (r *roundTrip) longest() time.Duration { return r.smoothed + 4*r.variation }

// queueing returns how long packets are waiting in the path's queues.
func (r *roundTrip) queueing() time.Duration { return max(slices.Min(r.recent[:])-r.base, 0) }

// forgetBase measures the base anew, starting with the latest sample.
func (r *roundTrip) forgetBase() { r.base = r.recent[0] }
