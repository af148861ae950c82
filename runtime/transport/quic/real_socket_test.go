package quic

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

func listenOnUDP(t testing.TB, address string) *Listener {
	t.Helper()
	l, err := Listen(address, Options{Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return l
}

// expectEcho sends a datagram each way on a connection.
func expectEcho(t testing.TB, client, server transport.Conn, text string) {
	t.Helper()
	client.SendDatagram([]byte(text))
	conformance.Await(t, "an echo", func() bool {
		if p := server.ReceiveDatagram(); p != nil {
			server.SendDatagram(p)
		}
		return string(client.ReceiveDatagram()) == text
	})
}

func TestTheLeanPathOnRealSockets(t *testing.T) {
	addresses := []string{"127.0.0.1:0"}
	if probe, err := net.ListenPacket("udp", "[::1]:0"); err == nil {
		must(t, probe.Close())
		addresses = append(addresses, "[::1]:0")
	}
	for _, address := range addresses {
		l := listenOnUDP(t, address)
		var clients, servers []transport.Conn
		for range 5 {
			client, server := conformance.Connect(t, l, Dialer{Address: l.JoinAddress()})
			conformance.AwaitPath(t, "srtp", client, server)
			clients = append(clients, client)
			servers = append(servers, server)
		}
		// Each server is polled from its own goroutine, as when many matches share one listener.
		t.Run(address, func(t *testing.T) {
			for i := range clients {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					t.Parallel()
					for round := range 20 {
						expectEcho(t, clients[i], servers[i], fmt.Sprint(i, round, strings.Repeat("x", 50*round)))
					}
				})
			}
		})
	}
}

func TestAPortInUseIsAnErrorUntilItIsReleased(t *testing.T) {
	first := listenOnUDP(t, "")
	address, _, _ := strings.Cut(first.JoinAddress(), "#")
	second, err := Listen(address, Options{Logger: slog.New(slog.DiscardHandler)})
	if _, isSocketError := errors.AsType[*net.OpError](err); !isSocketError {
		t.Fatalf("got %v, %v", second, err)
	}
	must(t, first.Close())
	listenOnUDP(t, address)
}

func TestAnIdleConnectionHasTwoGoroutinesOfOurOwn(t *testing.T) {
	const count = 10
	l := listenOnUDP(t, "")
	for range count {
		client, server := conformance.Connect(t, l, Dialer{Address: l.JoinAddress()})
		conformance.AwaitPath(t, "srtp", client, server)
	}
	conformance.Await(t, "the writers to end", func() bool {
		stacks := make([]byte, 4<<20)
		stacks = stacks[:runtime.Stack(stacks, true)]
		ours := strings.Count(string(stacks), "created by github.com/netgen-go/netgen")
		// Each end has a reader for its stream and one for QUIC's datagrams. Each socket has a repeater,
		// and the listener has a poller.
		return ours <= count*(2+2+1)+2
	})
}

func TestAServerThatIsNotPolledStillAcknowledges(t *testing.T) {
	l := listenOnUDP(t, "")
	client, server := conformance.Connect(t, l, Dialer{Address: l.JoinAddress()})
	conformance.AwaitPath(t, "srtp", client, server)
	// The congestion window holds about a tenth of these, so the rest are sent only if feedback comes.
	const count, size = 100, 1000
	before := transport.TrafficOf(server).BytesReceived
	for range count {
		client.SendDatagram(make([]byte, size))
	}
	conformance.Await(t, "every datagram", func() bool {
		client.ReceiveDatagram()
		return transport.TrafficOf(server).BytesReceived-before >= count*size
	})
}
