package lean

import (
	"math"
	"math/bits"
	"time"
)

const (
	// reorderLimit is how far the newest packet must be ahead of a missing one before that one counts as lost.
	// RFC 9002 calls it the packet threshold.
	reorderLimit = 3
	// maxAckDelay is how long feedback waits for an outgoing packet to carry it, before an ack packet is sent.
	// It is long so that a game which sends even a few packets a second never needs an ack packet.
	maxAckDelay = 200 * time.Millisecond
	// busyAckDelay replaces maxAckDelay once a full packet's worth of data is unacknowledged, because the other end's
	// congestion window may then be nearly full.
	busyAckDelay = 60 * time.Millisecond
	// unknownDelay is the feedback's delay when the true delay is too long to fit.
	unknownDelay = math.MaxUint8
)

// feedback tells the other end what has arrived. Every packet carries it. It holds totals, so the next packet
// makes up for one that is lost.
type feedback struct {
	// newest is the low bits of the highest packet number that has arrived, or 0 before any packet has.
	newest uint16
	// lost is the low bits of the number of packets that have been lost so far.
	lost uint8
	// delayMillis is the time since the newest packet arrived, or unknownDelay.
	delayMillis uint8
}

// arrivals records the packets that have arrived, and decides when feedback must be sent.
type arrivals struct {
	// newest and lost are as in [feedback].
	newest uint16
	lost   uint8
	// newestAt is when the newest packet arrived.
	newestAt time.Duration
	// missing has bit i set if packet newest-i has not arrived, and does not count as lost yet.
	missing uint

	// owed is the size of the data packets that have arrived since feedback was last sent.
	owed int
	// owedSince is when the first of those packets arrived.
	owedSince time.Duration
}

// add records an authentic packet, and reports whether it has the highest number so far.
func (a *arrivals) add(seq uint16, at time.Duration) (isNewest bool) {
	ahead := int(int16(seq - a.newest))
	if ahead <= 0 {
		a.missing &^= 1 << -ahead
		return false
	}

	allMissing := bits.OnesCount(a.missing) + ahead - 1
	shift := min(ahead, reorderLimit)
	skipped := uint(1)<<shift - 2 // bits 1 to shift-1
	a.missing = (a.missing<<shift | skipped) & (1<<reorderLimit - 1)
	a.lost += uint8(allMissing - bits.OnesCount(a.missing))
	a.newest = seq
	a.newestAt = at
	return true
}

// owe records a data packet, which must be acknowledged before long.
func (a *arrivals) owe(size int, at time.Duration) {
	if a.owed == 0 {
		a.owedSince = at
	}
	a.owed += size
}

// ackIsDue reports whether feedback can no longer wait for a data packet to carry it.
func (a *arrivals) ackIsDue(now time.Duration) bool {
	if a.owed >= maxPacket {
		return now-a.owedSince >= busyAckDelay
	}
	return a.owed > 0 && now-a.owedSince >= maxAckDelay
}

// feedback returns the feedback for a packet that is sent now.
func (a *arrivals) feedback(now time.Duration) feedback {
	delay := min(max((now-a.newestAt).Milliseconds(), 0), unknownDelay)
	return feedback{newest: a.newest, lost: a.lost, delayMillis: uint8(delay)}
}
