package quic

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	quicgo "github.com/quic-go/quic-go"
)

const (
	// repeatInterval is the time between two repeats. A peer that is silent for this long is in an outage.
	repeatInterval = time.Second
	// recoveryTime is how long packets must keep arriving from a peer before its outage is over. The time is long
	// because, when only the outgoing direction is cut, the peer's packets still arrive for a few seconds at a time.
	recoveryTime = 10 * repeatInterval
	// maxRepeatedPackets is how many of the latest packets are kept and repeated for each peer.
	maxRepeatedPackets = 4
	// burstGap is the pause that separates one burst of packets from the next.
	burstGap = 100 * time.Millisecond
)

// probeRepeater makes a connection resume soon after a network outage ends.
//
// Once an outage has filled the congestion window, QUIC sends only probe packets, and doubles the time between probes
// up to a minute. An outage of 20 s can therefore cause a silence of 40 s, which is longer than the runtime's Timeout.
// quic-go has no setting for this backoff, so probeRepeater sends the latest probes again every second, unchanged. The
// repeats are harmless, because QUIC ignores a packet that it has already received.
type probeRepeater struct {
	// outageCount is len(byPeer). It lets a send skip the mutex while no peer is in an outage.
	outageCount atomic.Int32

	mu sync.Mutex
	// byPeer has an entry for each peer that is in an outage.
	byPeer map[netip.AddrPort]*outage
	// added holds the connections that have been passed to watch since the last round of checks.
	added []*watchedConn
}

// outage holds the latest packets that were sent to one silent peer.
type outage struct {
	// repeats holds one function for each kept packet, oldest first. Calling the function sends the packet again.
	repeats []func()
	// lastSent is when the newest kept packet was originally sent.
	lastSent time.Time
}

func peerKey(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	return udp.AddrPort()
}

// shouldKeep reports whether an outgoing packet is for a peer in an outage, and should be passed to keep.
func (o *probeRepeater) shouldKeep(p []byte, to net.Addr) bool {
	isBatch := len(p) > packetSize
	if o.outageCount.Load() == 0 || isBatch {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byPeer[peerKey(to)] != nil
}

// keep stores a function that repeats a packet, if the packet's peer is in an outage. Only the last packet of each
// burst is kept. That is enough, because an acknowledgement in that packet, or of that packet, also settles the earlier
// ones.
func (o *probeRepeater) keep(to net.Addr, repeat func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	state := o.byPeer[peerKey(to)]
	if state == nil {
		return
	}
	if time.Since(state.lastSent) < burstGap {
		state.repeats = state.repeats[:len(state.repeats)-1]
	}
	kept := append(state.repeats, repeat)
	state.repeats = kept[max(len(kept)-maxRepeatedPackets, 0):]
	state.lastSent = time.Now()
}

// markSilent begins or continues a peer's outage, and returns the functions that repeat the kept packets.
func (o *probeRepeater) markSilent(peer netip.AddrPort) []func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byPeer == nil {
		o.byPeer = map[netip.AddrPort]*outage{}
	}
	if o.byPeer[peer] == nil {
		o.byPeer[peer] = &outage{}
		o.outageCount.Store(int32(len(o.byPeer)))
	}
	return slices.Clone(o.byPeer[peer].repeats)
}

// end ends a peer's outage, if it has one.
func (o *probeRepeater) end(peer netip.AddrPort) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.byPeer, peer)
	o.outageCount.Store(int32(len(o.byPeer)))
}

// watchedConn is what the repeater knows about one connection.
type watchedConn struct {
	conn *quicgo.Conn
	// leanIsUp reports whether the connection's lean path is working.
	leanIsUp func() bool
	// peer is the connection's remote address, as of the last check.
	peer netip.AddrPort
	// received is how many packets had arrived by the last check.
	received uint64
	// inOutage is true while the peer has an entry in the repeater's byPeer.
	inOutage bool
	// heardFor is how long packets have kept arriving.
	heardFor time.Duration
}

// watch has the repeater check a connection until that connection ends.
func (o *probeRepeater) watch(conn *quicgo.Conn, leanIsUp func() bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.added = append(o.added, &watchedConn{conn: conn, leanIsUp: leanIsUp, peer: peerKey(conn.RemoteAddr())})
}

// run checks every connection once each repeatInterval, until ctx is done.
func (o *probeRepeater) run(ctx context.Context) {
	var watched []*watchedConn
	ticks := time.Tick(repeatInterval)
	for {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		o.mu.Lock()
		watched = append(watched, o.added...)
		o.added = nil
		o.mu.Unlock()
		watched = slices.DeleteFunc(watched, o.check)
	}
}

// check repeats a connection's kept packets if nothing has arrived since the previous check. It reports whether the
// connection has ended.
func (o *probeRepeater) check(w *watchedConn) (ended bool) {
	if w.conn.Context().Err() != nil {
		o.end(w.peer)
		return true
	}
	before := w.received
	w.received = w.conn.ConnectionStats().PacketsReceived
	isSilent := w.received == before

	// While the lean path works, the network is sound and QUIC is silent only because it is idle. After an outage,
	// though, the lean path returns at once, and QUIC still needs the repeats.
	leanIsUp := w.leanIsUp()
	if isSilent && (w.inOutage || !leanIsUp) {
		w.inOutage = true
		for _, repeat := range o.markSilent(w.peer) {
			repeat()
		}
	}
	if isSilent && !leanIsUp {
		w.heardFor = 0
		return false
	}

	w.heardFor += repeatInterval
	currentPeer := peerKey(w.conn.RemoteAddr()) // A client's address can change during a connection.
	if w.heardFor == recoveryTime || currentPeer != w.peer {
		o.end(w.peer)
		w.inOutage = false
		w.peer = currentPeer
	}
	return false
}
