package lean

import (
	"math"
	"time"
)

const (
	// initialWindow and minWindow are the windows of section 7.2 of RFC 9002.
	initialWindow = 10 * maxPacket
	minWindow     = 2 * maxPacket
	// maxWindow is as much as a flight can hold.
	maxWindow = maxInFlight * maxPacket
	// pacingGain lets the sender run a little ahead of one window per round trip, as in section 7.7 of RFC 9002.
	pacingGain = 1.25
	// lossFactor is the share of the window that is kept after a loss. RFC 9002 suggests a half. This is the factor of
	// CUBIC (RFC 9438) and of quic-go's NewReno, which a player on the lean path competes with.
	lossFactor = 0.7
	// targetQueueing is the queueing delay above which the window shrinks.
	targetQueueing = 40 * time.Millisecond
	// slowdownInterval is how long a queue may seem to stand before the sender slows down to see if the queue drains.
	slowdownInterval = 10 * time.Second
)

// congestion decides how many bytes may be in flight.
//
// It is NewReno as section 7 of RFC 9002 gives it, so it takes no more of a link than QUIC would. NewReno alone
// fills a router's buffer, and a game's snapshots would grow stale in there. So a server also shrinks the window when
// delay rises, by the rules of LEDBAT (RFC 6817) and LEDBAT++ (draft-irtf-iccrg-ledbat-plus-plus).
type congestion struct {
	// reactsToDelay is true on a server only. A client would mistake a queue on the way down, such as a download makes,
	// for one on the way up, and would hold back its commands for nothing.
	reactsToDelay bool
	roundTrip     roundTrip
	// window is how many bytes may be in flight.
	window float64
	// slowStartEnd is the window at which doubling gives way to linear growth.
	slowStartEnd float64
	// reducedAfter is the number of the last packet that was sent before the window was last cut. What became of the
	// packets up to that one says nothing about the new window.
	reducedAfter int64
	// drainedAt is when the path's queue was last seen to be nearly empty.
	drainedAt time.Duration
}

func newCongestion(reactsToDelay bool, now time.Duration) congestion {
	return congestion{
		reactsToDelay: reactsToDelay,
		roundTrip:     newRoundTrip(),
		window:        initialWindow,
		slowStartEnd:  math.Inf(1),
		drainedAt:     now,
	}
}

// restart goes back to slow start from the smallest window. sent is the number of the last packet that was sent.
func (c *congestion) restart(sent int64) {
	c.window = minWindow
	c.slowStartEnd = math.Inf(1)
	c.reducedAfter = sent
}

// update adjusts the window to a report. sent is the number of the last packet that was sent.
func (c *congestion) update(r report, sent int64, now time.Duration) {
	if r.roundTrip > 0 {
		c.roundTrip.add(r.roundTrip)
	}
	var queueing time.Duration
	if c.reactsToDelay {
		queueing = c.roundTrip.queueing()
	}
	if queueing < targetQueueing/2 {
		c.drainedAt = now
	}

	switch {
	case r.hasLoss && r.newest-reorderLimit > c.reducedAfter:
		c.shrinkTo(c.window * lossFactor)
		c.reducedAfter = sent
	case now-c.drainedAt > slowdownInterval:
		c.slowDown(sent, now)
	case r.newest <= c.reducedAfter:
		// These packets were sent under the old window.
	case queueing > targetQueueing:
		// Over one round trip this takes off a share of the window that grows with the delay, up to a half.
		share := min(float64(queueing)/float64(targetQueueing)-1, 0.5)
		inUse := min(c.window, float64(r.bytesBefore+maxPacket))
		c.shrinkTo(inUse - share*float64(r.bytes))
	case float64(r.bytesBefore) < c.window/2:
		// The game is not using the window, so nothing shows that the path could take more.
	case c.window < c.slowStartEnd:
		c.window = min(c.window+float64(r.bytes), c.slowStartEnd, maxWindow)
	default:
		c.window = min(c.window+maxPacket*float64(r.bytes)/c.window, maxWindow)
	}
}

func (c *congestion) shrinkTo(window float64) {
	c.window = max(window, minWindow)
	c.slowStartEnd = c.window
}

// slowDown lets this sender's packets drain from the path, and measures the base round trip anew. Any delay that
// remains comes from a longer route or from other traffic, and shrinking the window would not cure it.
func (c *congestion) slowDown(sent int64, now time.Duration) {
	c.slowStartEnd = c.window
	c.window = minWindow
	c.reducedAfter = sent
	c.drainedAt = now
	c.roundTrip.forgetBase()
}

// allowance returns how many bytes of packets may be sent during the coming interval.
func (c *congestion) allowance(inFlight int, interval time.Duration) int {
	paced := pacingGain * c.window * float64(interval) / float64(c.roundTrip.smoothed)
	return int(min(c.window-float64(inFlight), paced))
}
