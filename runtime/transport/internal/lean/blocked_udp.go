package lean

import "time"

const (
	// minBlockedAfter is the shortest silence after which a path counts as blocked.
	minBlockedAfter = 500 * time.Millisecond
	// manyPackets is a number of packets that are unlikely all to be lost by chance.
	manyPackets = 5
	// frameAllowance is how long the other end may take to read a packet, since a server reads once a tick.
	frameAllowance = 50 * time.Millisecond
	// firstRetry is the time between the first two pings on a path that is not working. The time then doubles.
	firstRetry = 100 * time.Millisecond
	// maxRetry is the longest time between two such pings.
	maxRetry = 2 * time.Second
)

// health decides whether a path is working, from whether the other end acknowledges what is sent. That tests both
// directions at once. The zero health belongs to a new path, which has yet to prove itself.
type health struct {
	working bool
	// hasWorked is true if the path has ever worked.
	hasWorked bool
	// silentSince is when the wait for feedback began: when the last news came, or when there was next something to
	// acknowledge.
	silentSince time.Duration
	// askedAt is when the last packet that must be acknowledged was sent.
	askedAt time.Duration
	// retryAt is when a path that is not working is pinged next.
	retryAt time.Duration
	// retryGap is the time between the last ping and retryAt.
	retryGap time.Duration
}

// expectAnswer records a packet that must be acknowledged. isOnly says that no other such packet is in flight.
func (h *health) expectAnswer(isOnly bool, now time.Duration) {
	h.askedAt = now
	if isOnly {
		h.silentSince = now
	}
}

// answered records feedback with news in it. It reports whether the path had been given up as blocked.
func (h *health) answered(now time.Duration) (wasBlocked bool) {
	wasBlocked = h.hasWorked && !h.working
	h.working = true
	h.hasWorked = true
	h.silentSince = now
	return wasBlocked
}

// needsPing reports whether the last packets or their feedback seem to be lost. RFC 9002 calls this the probe timeout.
// A sender whose congestion window is full does not wait for the other end's delayed ack, because it is stalled.
func (h *health) needsPing(r *roundTrip, windowIsFull bool, now time.Duration) bool {
	if windowIsFull {
		return now-h.askedAt > r.longest()+frameAllowance
	}
	return now-h.askedAt > r.longest()+frameAllowance+maxAckDelay
}

// isBlocked reports whether the silence has lasted too long, given how many packets are waiting for feedback.
func (h *health) isBlocked(r *roundTrip, awaited int, now time.Duration) bool {
	limit := r.longest() + maxAckDelay + 2*frameAllowance
	if awaited < manyPackets {
		// A few packets can be lost by chance, so leave time for a ping to be answered.
		limit += r.smoothed
	}
	return now-h.silentSince > max(limit, minBlockedAfter)
}

// block gives the path up until feedback comes again.
func (h *health) block(now time.Duration) {
	h.working = false
	h.retryAt = now
	h.retryGap = 0
}

// takeDueRetry reports whether it is time to ping a path that is not working. If so, it schedules the next ping.
func (h *health) takeDueRetry(now time.Duration) bool {
	if now < h.retryAt {
		return false
	}
	h.retryGap = min(max(2*h.retryGap, firstRetry), maxRetry)
	h.retryAt = now + h.retryGap
	return true
}
