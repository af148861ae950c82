package lean

import (
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

const (
	// minRoom is the least room that is offered while the congestion window is not full, so that a snapshot can be
	// sent.
	minRoom = 100
	// minPingAnswerGap is the least time between two pings that are both answered at once.
	minPingAnswerGap = 10 * time.Millisecond
	// maxQuiet is how long a client goes without hearing the server before it pings. The server learns of a client's
	// new address only from that client's packets, and a NAT forgets a mapping that is not used.
	maxQuiet = 1500 * time.Millisecond
)

// path is one end of one connection's exchange of SRTP packets. Both the runtime's goroutine and whichever goroutine
// reads the port use it.
type path struct {
	port *Port
	// id is the SSRC of the packets in both directions.
	id       uint32
	isServer bool
	// inbox receives the game's datagrams.
	inbox *queue.Datagrams

	// mu guards all the fields below.
	mu     sync.Mutex
	cipher cipher
	// peer is where packets are sent. On a server it is nil until an address of the client has been verified.
	peer *peer
	// challenge is the server's unfinished check of a new address. A client keeps only the last token there.
	challenge challenge
	// movedAt is when the client last learned that its address had changed, or 0.
	movedAt time.Duration

	arrivals   arrivals
	flight     flight
	congestion congestion
	health     health
	// nextPingAnswerAt is the earliest time at which another ping is answered at once.
	nextPingAnswerAt time.Duration
	// held holds the datagrams that are waiting for room in the congestion window. It is nil while there are none.
	held *queue.Datagrams

	// traffic counts this path's packets only, and not the carrier's.
	traffic transport.Traffic
}

// isUp reports whether the game's datagrams should take this path. The caller must hold the mutex.
func (p *path) isUp() bool { return p.health.working && p.peer != nil }

// windowIsFull reports whether a data packet must wait. The caller must hold the mutex.
func (p *path) windowIsFull() bool {
	return float64(p.flight.bytes) >= p.congestion.window || len(p.flight.packets) == maxInFlight
}

// room returns how many bytes of datagrams can be sent during the coming interval. It reports false if the path is
// down.
func (p *path) room(interval time.Duration) (int, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isUp() || p.windowIsFull() {
		return 0, p.isUp()
	}
	allowance := p.congestion.allowance(p.flight.bytes, interval)
	packets := allowance/protocol.MaxDatagram + 1
	return max(allowance-packets*packetOverhead, minRoom), true
}

// sendDatagram sends one of the game's datagrams, or holds it until the congestion window has room. It reports false
// if the path is down.
func (p *path) sendDatagram(datagram []byte, now time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.isUp():
		return false
	case len(datagram) > maxPacket-packetOverhead:
		// An oversized datagram counts as lost.
	case p.held == nil && !p.windowIsFull():
		p.send(kindData, datagram, p.peer, now)
	default:
		if p.held == nil {
			p.held = new(queue.Datagrams)
		}
		p.held.Push(datagram)
	}
	return true
}

// releaseHeld sends as many of the held datagrams as the congestion window allows. The caller must hold the mutex.
func (p *path) releaseHeld(now time.Duration) {
	for p.held != nil && !p.windowIsFull() {
		datagram := p.held.Pop()
		if datagram == nil {
			p.held = nil
			return
		}
		p.send(kindData, datagram, p.peer, now)
	}
}

// send sends one packet, with the latest feedback. The caller must hold the mutex.
func (p *path) send(k kind, payload []byte, to *peer, now time.Duration) {
	if to == nil || p.flight.sent-p.flight.acked >= maxUnanswered {
		return
	}
	record := sentPacket{at: now}
	if k == kindData || k == kindPing {
		record.awaitedSize = packetOverhead + len(payload)
		p.health.expectAnswer(p.flight.awaited == 0, now)
	}
	h := header{kind: k, seq: uint16(p.flight.add(record)), feedback: p.arrivals.feedback(now), id: p.id}
	p.arrivals.owed = 0

	packet, err := p.cipher.seal(h, payload)
	if err != nil {
		return // Sealing fails only after 2^48 packets. The path then falls silent, and the carrier takes over.
	}
	p.traffic.BytesSent += uint64(len(packet) + to.ipOverhead())
	p.port.outbox.add(packet, to)
}

// receive handles a packet that has this path's ID. It reports false if the packet is forged or replayed.
func (p *path) receive(h header, in incoming, now time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	payload, authentic := p.cipher.open(in.packet)
	if !authentic {
		p.traffic.Rejected++
		return false
	}
	p.traffic.BytesReceived += uint64(len(in.packet) + in.from.ipOverhead())

	// Only the newest packet has current feedback, and only it shows where the client is now.
	isNewest := p.arrivals.add(h.seq, in.at)
	if isNewest {
		p.acknowledge(h.feedback, in.at, now)
	}

	switch {
	case h.kind == kindData:
		p.inbox.Push(payload)
		p.arrivals.owe(len(in.packet), in.at)
	case h.kind == kindPing:
		p.answerPing(in, now)
	case h.kind == kindChallenge && !p.isServer:
		p.answerChallenge(payload, now)
	case h.kind == kindResponse && p.isServer:
		p.checkResponse(payload, in.from, now)
	}

	if isNewest && p.isServer {
		p.checkAddress(in.from, now)
	}
	p.releaseHeld(now)
	// This is checked here too, so that a client whose game loop has paused still acknowledges.
	p.sendDueAck(now)
	return true
}

// answerPing sends feedback at once, unless pings are coming faster than any honest end sends them.
// The caller must hold the mutex.
func (p *path) answerPing(ping incoming, now time.Duration) {
	if now < p.nextPingAnswerAt {
		p.arrivals.owe(len(ping.packet), ping.at)
		return
	}
	p.nextPingAnswerAt = now + minPingAnswerGap
	p.send(kindAck, nil, p.peer, now)
}

// acknowledge applies feedback that arrived at the given time. The caller must hold the mutex.
func (p *path) acknowledge(fb feedback, at, now time.Duration) {
	r, isNews := p.flight.acknowledge(fb, at)
	if !isNews {
		return
	}
	if wasBlocked := p.health.answered(now); wasBlocked {
		// RFC 9002 calls such a silence persistent congestion.
		p.congestion.restart(p.flight.sent)
	}
	p.congestion.update(r, p.flight.sent, now)
}

// sendDueAck sends an ack packet if feedback has waited too long. The caller must hold the mutex.
func (p *path) sendDueAck(now time.Duration) {
	if p.arrivals.ackIsDue(now) {
		p.send(kindAck, nil, p.peer, now)
	}
}

// update does whatever the passing of time calls for. It returns the path's movedAt.
func (p *path) update(now time.Duration) (movedAt time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.health.working:
		if p.health.takeDueRetry(now) {
			p.send(kindPing, nil, p.peer, now)
		}
	case p.flight.awaited > 0:
		p.watchForSilence(now)
	case !p.isServer && now-p.arrivals.newestAt > maxQuiet:
		p.send(kindPing, nil, p.peer, now)
	}
	p.sendDueAck(now)
	return p.movedAt
}

// watchForSilence acts if feedback is overdue: it first asks for feedback, and later gives the path up as blocked.
// The caller must hold the mutex.
func (p *path) watchForSilence(now time.Duration) {
	roundTrip := &p.congestion.roundTrip
	switch {
	case p.health.isBlocked(roundTrip, p.flight.awaited, now):
		p.health.block(now)
		p.held = nil
	case p.health.needsPing(roundTrip, p.windowIsFull(), now):
		p.send(kindPing, nil, p.peer, now)
	}
}

// status returns this path's share of the connection's traffic, and whether the path is up.
func (p *path) status() (transport.Traffic, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.traffic, p.isUp()
}
