package server_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// flyComets spawns comets that move on every tick, and returns the set of all the values that they have had.
func flyComets(m *Match, count int, owner world.Peer) (held map[edges.Comet]bool) {
	held = map[edges.Comet]bool{}
	var comets []world.Entity
	move := func() {
		seconds := float64(m.World.Tick()) / 60
		for i, e := range comets {
			comet := CometAt(i, seconds)
			*edges.CometChannel.Get(e) = comet
			if tail := edges.TailChannel.Get(e); tail != nil {
				tail.Angle = float32(40 * seconds)
			}
			m.Must(edges.CometCodec.Quantize(&comet))
			held[comet] = true
			comet.Fuel = 0
			held[comet] = true
		}
	}
	for i := range count {
		comets = append(comets, m.Spawn(owner, edges.CometChannel.With(edges.Comet{})))
		if owner != world.Server && i%2 == 0 {
			m.Must(edges.TailChannel.Set(comets[i], edges.Tail{}))
		}
	}
	move()
	m.Step = move
	return held
}

func TestSmoothValuesAreExactlyTheServersOnAnyLink(t *testing.T) {
	// The second size fills so many datagrams that the far baseline leaves the window of acknowledgements.
	for _, count := range []int{40, 4000} {
		m := NewEdgeMatch(t, server.Config{Budget: 1 << 20})
		var players []*client.Client
		for _, link := range []nettest.Link{{}, RoughLink(), {Delay: 600 * time.Millisecond, Loss: 0.05}} {
			players = append(players, m.Join(link))
		}
		held := flyComets(m, count, PeerOf(players[1]))
		for _, p := range players {
			edges.CometChannel.Watch(p.World(), func(e world.Entity, _, cur *edges.Comet) {
				if !held[*cur] {
					t.Fatalf("peer %d got %v for %v, which the server never had", PeerOf(p), *cur, e)
				}
			})
		}
		m.Net.Advance(time.Duration(max(400/count, 2)) * time.Second)
		m.Step = func() {}
		m.Settle()
	}
}

func TestASteadyBodyCostsAboutAByteAndAHalf(t *testing.T) {
	const comets, seconds, snapshots = 100, 5, 5 * 20
	for delay, most := range map[time.Duration]float64{0: 1.4, 50 * time.Millisecond: 2} {
		m := NewEdgeMatch(t, server.Config{})
		flyComets(m, comets, world.Server)
		p := m.Join(nettest.Link{Delay: delay})
		m.Net.Advance(time.Second)
		before := p.Stats().BytesReceived
		m.Net.Advance(seconds * time.Second)
		if bytes := float64(p.Stats().BytesReceived-before) / (comets * snapshots); bytes > most || bytes < 0.5 {
			t.Errorf("with a delay of %v it takes %.2f bytes; want at most %v", delay, bytes, most)
		}
	}
}
