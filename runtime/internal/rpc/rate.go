package rpc

import "time"

// bucket is a token bucket. It allows a rate of events, in bursts of up to one second's worth.
type bucket struct {
	// fullAt is when the bucket will have refilled from the events so far.
	fullAt time.Duration
}

// take reports whether one more event is within the rate of perSecond, and if so counts the event. The event may have
// happened up to delay before now, so it may use the tokens that went unused during that time.
func (b *bucket) take(now, delay time.Duration, perSecond int) bool {
	next := max(b.fullAt, now-delay) + time.Second/time.Duration(perSecond)
	if next > now+time.Second {
		return false
	}
	b.fullAt = next
	return true
}

// Arrival is what the server knows about how some calls crossed the network. A client that keeps to a rate can still
// have many calls arrive at once, and those calls must not be refused.
type Arrival struct {
	// HeldUp is how long the calls may have waited, because the client went unheard or the server stalled.
	HeldUp time.Duration
	// Bunched says that the calls came together with calls from an earlier frame of the client's game loop.
	// That happens when one late packet holds up the stream.
	Bunched bool
}

// longestBunch caps the allowance for calls that a late packet held up: at most this much time's worth of calls may
// arrive at once (see [Arrival.Bunched]). After a refused call, the client loses the allowance for the same time.
const longestBunch = 30 * time.Second

// rateLimit holds one connection's calls of one method to the method's rate.
type rateLimit struct {
	// burst is the ordinary limit, which allows up to one second's worth of calls at once.
	burst bucket
	// average allows up to longestBunch's worth of calls at once. It applies to calls that a late packet held up: see
	// [Arrival.Bunched].
	average bucket
	// suspectUntil is the time until which only burst applies, because a call has been refused.
	suspectUntil time.Duration
	// excusedAt is when average last let a call through, or zero.
	excusedAt time.Duration
}

// newRateLimit returns a limit that has saved no allowance from before now.
func newRateLimit(now time.Duration) rateLimit {
	return rateLimit{burst: bucket{fullAt: now}, average: bucket{fullAt: now}}
}

func (r *rateLimit) allow(now time.Duration, arrival Arrival, perSecond int) bool {
	withinAverage := r.average.take(now, longestBunch, perSecond)
	// After a silence, HeldUp already lets burst allow for the delay, so the more generous average does not apply.
	// The exception is if average let a call through within the last HeldUp, which shows that the stream was behind.
	wasBehind := r.excusedAt > max(0, now-arrival.HeldUp)
	excusable := arrival.Bunched && (arrival.HeldUp == 0 || wasBehind)
	if excusable && withinAverage && now >= r.suspectUntil {
		r.excusedAt = now
		return true
	}
	if r.burst.take(now, arrival.HeldUp, perSecond) {
		return true
	}
	r.suspectUntil = now + longestBunch
	return false
}

func (l *Link) withinRate(e *Entry, arrival Arrival) bool {
	return e.Rate == 0 || l.rates[e.Number].allow(l.endpoint.clock.RealUptime(), arrival, e.Rate)
}
