package quic

import (
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/lag"
)

// chatter is a game in which the client sends 60 datagrams a second, and the server 20.
type chatter struct {
	client, server transport.Conn
	ticks          int
	// arrived counts the datagrams that the client and the server have received.
	arrived [2]int
	// heardAt is when each last received one.
	heardAt [2]time.Time
	// longestGap is the longest that either has gone without one.
	longestGap time.Duration
}

func (c *chatter) play(length time.Duration) {
	for stop := time.Now().Add(length); time.Now().Before(stop); time.Sleep(time.Second / 60) {
		for i, end := range []transport.Conn{c.client, c.server} {
			for end.ReceiveDatagram() != nil {
				c.arrived[i]++
				c.heardAt[i] = time.Now()
			}
			if !c.heardAt[i].IsZero() {
				c.longestGap = max(c.longestGap, time.Since(c.heardAt[i]))
			}
		}
		c.client.SendDatagram(make([]byte, 20))
		c.ticks++
		if c.ticks%3 == 0 && c.server.Room(time.Second/20) > 0 {
			c.server.SendDatagram(make([]byte, 100))
		}
	}
}

func (c *chatter) expectPath(t *testing.T, want string) {
	t.Helper()
	clientPath := transport.TrafficOf(c.client).Path
	serverPath := transport.TrafficOf(c.server).Path
	if clientPath != want || serverPath != want {
		t.Errorf("the client is on %s and the server on %s, want %s", clientPath, serverPath, want)
	}
}

func TestTheLeanPathIsUsedUnlessEitherEndDisablesIt(t *testing.T) {
	for _, c := range []struct {
		serverDisables, clientDisables bool
		want                           string
	}{
		{want: "srtp"},
		{serverDisables: true, want: "quic"},
		{clientDisables: true, want: "quic"},
	} {
		synctest.Test(t, func(t *testing.T) {
			l, d := simulated(t, 50*time.Millisecond, 0, Options{DisableLean: c.serverDisables})
			d.DisableLean = c.clientDisables
			var game chatter
			game.client, game.server = conformance.Connect(t, l, d)
			game.play(time.Second)
			game.expectPath(t, c.want)
			if game.arrived[0] < 18 || game.arrived[1] < 56 {
				t.Errorf("datagrams were lost on the way to %s: %v arrived", c.want, game.arrived)
			}
		})
	}
}

func TestTheLeanPathWorksThroughAWrapper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, d := simulated(t, time.Millisecond, 0, Options{})
		var network lag.Network
		var game chatter
		game.client, game.server = conformance.Connect(t, network.Listener(l), network.Dialer(d))
		game.play(time.Second)
		game.expectPath(t, "srtp")
	})
}

func TestSteadyPlaySendsNothingButTheGamesDatagrams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _, client, server := connectThroughNAT(t, 20*time.Millisecond)
		game := chatter{client: client, server: server}
		game.play(2 * time.Second)
		n.change(func() {
			n.carrierPackets = 0
			clear(n.leanSentTo)
		})
		game.play(20 * time.Second)

		n.change(func() {
			if n.carrierPackets > 16 {
				t.Errorf("QUIC sent %d packets, which is more than its keep-alives", n.carrierPackets)
			}
			if sent := n.leanSentTo[n.public.String()]; sent > 401*(100+22) {
				t.Errorf("the server sent %d bytes for 400 datagrams of 100", sent)
			}
			counted := int(transport.TrafficOf(server).BytesSent)
			if counted > n.wireBytes*101/100 || counted < n.wireBytes*99/100 {
				t.Errorf("the server counted %d bytes on the wire, and sent %d", counted, n.wireBytes)
			}
		})
	})
}

func TestPlayFallsBackWithinASecondAndReturns(t *testing.T) {
	for _, blocked := range []string{"up", "down", "both"} {
		for _, delay := range []time.Duration{time.Millisecond, 50 * time.Millisecond, 120 * time.Millisecond} {
			t.Run(fmt.Sprint(blocked, " ", delay), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					n, _, client, server := connectThroughNAT(t, delay)
					game := chatter{client: client, server: server}
					game.play(2 * time.Second)
					n.change(func() {
						n.blockUp = blocked != "down"
						n.blockDown = blocked != "up"
					})
					game.play(20 * time.Second)
					game.expectPath(t, "quic")

					n.change(func() {
						n.blockUp = false
						n.blockDown = false
					})
					game.play(3 * time.Second)
					game.expectPath(t, "srtp")
					if game.longestGap > time.Second {
						t.Errorf("nothing arrived for %v", game.longestGap)
					}
				})
			})
		}
	}
}

func TestAPathThatIsBlockedFromTheStartCostsNoDatagrams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNAT(1)
		n.blockDown = true
		l, d := simulatedOn(t, n, 10*time.Millisecond, Options{})
		var game chatter
		game.client, game.server = conformance.Connect(t, l, d)
		game.play(5 * time.Second)
		game.expectPath(t, "quic")
		if game.arrived[0] < 99 || game.arrived[1] < 299 {
			t.Errorf("%v arrived", game.arrived)
		}
	})
}

func TestAPausedGameLoopDoesNotLeaveTheLeanPath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, _, client, server := connectThroughNAT(t, 20*time.Millisecond)
		for range 100 {
			server.SendDatagram(make([]byte, 100))
			time.Sleep(time.Second / 20)
			if path := transport.TrafficOf(server).Path; path != "srtp" {
				t.Fatalf("the server went over to %s", path)
			}
		}
		game := chatter{client: client, server: server}
		game.play(100 * time.Millisecond)
		game.expectPath(t, "srtp")
	})
}

func TestSequenceNumbersWrapAroundAndSurviveAFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, l, client, server := connectThroughNAT(t, time.Millisecond)
		sendMany := func(count uint32) (arrived uint32) {
			for i := range count {
				client.SendDatagram(binary.BigEndian.AppendUint32(nil, i))
				if i%25 == 24 {
					server.SendDatagram([]byte("a snapshot"))
					time.Sleep(5 * time.Millisecond)
					client.ReceiveDatagram()
					for server.ReceiveDatagram() != nil {
						arrived++
					}
				}
			}
			return arrived
		}
		if arrived := sendMany(70_000); arrived != 70_000 {
			t.Errorf("%d of 70,000 arrived", arrived)
		}
		n.change(func() { n.blockUp = true })
		sendMany(40_000)
		n.change(func() { n.blockUp = false })
		conformance.AwaitPath(t, "srtp", client, server)
		sendMany(1000)
		if arrived := sendMany(1000); arrived != 1000 || l.Rejected() != 0 {
			t.Errorf("after a fallback, %d of 1,000 arrived and %d were rejected", arrived, l.Rejected())
		}
	})
}

func TestAChangedAddressCarriesOn(t *testing.T) {
	for name, moved := range map[string]*net.UDPAddr{
		"a new port":    {IP: net.IP{127, 0, 1, 1}, Port: 101},
		"a new network": {IP: net.IP{127, 0, 2, 1}, Port: 100},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, _, client, server := connectThroughNAT(t, 30*time.Millisecond)
				game := chatter{client: client, server: server}
				game.play(time.Second)
				n.change(func() { n.public = moved })
				server.Write([]byte("reliable"))
				game.play(time.Second)

				game.expectPath(t, "srtp")
				if game.longestGap > 200*time.Millisecond {
					t.Errorf("nothing arrived for %v", game.longestGap)
				}
				if got, _ := client.Receive(); string(got) != "reliable" {
					t.Errorf("the stream has not followed, and delivered %q", got)
				}
			})
		})
	}
}

func TestTheStreamFollowsAClientThatMovesFasterThanItCanBeProbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _, client, server := connectThroughNAT(t, 100*time.Millisecond)
		game := chatter{client: client, server: server}
		game.play(time.Second)
		for port := 101; port < 108; port++ {
			n.change(func() { n.public = &net.UDPAddr{IP: net.IP{127, 0, 1, 1}, Port: port} })
			client.Write([]byte("."))
			game.play(90 * time.Millisecond)
		}
		server.Write([]byte("reliable"))
		game.play(11 * time.Second)
		if got, _ := client.Receive(); string(got) != "reliable" {
			t.Errorf("the stream has not followed, and delivered %q", got)
		}
	})
}

func TestAnUnverifiedAddressIsSentAlmostNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _, client, server := connectThroughNAT(t, 10*time.Millisecond)
		bystander := &net.UDPAddr{IP: net.IP{127, 0, 9, 9}, Port: 9}
		forgedBytes := 0
		n.change(func() {
			n.tamper = func(p simnet.Packet) []simnet.Packet {
				forgedBytes += len(p.Data)
				p.From = bystander
				return []simnet.Packet{p}
			}
		})
		game := chatter{client: client, server: server}
		game.play(5 * time.Second)
		n.change(func() {
			if sent := n.leanSentTo[bystander.String()]; sent == 0 || sent > forgedBytes/2 {
				t.Errorf("%d bytes in its name drew %d bytes", forgedBytes, sent)
			}
		})
		if game.longestGap > 100*time.Millisecond {
			t.Errorf("nothing arrived for %v", game.longestGap)
		}
	})
}

func TestBadPacketsAreCountedAndDropped(t *testing.T) {
	flip := func(index int) func([]byte) []byte {
		return func(p []byte) []byte {
			p[(index+len(p))%len(p)] ^= 1
			return p
		}
	}
	for name, spoil := range map[string]func([]byte) []byte{
		"replayed":                func(p []byte) []byte { return p },
		"truncated by a byte":     func(p []byte) []byte { return p[:len(p)-1] },
		"truncated to a byte":     func(p []byte) []byte { return p[:1] },
		"oversized":               func(p []byte) []byte { return append(p, make([]byte, 1200)...) },
		"with another first byte": flip(0),
		"with another number":     flip(2),
		"with other feedback":     flip(5),
		"with another ID":         flip(9),
		"with another payload":    flip(13),
		"with another tag":        flip(-1),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, l, client, server := connectThroughNAT(t, time.Millisecond)
				time.Sleep(10 * time.Millisecond)
				var spoiled uint64
				n.change(func() {
					n.tamper = func(p simnet.Packet) []simnet.Packet {
						spoiled++
						bad := simnet.Packet{From: p.From, To: p.To, Data: spoil(slices.Clone(p.Data))}
						return []simnet.Packet{bad, p}
					}
				})
				game := chatter{client: client, server: server}
				game.play(time.Second)
				n.change(func() {
					if l.Rejected() != spoiled || game.arrived[1] != game.ticks-1 {
						t.Errorf("%d of %d bad packets were counted, and %d of %d datagrams arrived",
							l.Rejected(), spoiled, game.arrived[1], game.ticks-1)
					}
				})
				game.expectPath(t, "srtp")
			})
		})
	}
}

func TestALostResponseDoesNotStrandAQuietClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const kindResponse = 100
		n := newNAT(1)
		hasDropped := false
		n.tamper = func(p simnet.Packet) []simnet.Packet {
			if p.Data[1] == kindResponse && !hasDropped {
				hasDropped = true
				return nil
			}
			return []simnet.Packet{p}
		}
		l, d := simulatedOn(t, n, 10*time.Millisecond, Options{})
		client, server := conformance.Connect(t, l, d)
		conformance.AwaitPath(t, "srtp", client, server)
	})
}

func TestAClientThatOnlyListensIsFoundAtItsNewAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _, client, server := connectThroughNAT(t, 20*time.Millisecond)
		time.Sleep(time.Second)
		n.change(func() { n.public = &net.UDPAddr{IP: net.IP{127, 0, 1, 1}, Port: 101} })
		arrived := 0
		for range 40 {
			server.SendDatagram(make([]byte, 100))
			time.Sleep(time.Second / 20)
			for client.ReceiveDatagram() != nil {
				arrived++
			}
		}
		if path := transport.TrafficOf(server).Path; path != "srtp" || arrived == 0 {
			t.Errorf("after 2 s the server is on %s, and %d datagrams have arrived", path, arrived)
		}
	})
}
