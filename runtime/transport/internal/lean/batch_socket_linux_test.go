package lean

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

// listenOnLoopback opens a port with a batch socket. Even with a wildcard address, it hears loopback only.
func listenOnLoopback(t testing.TB, network, address string) (*Port, net.PacketConn) {
	t.Helper()
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		controlErr := raw.Control(func(fd uintptr) { err = unix.BindToDevice(int(fd), "lo") })
		return errors.Join(err, controlErr)
	}}
	conn, err := config.ListenPacket(t.Context(), network, address)
	must(t, err)
	port := NewPort(conn)
	must(t, port.OpenBatchSocket())
	t.Cleanup(func() { must(t, errors.Join(port.Close(), conn.Close())) })
	return port, conn
}

// connectTo starts a lean path from a connected socket, which accepts packets from the given address only.
func connectTo(t testing.TB, port *Port, ip string) (client, server *Link) {
	t.Helper()
	address := netip.AddrPortFrom(netip.MustParseAddr(ip), uint16(port.Number()))
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(address))
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	clientPort := NewPort(connectedSocket{conn})
	go clientPort.readAll(conn)

	clientCarrier, serverCarrier := newCarriers()
	server = Accept(serverCarrier, port, "")
	client = Join(clientCarrier, func(context.Context, string) (*Port, netip.AddrPort, error) {
		return clientPort, address, nil
	})
	conformance.Await(t, "the lean path", func() bool {
		client.update()
		server.update()
		return client.IsUp() && server.IsUp()
	})
	return client, server
}

type connectedSocket struct{ *net.UDPConn }

func (s connectedSocket) WriteTo(p []byte, _ net.Addr) (int, error) { return s.Write(p) }

func TestAWildcardPortAnswersFromTheAddressThatWasDialled(t *testing.T) {
	for _, network := range []string{"udp4", "udp"} {
		port, _ := listenOnLoopback(t, network, ":0")
		for _, ip := range []string{"127.0.0.1", "127.0.0.2"} {
			_, server := connectTo(t, port, ip)
			if local := server.path.Load().peer.local.Unmap().String(); local != ip {
				t.Errorf("%s: it answers %s from %s", network, ip, local)
			}
		}
	}
}

func TestTheKernelGivesEachSocketItsOwnPackets(t *testing.T) {
	port, first := listenOnLoopback(t, "udp", "127.0.0.1:0")
	conn, err := net.Dial("udp", first.LocalAddr().String())
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	for firstByte := range 256 {
		_, err := conn.Write([]byte{byte(firstByte)})
		must(t, err)
		if !IsPacket([]byte{byte(firstByte)}) {
			var got [1]byte
			must(t, first.SetReadDeadline(time.Now().Add(time.Minute)))
			if _, _, err := first.ReadFrom(got[:]); err != nil || int(got[0]) != firstByte {
				t.Fatalf("QUIC's socket read %d in place of %d: %v", got[0], firstByte, err)
			}
		}
	}
	conformance.Await(t, "64 lean packets", func() bool {
		port.poll()
		return port.Rejected() == 64
	})
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector empties the SRTP library's pool at random")
	}
	port, _ := listenOnLoopback(t, "udp", "127.0.0.1:0")
	client, server := connectTo(t, port, "127.0.0.1")
	datagram := make([]byte, 100)
	roundTrip := func() {
		for _, pair := range [][2]*Link{{client, server}, {server, client}} {
			pair[0].Room(time.Second)
			pair[0].SendDatagram(datagram)
			for pair[1].ReceiveDatagram() == nil {
				time.Sleep(100 * time.Microsecond)
			}
		}
	}
	if allocations := testing.AllocsPerRun(200, roundTrip); allocations > 0 || !server.IsUp() {
		t.Errorf("%v allocations for each round trip", allocations)
	}
}
