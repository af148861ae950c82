package lean

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// fakeCarrier is one end of a carrier that has datagrams only.
type fakeCarrier struct {
	io.ReadWriter
	in, out *queue.Datagrams
}

func newCarriers() (client, server fakeCarrier) {
	up := new(queue.Datagrams)
	down := new(queue.Datagrams)
	return fakeCarrier{in: down, out: up}, fakeCarrier{in: up, out: down}
}

func (fakeCarrier) CloseWrite() error          { return nil }
func (fakeCarrier) Abort()                     {}
func (fakeCarrier) Room(time.Duration) int     { return 1000 }
func (c fakeCarrier) SendDatagram(p []byte)    { c.out.Push(p) }
func (c fakeCarrier) ReceiveDatagram() []byte  { return c.in.Pop() }
func (fakeCarrier) Traffic() transport.Traffic { return transport.Traffic{Path: "fake"} }

// fakeSocket keeps the packets that are written to it.
type fakeSocket struct {
	net.PacketConn
	written queue.Datagrams
}

func (s *fakeSocket) WriteTo(p []byte, _ net.Addr) (int, error) {
	s.written.Push(p)
	return len(p), nil
}

func loopback(port uint16) *net.UDPAddr {
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
}

// fakeEnd is a link with its port. It must be used in a synctest bubble.
type fakeEnd struct {
	*Link
	carrier fakeCarrier
	socket  fakeSocket
	port    *Port
}

// newEnds returns a client and a server whose lean path is up.
func newEnds(t *testing.T) (client, server *fakeEnd) {
	client = new(fakeEnd)
	server = new(fakeEnd)
	client.carrier, server.carrier = newCarriers()
	client.port = NewPort(&client.socket)
	server.port = NewPort(&server.socket)
	server.Link = Accept(server.carrier, server.port, "")
	client.Link = Join(client.carrier, func(context.Context, string) (*Port, netip.AddrPort, error) {
		return client.port, loopback(1).AddrPort(), nil
	})
	for range 5 {
		exchange(client, server)
	}
	if !client.IsUp() || !server.IsUp() {
		t.Fatal("the lean path did not start")
	}
	return client, server
}

// exchange updates both ends, and delivers what they have written.
func exchange(client, server *fakeEnd) {
	for _, pair := range [][2]*fakeEnd{{client, server}, {server, client}} {
		pair[0].update()
		time.Sleep(time.Millisecond)
		for p := pair[0].socket.written.Pop(); p != nil; p = pair[0].socket.written.Pop() {
			pair[1].port.Deliver(p, loopback(1))
		}
	}
}

func TestARepeatedOfferDoesNotRestartTheNumbering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := newEnds(t)
		time.Sleep(requestInterval)
		client.carrier.SendDatagram([]byte{carriedRequest})
		for range 5 {
			exchange(client, server)
		}
		client.SendDatagram([]byte("a command"))
		exchange(client, server)
		if got := server.ReceiveDatagram(); string(got) != "a command" || server.port.Rejected() > 0 {
			t.Errorf("got %q, and %d packets were rejected", got, server.port.Rejected())
		}
	})
}

func TestEachConnectionAndDirectionHasItsOwnKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen := map[secret]bool{}
		for range 3 {
			_, end := newEnds(t)
			o, err := decodeOffer(end.role.(*server).offer[1:])
			must(t, err)
			seen[o.FromClient] = true
			seen[o.FromServer] = true
		}
		if len(seen) != 6 {
			t.Errorf("3 connections have %d different keys", len(seen))
		}
	})
}

func TestAPacketIsEncryptedAndCannotBeReflected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, server := newEnds(t)
		server.SendDatagram([]byte("the ace of spades"))
		synctest.Wait()
		packet := server.socket.written.Pop()
		if len(packet) != packetOverhead+17 || bytes.Contains(packet, []byte("spades")) {
			t.Errorf("the packet is %q", packet)
		}
		server.port.Deliver(packet, loopback(1))
		if server.ReceiveDatagram() != nil || server.Traffic().Rejected != 1 {
			t.Error("the server accepted its own packet")
		}
	})
}

func TestSendingStopsBeforeTheReceiverCouldMisnumberAPacket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := newEnds(t)
		client.SendDatagram([]byte("a command"))
		for range 2 * maxUnanswered {
			time.Sleep(maxRetry)
			client.update()
		}
		if f := client.path.Load().flight; f.sent-f.acked != maxUnanswered || len(f.packets) > maxInFlight {
			t.Errorf("it sent %d packets after %d, and remembers %d", f.sent, f.acked, len(f.packets))
		}
	})
}

func TestAnAbortedLinkLeavesItsPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, server := newEnds(t)
		lateClient, lateServer := newCarriers()
		late := Accept(lateServer, server.port, "")
		late.Abort()
		lateClient.SendDatagram([]byte{carriedRequest})
		late.update()
		server.Abort()
		if len(server.port.paths) > 0 {
			t.Errorf("the port still has %d paths", len(server.port.paths))
		}
	})
}

func TestAFloodOfRequestsOrPingsIsAnsweredOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := newEnds(t)
		time.Sleep(time.Second)
		sender := client.path.Load()
		for range 100 {
			client.carrier.SendDatagram([]byte{carriedRequest})
			sender.send(kindPing, nil, sender.peer, client.port.now())
		}
		synctest.Wait()
		for p := client.socket.written.Pop(); p != nil; p = client.socket.written.Pop() {
			server.port.Deliver(p, loopback(1))
		}
		server.update()
		synctest.Wait()
		sent := map[string]*queue.Datagrams{"offer": client.carrier.in, "ack": &server.socket.written}
		for name, answers := range sent {
			first := answers.Pop()
			if first == nil || answers.Pop() != nil {
				t.Errorf("the server did not send exactly one %s", name)
			}
		}
	})
}

// FuzzPacket gives both ends the same bytes in three ways: as a UDP packet, as a datagram on the carrier, and as a
// packet that the other end has sealed.
func FuzzPacket(f *testing.F) {
	f.Add([]byte{})
	f.Add(countingOffer(f).encode())
	for k := kindData; k <= kindResponse+1; k++ {
		h := header{kind: k, seq: 5, feedback: feedback{newest: 2, lost: 1, delayMillis: 250}}
		f.Add(append(h.appendTo(nil), "8 bytes."...))
		f.Add(append(h.appendTo(nil), make([]byte, tagSize)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		synctest.Test(t, func(t *testing.T) {
			client, server := newEnds(t)
			for _, pair := range [][2]*fakeEnd{{client, server}, {server, client}} {
				fuzzOneWay(t, pair[0], pair[1], data)
			}
			for range 3 {
				exchange(client, server)
			}
			if o, err := decodeOffer(data); err == nil && !bytes.Equal(o.encode()[1:], data) {
				t.Errorf("the offer was read as %+v", o)
			}
		})
	})
}

func fuzzOneWay(t *testing.T, from, to *fakeEnd, data []byte) {
	sender := from.path.Load()
	h, _ := readHeader(append(bytes.Clone(data), make([]byte, packetOverhead)...))
	h.id = sender.id
	payload := data[min(len(data), headerSize):]

	to.port.Deliver(bytes.Clone(data), loopback(2))
	to.port.Deliver(append(h.appendTo(nil), payload...), loopback(2))
	if to.port.Rejected() != 2 || to.inbox.Pop() != nil {
		t.Error("a packet that was not sealed was accepted")
	}

	from.carrier.SendDatagram(data)
	to.update()

	sealed, err := sender.cipher.seal(h, payload)
	must(t, err)
	to.port.Deliver(sealed, loopback(2))
	receiver := to.path.Load()
	if receiver.peer.remote.Port() != 1 || receiver.flight.bytes < 0 || to.Room(time.Second) < 0 {
		t.Errorf("the receiver sends to %v, and has %+v", receiver.peer.remote, receiver.flight)
	}
}
