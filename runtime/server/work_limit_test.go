package server_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAFloodIsSpreadOverTicks(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	perTick := map[world.Tick]int{}
	SayRPC.Handle(m.World, func(world.Call, Say) { perTick[m.World.Tick()]++ })
	for range 10 * limits.MaxItemsPerTick {
		m.Must(SayRPC.Send(c.World(), Say{}))
	}
	m.Net.Advance(time.Second)
	Expect(t, "ticks that it took", len(perTick), 10)
}

func TestLargeStructsInFewBytesAreSpreadOverTicks(t *testing.T) {
	for name, players := range map[string]int{"one client": 1, "many clients": 20} {
		t.Run(name, func(t *testing.T) {
			m := NewEdgeMatch(t, server.Config{})
			ran, before, most := 0, 0, 0
			edges.BlueprintRPC.Handle(m.World, func(world.Call, edges.Blueprint) { ran++ })
			m.Must(edges.ChunkChannel.Guard(m.World, func(world.Peer, world.Entity, *edges.Chunk, *edges.Chunk) error {
				ran++
				return nil
			}))
			var clients []*client.Client
			for range players {
				c := m.Join(nettest.Link{})
				clients = append(clients, c)
				m.Spawn(PeerOf(c), edges.ChunkChannel.With(edges.Chunk{}))
			}
			m.Net.Advance(time.Second)
			m.Step = func() {
				most = max(most, ran-before)
				before = ran
			}
			for _, c := range clients {
				_, chunk := edges.ChunkChannel.OwnedBy(c.World(), PeerOf(c))
				chunk.Blocks[0] = 1
				for range 9 {
					m.Must(edges.BlueprintRPC.Send(c.World(), edges.Blueprint{}))
				}
			}
			m.Must(m.Net.Until(5*time.Second, func() bool { return ran == 10*players }))
			if limit := min(2*players, 9); most > limit {
				t.Errorf("one tick went through %d structs of 65,536 values, and may go through %d", most, limit)
			}
		})
	}
}

func TestCallsThatPanicAreSpreadOverTicks(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	ran, before, most := 0, 0, 0
	SayRPC.Handle(m.World, func(world.Call, Say) {
		ran++
		panic("planned")
	})
	m.Step = func() {
		most = max(most, ran-before)
		before = ran
	}
	for range 200 {
		m.Must(SayRPC.Send(c.World(), Say{}))
	}
	m.Net.Advance(time.Second)
	m.TakeReports()
	if ran != 200 || most > 20 {
		t.Errorf("%d of 200 ran, and %d in one tick", ran, most)
	}
}

func TestLargeCommandsCountAgainstTheWorkLimit(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	c := m.Dial(nettest.Link{}, client.Config{Input: func(w *world.World) {
		for e := range edges.OrdersCommand.Each(w) {
			m.Must(edges.OrdersCommand.Set(e, edges.Orders{}))
		}
	}})
	m.Await(c, client.Connected)
	m.Spawn(PeerOf(c), edges.OrdersCommand.Attach())
	m.Net.Advance(time.Second)
	Expect(t, "refusals of one large command a tick", m.Server.Stats().Refusals[protocol.RateLimited], 0)
	for range 100 {
		m.Spawn(PeerOf(c), edges.OrdersCommand.Attach())
	}
	m.Net.Advance(5 * SnapshotInterval)
	if m.Server.Stats().Refusals[protocol.RateLimited] == 0 {
		t.Error("150,000 values a tick were all taken")
	}
}

func TestOneLargeCallIsNotStarvedByOtherClients(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	var clients []*client.Client
	for range 25 {
		clients = append(clients, m.Join(nettest.Link{}))
	}
	last := clients[24]
	ran := false
	edges.BlueprintRPC.Handle(m.World, func(call world.Call, _ edges.Blueprint) {
		ran = ran || call.From == PeerOf(last)
	})
	for _, c := range clients[:24] {
		for range 20 {
			m.Must(edges.BlueprintRPC.Send(c.World(), edges.Blueprint{}))
		}
	}
	m.Net.Advance(SnapshotInterval)
	m.Must(edges.BlueprintRPC.Send(last.World(), edges.Blueprint{}))
	m.Must(m.Net.Until(4*SnapshotInterval, func() bool { return ran }))
}
