package quic

import (
	"time"

	quicgo "github.com/quic-go/quic-go"
)

const (
	// windowShare leaves some of the congestion window for acknowledgements and retransmissions.
	windowShare = 0.8
	// packetOverhead is about what QUIC adds to a datagram.
	packetOverhead = 30
	minRoom        = 100
	maxRoom        = 1 << 30
)

// pacer keeps snapshots from queueing behind congestion control. A queued
// snapshot is stale when it leaves, so it is better not made. Only the runtime's
// goroutine uses it.
type pacer struct {
	conn *quicgo.Conn
	// leftBy is what the connection's count of bytes sent will have passed once
	// the datagrams given to it have left.
	leftBy uint64
	// batching says that datagrams have been sent since the last call of Room.
	batching bool
}

func (p *pacer) Room(interval time.Duration) int {
	stats := p.conn.ConnectionStats()
	if p.batching = false; stats.BytesSent < p.leftBy {
		return 0
	}
	perInterval := windowShare * float64(stats.CongestionWindow) * float64(interval) / float64(max(stats.SmoothedRTT, 1))
	return int(min(max(perInterval-packetOverhead, minRoom), maxRoom))
}

func (p *pacer) Sending(size int) {
	if !p.batching {
		p.batching, p.leftBy = true, p.conn.ConnectionStats().BytesSent
	}
	p.leftBy += uint64(size)
}
