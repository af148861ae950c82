package world_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestEveryoneWhoSeesALogAgrees(t *testing.T) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 2))
		away := map[world.Peer]bool{}
		relevance := func(viewer world.Peer, _ world.Entity) bool { return !away[viewer] }
		m := NewSeededMatch(t, server.Config{Relevance: relevance}, seed)
		log := world.NewLog(TerrainRPC, DigRPC)
		chunks := []world.Entity{m.World.Root(), m.Spawn(world.Server)}
		truth := FollowTerrain(m, m.World)
		var followers []*TerrainSums
		for i := range 400 {
			chunk := chunks[r.IntN(2)]
			switch {
			case i%100 == 0:
				followers = append(followers, FollowTerrain(m, m.Dial(RoughLink(), client.Config{}).World()))
			case r.IntN(20) == 0:
				m.Must(log.Compact(chunk, Terrain{Sum: truth.ByEntity[chunk.ID()]}))
			case r.IntN(10) == 0:
				away[world.Peer(1+r.IntN(4))] = r.IntN(2) == 0
			default:
				m.Must(log.Append(chunk, Dig{Depth: r.Uint32()}))
			}
			m.Net.Advance(time.Duration(r.IntN(40)) * time.Millisecond)
		}
		clear(away)
		m.Settle()
		for _, follower := range followers {
			for _, chunk := range chunks {
				Expect(t, "a sum", follower.ByEntity[chunk.ID()], truth.ByEntity[chunk.ID()])
			}
		}
	}
}

func TestCompactingALogDoesNotResetAClientThatIsUpToDate(t *testing.T) {
	m := NewMatch(t, server.Config{})
	log := world.NewLog(TerrainRPC, DigRPC)
	root := m.World.Root()
	c := m.Join(nettest.Link{})
	follower := FollowTerrain(m, c.World())
	m.Must(log.Append(root, Dig{Depth: 5}))
	m.Net.Advance(time.Second)
	m.Must(log.Compact(root, Terrain{Sum: 5}))
	m.Must(log.Append(root, Dig{Depth: 1}))
	m.Net.Advance(time.Second)
	Expect(t, "resets", follower.Resets, 1)
	Expect(t, "the sum", follower.ByEntity[root.ID()], 156)
	ExpectError(t, "on a client", log.Append(c.World().Root(), Dig{}), world.ErrNotServer)
	toServer := world.NewLog(TerrainRPC, SayRPC)
	ExpectError(t, "events to the server", toServer.Append(root, Say{}), protocol.WrongDirection)
}
