package quic

import (
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

// nat is a simulated router between one client and one server. It gives the client a public address that can change,
// and it can block or tamper with the lean path's packets.
type nat struct {
	simnet.PerfectRouter

	// mu guards all the fields below. A test holds it through change.
	mu sync.Mutex
	// public is the address at which the server sees the client.
	public *net.UDPAddr
	// blockUp and blockDown drop the lean packets to and from the server.
	blockUp, blockDown bool
	// cut drops every packet.
	cut bool
	// loss is the share of packets that random drops.
	loss   float64
	random *rand.Rand
	// tamper, if set, returns the packets that take the place of a lean packet for the server.
	tamper func(simnet.Packet) []simnet.Packet

	// leanSentTo counts the bytes of the lean packets that the server has sent to each address.
	leanSentTo map[string]int
	// carrierPackets counts QUIC's packets in both directions.
	carrierPackets int
	// wireBytes counts the whole IP packets that the server has sent.
	wireBytes int
}

func newNAT(seed uint64) *nat {
	return &nat{
		public:     &net.UDPAddr{IP: net.IP{127, 0, 1, 1}, Port: 100},
		random:     rand.New(rand.NewPCG(seed, 1)),
		leanSentTo: map[string]int{},
	}
}

// connectThroughNAT returns a connection whose datagrams take the lean path.
func connectThroughNAT(t *testing.T, delay time.Duration) (n *nat, l *Listener, client, server transport.Conn) {
	t.Helper()
	n = newNAT(1)
	l, d := simulatedOn(t, n, delay, Options{})
	client, server = conformance.Connect(t, l, d)
	conformance.AwaitPath(t, "srtp", client, server)
	return n, l, client, server
}

// change calls f with the mutex held.
func (n *nat) change(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

func (n *nat) SendPacket(p simnet.Packet) error {
	for _, out := range n.route(p) {
		_ = n.PerfectRouter.SendPacket(out)
	}
	return nil
}

// route returns the packets that are delivered because of p.
func (n *nat) route(p simnet.Packet) []simnet.Packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	isLean := lean.IsPacket(p.Data)
	if !isLean {
		n.carrierPackets++
	}
	isLost := n.cut || n.random.Float64() < n.loss

	if p.From.(*net.UDPAddr).Port == serverPort {
		n.wireBytes += len(p.Data) + 28
		if isLean {
			n.leanSentTo[p.To.String()] += len(p.Data)
		}
		if isLost || isLean && n.blockDown || p.To.String() != n.public.String() {
			return nil
		}
		p.To = &net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: clientPort}
		return []simnet.Packet{p}
	}

	p.From = n.public
	switch {
	case isLost || isLean && n.blockUp:
		return nil
	case isLean && n.tamper != nil:
		p.Data = slices.Clone(p.Data)
		return n.tamper(p)
	default:
		return []simnet.Packet{p}
	}
}
