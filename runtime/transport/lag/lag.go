// Package lag adds delay and packet loss to a real transport, so that a game can be tried on a bad network.
//
// Wrapping one end of a connection affects the traffic in both directions. The package starts no goroutines. A delayed
// packet is passed on when the runtime next polls the connection, so delays are only as precise as the tick or the
// frame.
package lag

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Conditions describes the delay and the loss to add.
type Conditions struct {
	// Lag is added to the round trip, half in each direction.
	Lag time.Duration
	// Jitter is the most extra delay that is added to each packet, at random.
	Jitter time.Duration
	// Loss is the probability, from 0 to 1, that a packet is lost. Lost stream data is not dropped, but arrives a round
	// trip later, as if it had been retransmitted.
	Loss float64
}

// Network applies [Conditions] to the dialers and listeners that it wraps. Any goroutine may change the conditions at
// any time. The zero Network adds no delay and no loss.
type Network struct{ conditions atomic.Pointer[Conditions] }

// Set changes the conditions for every connection.
func (n *Network) Set(c Conditions) { n.conditions.Store(&c) }

// Dialer returns d with the conditions applied to its connections.
func (n *Network) Dialer(d transport.Dialer) transport.Dialer {
	if n == nil || d == nil {
		panic("lag.Network.Dialer: the network or the dialer is nil")
	}
	return dialer{Dialer: d, network: n}
}

// Listener returns l with the conditions applied to its connections. Close the returned listener instead of l, so that
// stream data which is still being delayed is sent before the connections close.
func (n *Network) Listener(l transport.Listener) transport.Listener {
	if n == nil || l == nil {
		panic("lag.Network.Listener: the network or the listener is nil")
	}
	return &listener{Listener: l, network: n, open: map[*conn]struct{}{}}
}

// schedulePacket picks a random arrival time for a packet that is sent at this moment. If the packet is lost,
// retransmitDelay is how much later a second copy would arrive. Otherwise retransmitDelay is 0.
func (n *Network) schedulePacket() (due time.Time, retransmitDelay time.Duration) {
	c := n.conditions.Load()
	due = time.Now()
	if c == nil {
		return due, 0
	}
	if rand.Float64() < c.Loss {
		retransmitDelay = c.Lag + 30*time.Millisecond
	}
	return due.Add(c.Lag/2 + rand.N(max(c.Jitter, 0)+1)), retransmitDelay
}

type dialer struct {
	transport.Dialer
	network *Network
}

func (d dialer) Dial() transport.Conn { return &conn{Conn: d.Dialer.Dial(), network: d.network} }

func (d dialer) Transports() []string {
	named, _ := d.Dialer.(transport.Named)
	return transport.NamesOf(named)
}

type listener struct {
	transport.Listener
	network *Network

	mu sync.Mutex
	// open holds the accepted connections that have not ended, so that Close can send their delayed data.
	open map[*conn]struct{}
}

func (l *listener) Accept() transport.Conn {
	inner := l.Listener.Accept()
	if inner == nil {
		return nil
	}
	c := &conn{Conn: inner, network: l.network, listener: l}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[c] = struct{}{}
	return c
}

func (l *listener) Close() error {
	l.mu.Lock()
	open := slices.Collect(maps.Keys(l.open))
	l.mu.Unlock()
	for _, c := range open {
		c.Hangup(nil)
	}
	return l.Listener.Close()
}

func (l *listener) Transports() []string {
	named, _ := l.Listener.(transport.Named)
	return transport.NamesOf(named)
}
