package quic

import (
	"cmp"
	"crypto/x509"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

// lossyRouter loses a share of all packets.
type lossyRouter struct {
	simnet.PerfectRouter
	mu     sync.Mutex
	random *rand.Rand
	loss   float64
}

func (r *lossyRouter) SendPacket(p simnet.Packet) error {
	r.mu.Lock()
	lost := r.random.Float64() < r.loss
	r.mu.Unlock()
	if lost {
		return nil
	}
	return r.PerfectRouter.SendPacket(p)
}

// simulated returns a listener and its dialer on an in-memory UDP network. It must be called in a synctest bubble.
func simulated(t *testing.T, delay time.Duration, loss float64, options Options) (*Listener, Dialer) {
	t.Helper()
	return simulatedOn(t, &lossyRouter{random: rand.New(rand.NewPCG(1, 1)), loss: loss}, delay, options)
}

func simulatedOn(t *testing.T, router simnet.Router, delay time.Duration, options Options) (*Listener, Dialer) {
	t.Helper()
	network := &simnet.Simnet{Router: router}
	endpoint := func(port int) net.PacketConn {
		address := &net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: port}
		return network.NewEndpoint(address, simnet.NodeBiDiLinkSettings{Latency: delay})
	}
	near := endpoint(1)
	options.PacketConn = endpoint(2)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	l, err := Listen("", options)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(l.Close(), network.Close())) })
	return l, Dialer{Address: l.JoinAddress(), PacketConn: near}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	for name, c := range map[string]struct {
		path    string
		options Options
	}{
		"while the lean path starts": {},
		"on the lean path":           {path: "srtp"},
		"without the lean path":      {path: "quic", options: Options{DisableLean: true}},
	} {
		t.Run(name, func(t *testing.T) {
			conformance.RunOnPath(t, c.path, func(t *testing.T) (transport.Listener, transport.Dialer) {
				return simulated(t, 10*time.Millisecond, 0, c.options)
			})
		})
	}
}

func dialError(t *testing.T, d Dialer) (err error) {
	t.Helper()
	c := d.Dial()
	conformance.Await(t, "a failure", func() bool {
		_, err = c.Receive()
		return err != nil
	})
	must(t, c.Close())
	return err
}

func TestAServerIsAlwaysVerified(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, d := simulated(t, time.Millisecond, 0, Options{})
		address, _, _ := strings.Cut(l.JoinAddress(), "#")
		d.Address = address + "#" + strings.Repeat("0", 64)
		if err := dialError(t, d); !errors.Is(err, ErrWrongServer) {
			t.Errorf("another fingerprint: got %v", err)
		}
		d.Address = address
		d.RootCAs = x509.NewCertPool()
		if err := dialError(t, d); !strings.Contains(err.Error(), "use its whole join address") {
			t.Errorf("no fingerprint: got %v", err)
		}
		d.Address = " " + strings.ToUpper(l.JoinAddress()) + "\r\n"
		conformance.Connect(t, l, d)
	})
}
