package server_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// countViews returns the number of entities that each client sees, summed over all clients.
func countViews(m *Match) (views int) {
	for _, peer := range m.Server.Stats().Peers {
		views += peer.Visible
	}
	return views
}

// spawnCrowd spawns the given number of entities within 80 units of the origin.
func spawnCrowd(m *Match, entities int) {
	for i := range entities {
		m.Spawn(world.Server, BodyAt(float32(i%80)))
	}
}

// maxViewsOpened bounds how much countViews may grow in one snapshot. A snapshot sends joining clients at most
// two batches of about 2,400 small entities.
const maxViewsOpened = 5000

func TestAJoinToALargeMovingWorldIsSpreadOverSnapshots(t *testing.T) {
	for name, config := range map[string]server.Config{
		"everything":          {},
		"with a small budget": {Budget: 40_000},
		"with a rule":         {Relevance: func(_ world.Peer, e world.Entity) bool { return e.ID()%10 != 0 }},
		"with spatial interest": {Interest: InterestWithin90(), OnJoin: func(w *world.World, p world.Peer) error {
			_, err := w.Spawn(p, BodyAt(0))
			return err
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, config)
			var crowd []world.Entity
			for i := range 12_000 {
				e := m.Spawn(world.Server, BodyAt(float32(i%80)), BagChannel.With(Bag{Coins: int32(i)}))
				crowd = append(crowd, e)
			}
			truth := FollowTerrain(m, m.World)
			m.Must(world.NewLog(TerrainRPC, DigRPC).Append(m.World.Root(), Dig{Depth: 9}))
			m.Net.Advance(SnapshotInterval)
			c := m.Dial(SteadyLink(), client.Config{})
			followed := FollowTerrain(m, c.World())
			// The server keeps Y and Z summing to zero. A delta applied to the wrong baseline would break that sum.
			BodyChannel.Watch(c.World(), func(e world.Entity, _, cur *Body) {
				if cur != nil && cur.Pos.Y+cur.Pos.Z != 0 {
					t.Fatalf("%v is at %v", e, cur.Pos)
				}
			})
			views := 0
			random := rand.New(rand.NewPCG(1, 1))
			m.Step = func() {
				if opened := countViews(m) - views; opened > maxViewsOpened {
					t.Errorf("one snapshot opened %d views", opened)
				}
				views = countViews(m)
				for i := 0; i < len(crowd); i += 100 {
					body := BodyChannel.Get(crowd[i])
					body.Pos.Y = float32(m.World.Tick() % 7)
					body.Pos.Z = -body.Pos.Y
					BagChannel.Get(crowd[i]).Coins += int32(m.World.Tick() % 20 / 19)
				}
				replaced := &crowd[random.IntN(len(crowd))]
				m.Must(replaced.Despawn())
				*replaced = m.Spawn(world.Server, BodyAt(1), BagChannel.With(Bag{}))
			}
			m.Await(c, client.Connected)
			if has := len(slices.Collect(c.World().Entities())); has < 10_500 {
				t.Errorf("the client is connected with %d entities", has)
			}
			Expect(t, "the log when it is connected", followed.ByEntity[1], truth.ByEntity[1])
			m.Net.Advance(time.Second)
			m.Settle()
		})
	}
}

func TestManyJoinsAtOnceShareEachSnapshot(t *testing.T) {
	m := NewMatch(t, server.Config{})
	spawnCrowd(m, 1000)
	var clients []*client.Client
	for range 20 {
		clients = append(clients, m.Dial(nettest.Link{}, client.Config{}))
	}
	views := 0
	m.Step = func() {
		if opened := countViews(m) - views; opened > maxViewsOpened {
			t.Errorf("one snapshot opened %d views", opened)
		}
		views = countViews(m)
	}
	for _, c := range clients {
		m.Await(c, client.Connected)
	}
	m.Settle()
}

func TestAJoinIsWrittenOnlyAsFastAsItIsSent(t *testing.T) {
	m := NewMatch(t, server.Config{Budget: 500})
	spawnCrowd(m, 20_000)
	m.Dial(nettest.Link{}, client.Config{})
	m.Net.Advance(2 * time.Second)
	if views := countViews(m); views == 0 || views > maxViewsOpened {
		t.Errorf("the client has %d views", views)
	}
}

func TestALongLogReachesAClientThatJoinsLate(t *testing.T) {
	m := NewMatch(t, server.Config{Budget: 1 << 20})
	truth := FollowTerrain(m, m.World)
	log := world.NewLog(TerrainRPC, DigRPC)
	e := m.Spawn(world.Server)
	for depth := range uint32(20_000) {
		m.Must(errors.Join(log.Append(m.World.Root(), Dig{Depth: depth}), log.Append(e, Dig{Depth: 1})))
	}
	c := m.Dial(SteadyLink(), client.Config{})
	followed := FollowTerrain(m, c.World())
	// A message that is on its way shares its bytes with the log. Neither Compact nor Append may change those bytes.
	m.Net.Advance(3 * SnapshotInterval)
	m.Must(log.Compact(e, Terrain{Sum: truth.ByEntity[e.ID()]}))
	m.Must(errors.Join(log.Append(m.World.Root(), Dig{Depth: 7}), log.Append(e, Dig{Depth: 8})))
	m.Settle()
	Expect(t, "the root's log", followed.ByEntity[1], truth.ByEntity[1])
	Expect(t, "the entity's log", followed.ByEntity[e.ID()], truth.ByEntity[e.ID()])
}

func TestChangesDuringALargeJoinArriveAfterIt(t *testing.T) {
	var hidden world.Entity
	m := NewMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool { return e != hidden }})
	e := m.Spawn(world.Server, BagChannel.With(Bag{}))
	blinking := m.Spawn(world.Server, BodyAt(0))
	spawnCrowd(m, 12_000)
	c := m.Dial(nettest.Link{}, client.Config{})
	log := world.NewLog(TerrainRPC, DigRPC)
	events := 0
	m.Must(log.Follow(c.World(), nil, func(e world.Entity, dig Dig) {
		events++
		Expect(t, "the coins that an event finds", BagChannel.Get(e).Coins, int32(dig.Depth))
	}))
	m.Must(m.Net.Until(time.Second, func() bool { return countViews(m) > 0 }))
	hidden = blinking
	BagChannel.Get(e).Coins = 7
	m.Must(errors.Join(BadgeChannel.Set(blinking, Badge{}), log.Append(e, Dig{Depth: 7})))
	m.Net.Advance(2 * SnapshotInterval)
	hidden = world.Entity{}
	views := countViews(m)
	short := m.Spawn(world.Server, BodyAt(0))
	m.Must(BadgeChannel.Remove(blinking))
	m.Await(c, client.Connected)
	if views > 10_000 || CopyOn(c, short).Alive() {
		t.Errorf("the join was not spread: it had %d views at the changes", views)
	}
	m.Settle()
	Expect(t, "events", events, 1)
}

func TestACrowdComesIntoViewAndGoesOverSeveralSnapshots(t *testing.T) {
	near := false
	for name, config := range map[string]server.Config{
		"by distance": {Interest: InterestWithin90()},
		"by a rule":   {Relevance: func(world.Peer, world.Entity) bool { return near }},
	} {
		t.Run(name, func(t *testing.T) {
			near = false
			m := NewMatch(t, config)
			spawnCrowd(m, 12_000)
			c := m.Join(SteadyLink())
			views := 0
			m.Step = func() {
				if opened := countViews(m) - views; opened > maxViewsOpened {
					t.Errorf("one snapshot opened %d views", opened)
				}
				views = countViews(m)
			}
			hero := m.Spawn(PeerOf(c), BodyAt(0))
			near = true
			m.Net.Advance(time.Second)
			m.Settle()
			Expect(t, "views", countViews(m), 12_002)
			near = false
			BodyChannel.Get(hero).Pos.X = 900
			m.Settle()
			Expect(t, "views afterwards", countViews(m), 2)
		})
	}
}
