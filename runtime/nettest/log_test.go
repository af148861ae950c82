package nettest_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// ground is what one machine has built from the logs. Its sums depend on the order of events.
type ground struct {
	sums   map[world.ID]uint32
	resets int
}

func follow(m *match, w *world.World) *ground {
	g := &ground{sums: map[world.ID]uint32{}}
	m.must(world.NewLog(TerrainRPC, DigRPC).Follow(w,
		func(e world.Entity, base Terrain) { g.sums[e.ID()], g.resets = base.Sum, g.resets+1 },
		func(e world.Entity, dig Dig) { g.sums[e.ID()] = 31*g.sums[e.ID()] + dig.Depth }))
	return g
}

func TestEveryoneWhoSeesALogAgrees(t *testing.T) {
	for seed := range uint64(10) {
		r, away := rand.New(rand.NewPCG(seed, 2)), map[world.Peer]bool{}
		m := newSeededMatch(t, server.Config{Relevance: func(viewer world.Peer, _ world.Entity) bool { return !away[viewer] }}, seed)
		log, chunks := world.NewLog(TerrainRPC, DigRPC), []world.Entity{m.world.Root(), m.spawn(world.Server)}
		truth := follow(m, m.world)
		var grounds []*ground
		for i := range 400 {
			switch chunk := chunks[r.IntN(2)]; {
			case i%100 == 0:
				grounds = append(grounds, follow(m, m.dial(rough(), client.Config{}).World()))
			case r.IntN(20) == 0:
				m.must(log.Compact(chunk, Terrain{Sum: truth.sums[chunk.ID()]}))
			case r.IntN(10) == 0:
				away[world.Peer(1+r.IntN(4))] = r.IntN(2) == 0
			default:
				m.must(log.Append(chunk, Dig{Depth: r.Uint32()}))
			}
			m.Advance(time.Duration(r.IntN(40)) * ms)
		}
		clear(away)
		m.settle()
		for _, g := range grounds {
			for _, chunk := range chunks {
				expect(t, "a sum", g.sums[chunk.ID()], truth.sums[chunk.ID()])
			}
		}
	}
}

func TestACompactionCostsNothingToThoseWhoAreCaughtUp(t *testing.T) {
	m := newMatch(t, server.Config{})
	log, root := world.NewLog(TerrainRPC, DigRPC), m.world.Root()
	c := m.join(nettest.Link{})
	g := follow(m, c.World())
	m.must(log.Append(root, Dig{Depth: 5}))
	m.Advance(time.Second)
	m.must(log.Compact(root, Terrain{Sum: 5}))
	m.must(log.Append(root, Dig{Depth: 1}))
	m.Advance(time.Second)
	expect(t, "resets", g.resets, 1)
	expect(t, "the sum", g.sums[root.ID()], 156)
	expectError(t, "on a client", log.Append(c.World().Root(), Dig{}), world.ErrNotServer)
	expectError(t, "events to the server", world.NewLog(TerrainRPC, SayRPC).Append(root, Say{}), protocol.WrongDirection)
}
