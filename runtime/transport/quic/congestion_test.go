package quic

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

// greedyGame is a server that sends as much as Room allows, up to a limit, and a client that sends commands.
type greedyGame struct {
	client, server transport.Conn
	// delay is the network's own one-way delay.
	delay time.Duration
	// interval is the time between two snapshots.
	interval time.Duration
	// snapshotSize is the most bytes in one snapshot.
	snapshotSize int
}

// play returns the 99th percentile of the datagrams' delay beyond the network's own, and the bytes delivered a second.
func (g greedyGame) play(length time.Duration) (p99 time.Duration, rate float64) {
	var late []time.Duration
	start := time.Now()
	buf := make([]byte, protocol.MaxDatagram)
	nextCommand := start
	nextSnapshot := start
	for ; time.Since(start) < length; time.Sleep(time.Millisecond) {
		if !time.Now().Before(nextCommand) {
			nextCommand = nextCommand.Add(time.Second / 60)
			g.client.SendDatagram([]byte("a command"))
			for g.server.ReceiveDatagram() != nil {
				continue
			}
		}
		if !time.Now().Before(nextSnapshot) {
			nextSnapshot = nextSnapshot.Add(g.interval)
			binary.BigEndian.PutUint64(buf, uint64(time.Now().UnixNano()))
			for room := min(g.server.Room(g.interval), g.snapshotSize); room >= 8; room -= len(buf) {
				g.server.SendDatagram(buf[:min(room, len(buf))])
			}
		}
		for p := g.client.ReceiveDatagram(); p != nil; p = g.client.ReceiveDatagram() {
			late = append(late, time.Since(time.Unix(0, int64(binary.BigEndian.Uint64(p))))-g.delay)
			rate += float64(len(p)) / length.Seconds()
		}
	}
	slices.Sort(late)
	return late[len(late)*99/100], rate
}

// A sender that ignored its congestion window's size would queue datagrams behind it, and they would be seconds late.
func TestSnapshotsStayFreshUnderLoss(t *testing.T) {
	const delay = 50 * time.Millisecond
	for path, maxLate := range map[string]time.Duration{"srtp": 5 * time.Millisecond, "quic": 150 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			l, d := simulated(t, delay, 0.1, Options{DisableLean: path == "quic"})
			game := greedyGame{delay: delay, interval: time.Second / 60, snapshotSize: protocol.MaxDatagram}
			game.client, game.server = conformance.Connect(t, l, d)
			conformance.AwaitPath(t, path, game.client, game.server)
			p99, rate := game.play(20 * time.Second)
			t.Logf("%s: %.0f bytes a second arrived, %v late at p99", path, rate, p99)
			if rate < 15_000 || p99 > maxLate {
				t.Fail()
			}
		})
	}
}

// bottleneck is a router on which the packets for clients, which have odd ports, share one slow link with a queue that
// drops only when it is full.
type bottleneck struct {
	simnet.PerfectRouter
	bytesPerSecond int
	// maxWait is the length of the queue.
	maxWait time.Duration

	mu sync.Mutex
	// freeAt is when the link will have sent all that is queued.
	freeAt time.Time
	// extraDelay is added to each packet for a client, as a longer route would add it.
	extraDelay time.Duration
}

func (b *bottleneck) SendPacket(p simnet.Packet) error {
	if p.To.(*net.UDPAddr).Port%2 == 0 {
		return b.PerfectRouter.SendPacket(p)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	wait := max(time.Until(b.freeAt), 0)
	if wait > b.maxWait {
		return nil
	}
	wait += time.Duration(len(p.Data)+28) * time.Second / time.Duration(b.bytesPerSecond)
	b.freeAt = time.Now().Add(wait)
	time.AfterFunc(wait+b.extraDelay, func() { _ = b.PerfectRouter.SendPacket(p) })
	return nil
}

// throughBottleneck connects a client and a server. Each value of number gives a different pair of ports.
func throughBottleneck(
	t *testing.T, network *simnet.Simnet, number int, options Options,
) (client, server transport.Conn) {
	t.Helper()
	endpoint := func(port int) net.PacketConn {
		address := &net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: port}
		return network.NewEndpoint(address, simnet.NodeBiDiLinkSettings{Latency: bottleneckDelay})
	}
	options.PacketConn = endpoint(2*number + serverPort)
	options.Logger = slog.New(slog.DiscardHandler)
	l, err := Listen("", options)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return conformance.Connect(t, l, Dialer{Address: l.JoinAddress(), PacketConn: endpoint(2*number + clientPort)})
}

const bottleneckDelay = 20 * time.Millisecond

// gameThrough returns a game on the lean path that would send 400 kB a second if it could.
func gameThrough(t *testing.T, link *bottleneck) (greedyGame, *simnet.Simnet) {
	t.Helper()
	network := &simnet.Simnet{Router: link}
	t.Cleanup(func() {
		time.Sleep(2 * link.maxWait)
		must(t, network.Close())
	})
	game := greedyGame{delay: bottleneckDelay, interval: time.Second / 20, snapshotSize: 20_000}
	game.client, game.server = throughBottleneck(t, network, 0, Options{})
	conformance.AwaitPath(t, "srtp", game.client, game.server)
	return game, network
}

func TestTheQueueStaysShortOnASlowLink(t *testing.T) {
	for _, bytesPerSecond := range []int{30_000, 125_000} {
		synctest.Test(t, func(t *testing.T) {
			game, _ := gameThrough(t, &bottleneck{bytesPerSecond: bytesPerSecond, maxWait: 2 * time.Second})
			game.play(3 * time.Second)
			p99, rate := game.play(40 * time.Second)
			share := rate / float64(bytesPerSecond)
			t.Logf("on %d bytes a second with a queue of 2 s: %.0f%% used, %v late at p99",
				bytesPerSecond, 100*share, p99)
			if share < 0.7 || p99 > 150*time.Millisecond {
				t.Fail()
			}
		})
	}
}

// download sends as much as it can on a stream until the deadline, and returns how many bytes arrived.
func download(client, server transport.Conn, deadline time.Time) (arrived int) {
	piece := make([]byte, 10_000)
	for ; time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		server.Write(piece)
		data, _ := client.Receive()
		arrived += len(data)
	}
	return arrived
}

func TestALinkIsSharedWithADownload(t *testing.T) {
	const bytesPerSecond, length = 250_000, 30 * time.Second
	// The game gives way when a download keeps a long queue full, because the game would only lengthen that queue.
	minGameShares := map[time.Duration]float64{60 * time.Millisecond: 0.15, 250 * time.Millisecond: 0.03}
	for queue, minGameShare := range minGameShares {
		synctest.Test(t, func(t *testing.T) {
			game, network := gameThrough(t, &bottleneck{bytesPerSecond: bytesPerSecond, maxWait: queue})
			client, server := throughBottleneck(t, network, 1, Options{DisableLean: true})
			downloaded := make(chan int)
			go func() { downloaded <- download(client, server, time.Now().Add(length)) }()
			_, rate := game.play(length)

			gameShare := rate / bytesPerSecond
			downloadShare := float64(<-downloaded) / length.Seconds() / bytesPerSecond
			t.Logf("with a queue of %v: the game has %.0f%%, and the download %.0f%%",
				queue, 100*gameShare, 100*downloadShare)
			if downloadShare < 0.4 || gameShare < minGameShare {
				t.Fail()
			}
		})
	}
}

// commandDelay sends 60 commands and 20 small snapshots a second, and returns the commands' p99 delay.
func commandDelay(client, server transport.Conn, size int, length time.Duration) time.Duration {
	var delays []time.Duration
	command := make([]byte, size)
	for tick := range int(length * 60 / time.Second) {
		binary.BigEndian.PutUint64(command, uint64(time.Now().UnixNano()))
		client.SendDatagram(command)
		time.Sleep(time.Second / 60)
		for p := server.ReceiveDatagram(); p != nil; p = server.ReceiveDatagram() {
			delays = append(delays, time.Since(time.Unix(0, int64(binary.BigEndian.Uint64(p)))))
		}
		if tick%3 == 0 && server.Room(time.Second/20) > 0 {
			server.SendDatagram(make([]byte, 100))
		}
		for client.ReceiveDatagram() != nil {
			continue
		}
	}
	slices.Sort(delays)
	return delays[len(delays)*99/100]
}

func TestADownloadDoesNotDelayCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 10 * time.Second
		game, network := gameThrough(t, &bottleneck{bytesPerSecond: 250_000, maxWait: 250 * time.Millisecond})
		client, server := throughBottleneck(t, network, 1, Options{DisableLean: true})
		downloaded := make(chan int)
		go func() { downloaded <- download(client, server, time.Now().Add(length)) }()
		if p99 := commandDelay(game.client, game.server, 200, length); p99 > 50*time.Millisecond {
			t.Errorf("commands take %v at p99", p99)
		}
		<-downloaded
	})
}

func TestALongerRouteIsNotMistakenForAQueueForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link := &bottleneck{bytesPerSecond: 10_000_000, maxWait: time.Second}
		game, _ := gameThrough(t, link)
		game.play(3 * time.Second)
		link.mu.Lock()
		link.extraDelay = 80 * time.Millisecond
		link.mu.Unlock()
		game.play(20 * time.Second)
		if _, rate := game.play(5 * time.Second); rate < 350_000 {
			t.Errorf("%.0f bytes a second arrive, of 400,000", rate)
		}
	})
}

func TestRoomGrowsForABusyStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const interval = time.Second / 20
		l, d := simulated(t, 10*time.Millisecond, 0, Options{})
		client, server := conformance.Connect(t, l, d)
		conformance.AwaitPath(t, "srtp", client, server)
		arrived := 0
		for range 40 {
			server.Write(make([]byte, min(server.Room(interval), 100_000)))
			time.Sleep(interval)
			data, _ := client.Receive()
			arrived += len(data)
		}
		if arrived < 3_000_000 {
			t.Errorf("%d bytes arrived, of 4,000,000", arrived)
		}
	})
}

// badSocket wraps a real socket. It loses 10% of outgoing packets, and delays the rest.
type badSocket struct {
	net.PacketConn
	delay time.Duration
}

func (s badSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if rand.Float64() >= 0.1 {
		packet := slices.Clone(p)
		time.AfterFunc(s.delay, func() { _, _ = s.PacketConn.WriteTo(packet, to) })
	}
	return len(p), nil
}

// BenchmarkSnapshotsUnderLoss repeats TestSnapshotsStayFreshUnderLoss in real time, over UDP on loopback.
func BenchmarkSnapshotsUnderLoss(b *testing.B) {
	const delay = 50 * time.Millisecond
	socket := func(b *testing.B) net.PacketConn {
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(b, err)
		b.Cleanup(func() { must(b, udp.Close()) })
		return badSocket{udp, delay}
	}
	for _, path := range []string{"srtp", "quic"} {
		b.Run(fmt.Sprint("path=", path), func(b *testing.B) {
			for b.Loop() {
				l, err := Listen("", Options{PacketConn: socket(b), Logger: slog.New(slog.DiscardHandler)})
				must(b, err)
				game := greedyGame{delay: delay, interval: time.Second / 60, snapshotSize: protocol.MaxDatagram}
				dialer := Dialer{Address: l.JoinAddress(), PacketConn: socket(b), DisableLean: path == "quic"}
				game.client, game.server = conformance.Connect(b, l, dialer)
				conformance.AwaitPath(b, path, game.client, game.server)
				p99, rate := game.play(30 * time.Second)
				b.ReportMetric(float64(p99.Milliseconds()), "ms-late-p99")
				b.ReportMetric(rate/1000, "kB/s")
				must(b, errors.Join(game.client.Close(), l.Close()))
			}
		})
	}
}
