package quic

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	crand "crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/protocol"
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

// simulated returns both ends of an in-memory UDP network, for use in a synctest bubble.
func simulated(t *testing.T, delay time.Duration, loss float64, options Options) (*Listener, Dialer) {
	t.Helper()
	network := &simnet.Simnet{Router: &lossyRouter{random: rand.New(rand.NewPCG(1, 1)), loss: loss}}
	endpoint := func(port int) net.PacketConn {
		return network.NewEndpoint(&net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: port}, simnet.NodeBiDiLinkSettings{Latency: delay})
	}
	near := endpoint(1)
	options.PacketConn, options.Logger = endpoint(2), slog.New(slog.DiscardHandler)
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
	conformance.Run(t, func(t *testing.T) (transport.Listener, transport.Dialer) {
		return simulated(t, 10*time.Millisecond, 0, Options{})
	})
}

func dialError(t *testing.T, d Dialer) (err error) {
	t.Helper()
	c := d.Dial()
	conformance.Await(t, "a failure", func() bool { _, err = c.Receive(); return err != nil })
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
		d.Address, d.RootCAs = address, x509.NewCertPool()
		if err := dialError(t, d); !strings.Contains(err.Error(), "use its whole join address") {
			t.Errorf("no fingerprint: got %v", err)
		}
		d.Address = " " + strings.ToUpper(l.JoinAddress()) + "\r\n"
		conformance.Connect(t, l, d)
	})
}

func TestACertificateFromAnAuthority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issue := func(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey) {
			key, err := ecdsa.GenerateKey(elliptic.P256(), crand.Reader)
			must(t, err)
			if template.NotAfter = time.Now().Add(time.Hour); parent == nil {
				parent, signer = template, key
			}
			der, err := x509.CreateCertificate(crand.Reader, template, parent, &key.PublicKey, signer)
			must(t, err)
			certificate, err := x509.ParseCertificate(der)
			must(t, err)
			return certificate, key
		}
		authority, authorityKey := issue(&x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}, nil, nil)
		leaf, key := issue(&x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, authority, authorityKey)
		l, d := simulated(t, time.Millisecond, 0, Options{Certificate: &tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key}})
		if l.JoinAddress() != "127.0.0.1:2" {
			t.Errorf("the join address is %s", l.JoinAddress())
		}
		d.RootCAs = x509.NewCertPool()
		d.RootCAs.AddCert(authority)
		conformance.Connect(t, l, d)
	})
}

// Without the pacer, datagrams queue behind the shrunken congestion window and arrive seconds late.
func TestSnapshotsStayFreshUnderLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay, interval = 50 * time.Millisecond, time.Second / 60
		l, d := simulated(t, delay, 0.1, Options{})
		client, server := conformance.Connect(t, l, d)
		var late []time.Duration
		start, buf := time.Now(), make([]byte, protocol.MaxDatagram)
		for next := start; time.Since(start) < 20*time.Second; time.Sleep(time.Millisecond) {
			if !time.Now().Before(next) {
				next = next.Add(interval)
				if room := server.Room(interval); room > 0 {
					binary.BigEndian.PutUint64(buf, uint64(time.Since(start)))
					server.SendDatagram(buf[:min(room, len(buf))])
				}
			}
			for p := client.ReceiveDatagram(); p != nil; p = client.ReceiveDatagram() {
				late = append(late, time.Since(start)-time.Duration(binary.BigEndian.Uint64(p))-delay)
				client.SendDatagram([]byte("ack"))
			}
		}
		slices.Sort(late)
		if p99 := late[len(late)*99/100]; len(late) < 700 || p99 > 150*time.Millisecond {
			t.Errorf("%d of 1200 arrived, %v late at p99", len(late), p99)
		}
	})
}

func FuzzJoinAddress(f *testing.F) {
	for _, seed := range []string{"", "host", ":1", "[::1]:7777", "host:1#", "host:1#" + strings.Repeat("aB", 32), "host:1#abc"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		hostPort, pin, err := parseJoinAddress(address)
		if err == nil && (strings.Contains(address, "#") != (pin != nil) || !strings.Contains(address, hostPort)) {
			t.Errorf("%q gave %q, %x", address, hostPort, pin)
		}
	})
}
