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

// offer offers a whole datagram at 60 Hz, over a link of 100 ms and 10% loss. It returns
// how much later than the link's own delay they arrived at p99, and the bytes delivered a second.
func offer(t *testing.T, length time.Duration) (p99 time.Duration, rate float64) {
	const delay, interval = 50 * time.Millisecond, time.Second / 60
	l, d := simulated(t, delay, 0.1, Options{})
	client, server := conformance.Connect(t, l, d)
	return measure(client, server, delay, interval, length)
}

func measure(client, server transport.Conn, delay, interval, length time.Duration) (p99 time.Duration, rate float64) {
	var late []time.Duration
	start, buf := time.Now(), make([]byte, protocol.MaxDatagram)
	for next := start; time.Since(start) < length; time.Sleep(time.Millisecond) {
		if !time.Now().Before(next) {
			next = next.Add(interval)
			client.SendDatagram([]byte("a command"))
			if room := server.Room(interval); room > 0 {
				binary.BigEndian.PutUint64(buf, uint64(time.Since(start)))
				server.SendDatagram(buf[:min(room, len(buf))])
			}
		}
		for p := client.ReceiveDatagram(); p != nil; p = client.ReceiveDatagram() {
			late = append(late, time.Since(start)-time.Duration(binary.BigEndian.Uint64(p))-delay)
			rate += float64(len(p)) / length.Seconds()
		}
	}
	slices.Sort(late)
	return late[len(late)*99/100], rate
}

// Without the pacer, datagrams queue behind the shrunken congestion window and arrive seconds late.
func TestSnapshotsStayFreshUnderLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if p99, rate := offer(t, 20*time.Second); rate < 15_000 || p99 > 150*time.Millisecond {
			t.Errorf("%.0f bytes a second arrived, %v late at p99", rate, p99)
		}
	})
}

// badSocket delays and loses what is sent through a real socket.
type badSocket struct {
	net.PacketConn
	delay time.Duration
}

func (s badSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if packet := slices.Clone(p); rand.Float64() >= 0.1 {
		time.AfterFunc(s.delay, func() { _, _ = s.PacketConn.WriteTo(packet, to) })
	}
	return len(p), nil
}

// BenchmarkSnapshotsUnderLoss is the same in real time, over UDP on loopback.
func BenchmarkSnapshotsUnderLoss(b *testing.B) {
	const delay = 50 * time.Millisecond
	socket := func() net.PacketConn {
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(b, err)
		b.Cleanup(func() { must(b, udp.Close()) })
		return badSocket{udp, delay}
	}
	for b.Loop() {
		l, err := Listen("", Options{PacketConn: socket(), Logger: slog.New(slog.DiscardHandler)})
		must(b, err)
		client, server := conformance.Connect(b, l, Dialer{Address: l.JoinAddress(), PacketConn: socket()})
		p99, rate := measure(client, server, delay, time.Second/60, 30*time.Second)
		b.ReportMetric(float64(p99.Milliseconds()), "ms-late-p99")
		b.ReportMetric(rate/1000, "kB/s")
		must(b, errors.Join(client.Close(), l.Close()))
	}
}
