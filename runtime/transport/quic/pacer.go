package quic

import (
	"time"

	quicgo "github.com/quic-go/quic-go"
)

const (
	// windowShare is the fraction of the congestion window that datagrams may use. The rest is left for
	// acknowledgements and retransmissions.
	windowShare = 0.8
	// packetOverhead estimates the bytes that QUIC adds to a datagram.
	packetOverhead = 30
	// minRoom is the least that room offers once earlier datagrams have been sent, however small the window is.
	minRoom = 100
	// maxRoom keeps the result of room within a 32-bit int.
	maxRoom = 1 << 30
)

// pacer tells the runtime how much to send, so that snapshots do not queue behind congestion control. A queued snapshot
// would be stale by the time it was sent, so it is better not to encode that snapshot at all. Only the runtime's
// goroutine uses a pacer.
type pacer struct {
	conn *quicgo.Conn
	// drainedAt is the value that the connection's BytesSent counter must reach before the queued datagrams count as
	// sent.
	drainedAt uint64
	// inBatch is true if a datagram has been queued since the last call of room.
	inBatch bool
}

// room returns how many bytes can be sent during the coming interval without being queued.
func (p *pacer) room(interval time.Duration) int {
	stats := p.conn.ConnectionStats()
	p.inBatch = false
	if stats.BytesSent < p.drainedAt {
		return 0
	}
	usableWindow := windowShare * float64(stats.CongestionWindow)
	perInterval := usableWindow * float64(interval) / float64(max(stats.SmoothedRTT, 1))
	return int(min(max(perInterval-packetOverhead, minRoom), maxRoom))
}

// sending is called with the size of each datagram when that datagram is queued.
func (p *pacer) sending(size int) {
	if !p.inBatch {
		p.inBatch = true
		p.drainedAt = p.conn.ConnectionStats().BytesSent
	}
	p.drainedAt += uint64(size)
}
