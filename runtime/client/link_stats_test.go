package client_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestBothEndsMeasureTheLink(t *testing.T) {
	run := func(w *world.World) {
		for _, runner := range RunnerChannel.Simulated(w) {
			runner.X += 0.01
		}
	}
	for _, loss := range []float64{0, 0.3} {
		m := NewMatch(t, server.Config{Step: run})
		c := m.Dial(nettest.Link{Delay: 60 * time.Millisecond, Loss: loss}, client.Config{Step: run})
		m.Await(c, client.Connected)
		e := m.Spawn(PeerOf(c), RunnerChannel.With(Runner{}), PadCommand.Attach())
		// The moving averages start from zero, so give them time to rise.
		m.Net.Advance(20 * time.Second)
		// Each end's measurement of the loss is averaged over 30 seconds.
		var clientLoss, serverLoss float64
		for range 30 {
			m.Net.Advance(time.Second)
			RunnerChannel.Get(e).X += 5
			clientLoss += c.Stats().Loss / 30
			serverLoss += m.Server.Stats().Peers[0].Loss / 30
		}
		m.Net.Advance(3 * time.Second)
		onClient := c.Stats()
		onServer := m.Server.Stats().Peers[0]
		isOff := func(measured float64) bool { return measured < loss*0.8 || measured > loss*1.2 }
		if isOff(clientLoss) || isOff(serverLoss) {
			t.Errorf("a loss of %v is %.2f to the client and %.2f to the server", loss, clientLoss, serverLoss)
		}
		for _, trip := range []time.Duration{onClient.RoundTrip, onServer.RoundTrip} {
			if trip < 115*time.Millisecond || trip > 180*time.Millisecond {
				t.Errorf("with a loss of %v a round trip of 120 ms is measured as %v", loss, trip)
			}
		}
		disagreement := (onClient.Cushion - onServer.Cushion).Abs()
		if onClient.Cushion <= 0 || onClient.Cushion > 150*time.Millisecond || disagreement > 50*time.Millisecond {
			t.Errorf("with a loss of %v the cushion is %v to the client and %v to the server",
				loss, onClient.Cushion, onServer.Cushion)
		}
		if onClient.Rollbacks < 30 || onServer.Rollbacks != onClient.Rollbacks {
			t.Errorf("30 mispredictions are %d rollbacks to the client and %d to the server",
				onClient.Rollbacks, onServer.Rollbacks)
		}
	}
}

func TestBothEndsReportTheWireAndKeepItsTotals(t *testing.T) {
	p := NewMeasuredPair(t)
	Expect(t, "the client's wire", p.Client.Stats().Wire, p.OnClient)
	Expect(t, "the peer's wire", p.Server.Stats().Peers[0].Wire, p.OnServer)
	total := transport.Traffic{BytesSent: 5000, BytesReceived: 3000, Rejected: 2}
	Expect(t, "the server's total", p.Server.Stats().Wire, total)

	ExpectError(t, "leaving", p.Client.Close(), nil)
	p.Play(time.Second)
	Expect(t, "the peers afterwards", len(p.Server.Stats().Peers), 0)
	Expect(t, "the server's total afterwards", p.Server.Stats().Wire, total)
	total = transport.Traffic{BytesSent: 3000, BytesReceived: 5000, Rejected: 1}
	Expect(t, "the client's wire afterwards", p.Client.Stats().Wire, total)
}

func TestAConnectionThatDoesNotMeasureHasNoWireFigure(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	Expect(t, "the client's wire", c.Stats().Wire, transport.Traffic{})
	Expect(t, "the server's total", m.Server.Stats().Wire, transport.Traffic{})
}
