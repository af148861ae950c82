package quic

import (
	"log/slog"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

func socketError(errno syscall.Errno) error {
	return &net.OpError{Op: "write", Net: "udp", Err: os.NewSyscallError("sendmsg", errno)}
}

// switchableSocket is a socket whose sends and reads fail while down is true, as when Wi-Fi drops.
type switchableSocket struct {
	net.PacketConn
	sendError syscall.Errno
	down      atomic.Bool
}

func (r *switchableSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if r.down.Load() {
		return 0, socketError(r.sendError)
	}
	return r.PacketConn.WriteTo(p, to)
}

func (r *switchableSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	if r.down.Load() {
		return 0, nil, socketError(syscall.ENETDOWN)
	}
	return r.PacketConn.ReadFrom(p)
}

func TestASocketThatFailsForAMomentOnlyLosesPackets(t *testing.T) {
	for _, errno := range []syscall.Errno{
		syscall.ENETUNREACH,
		syscall.EHOSTUNREACH,
		syscall.ENOBUFS,
		syscall.EPERM,
		syscall.EADDRNOTAVAIL,
		syscall.EINVAL,
		syscall.EIO,
	} {
		synctest.Test(t, func(t *testing.T) {
			network := &simnet.Simnet{Router: &simnet.PerfectRouter{}}
			var sockets []*switchableSocket
			for _, port := range []int{clientPort, serverPort} {
				address := &net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: port}
				conn := network.NewEndpoint(address, simnet.NodeBiDiLinkSettings{Latency: time.Millisecond})
				sockets = append(sockets, &switchableSocket{PacketConn: conn, sendError: errno})
			}
			t.Cleanup(func() { must(t, network.Close()) })
			l, err := Listen("", Options{PacketConn: sockets[1], Logger: slog.New(slog.DiscardHandler)})
			must(t, err)
			t.Cleanup(func() { must(t, l.Close()) })
			client, server := conformance.Connect(t, l, Dialer{Address: l.JoinAddress(), PacketConn: sockets[0]})
			for _, r := range sockets {
				r.down.Store(true)
				exchangeDatagrams(t, 300*time.Millisecond, 100, client, server)
				r.down.Store(false)
				expectStream(t, client, server)
			}
		})
	}
}

func TestADialWithNoRouteSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, d := simulated(t, time.Millisecond, 0, Options{})
		r := &switchableSocket{PacketConn: d.PacketConn, sendError: syscall.ENETUNREACH}
		r.down.Store(true)
		d.PacketConn = r
		expectError(t, dialError(t, d), syscall.ENETUNREACH.Error())
	})
}

// flakyUDP is a real socket on which every tenth send fails.
type flakyUDP struct {
	*net.UDPConn
	sends atomic.Int32
}

func (u *flakyUDP) WriteMsgUDP(p, control []byte, to *net.UDPAddr) (int, int, error) {
	if u.sends.Add(1)%10 == 0 {
		return 0, 0, socketError(syscall.ENETUNREACH)
	}
	return u.UDPConn.WriteMsgUDP(p, control, to)
}

func TestFailedSendsOnARealSocket(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("quic-go has no fast path on Windows")
	}
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IP{127, 0, 0, 1}})
	must(t, err)
	t.Cleanup(func() { must(t, udp.Close()) })
	flaky := &flakyUDP{UDPConn: udp}
	l, err := Listen("", Options{PacketConn: flaky, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	client, server := conformance.Connect(t, l, Dialer{Address: l.JoinAddress()})
	expectStream(t, server, client)
	if flaky.sends.Load() < 10 {
		t.Errorf("only %d sends took the fast path", flaky.sends.Load())
	}
}
