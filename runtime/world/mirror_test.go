package world_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// ecs is a game's own entity component system, which knows nothing of netgen. Its entities are integer keys.
type ecs struct {
	alive  map[int]bool
	scores map[int]Score
	// last is the key of the newest entity.
	last int
}

func newECS() *ecs { return &ecs{alive: map[int]bool{}, scores: map[int]Score{}} }

func (g *ecs) create() int {
	g.last++
	g.alive[g.last] = true
	return g.last
}

func (g *ecs) destroy(key int) {
	delete(g.alive, key)
	delete(g.scores, key)
}

func (g *ecs) keys() []int { return slices.Sorted(maps.Keys(g.alive)) }

// scoresByID describes each entity's score under its network ID, so that two machines' systems can be compared.
func (g *ecs) scoresByID(mirror *world.Mirror[int]) map[world.ID]string {
	all := map[world.ID]string{}
	for key := range g.alive {
		score, has := g.scores[key]
		all[mirror.Entity(key).ID()] = fmt.Sprint(score, has)
	}
	return all
}

func TestAGamesOwnECSIsMirrored(t *testing.T) {
	for seed := range uint64(10) {
		m := NewSeededMatch(t, server.Config{}, seed)
		r := rand.New(rand.NewPCG(seed, 3))
		game := newECS()
		copied := newECS()
		out := world.NewMirror[int](m.World)
		m.Step = func() {
			switch keys := game.keys(); {
			case len(keys) < 5 || r.IntN(8) == 0:
				game.create()
			case r.IntN(6) == 0:
				game.destroy(keys[r.IntN(len(keys))])
			case r.IntN(6) == 0:
				delete(game.scores, keys[r.IntN(len(keys))])
			default:
				game.scores[keys[r.IntN(len(keys))]] = Score{Points: r.Int64(), Target: out.Entity(keys[0]).ID()}
			}
			m.Must(out.Sync(slices.Values(game.keys())))
			m.Must(world.Copy(out, ScoreChannel, maps.All(game.scores)))
		}
		m.Net.Advance(10 * SnapshotInterval)

		w := m.Dial(RoughLink(), client.Config{}).World()
		in := world.NewMirror[int](w)
		in.Follow(func(world.Entity) int { return copied.create() }, copied.destroy)
		ScoreChannel.Watch(w, func(e world.Entity, _, score *Score) {
			key, known := in.Key(e)
			Expect(t, "a watcher finds the key", known, true)
			delete(copied.scores, key)
			if score == nil {
				return
			}
			copied.scores[key] = *score
			if target, alive := w.Find(score.Target); alive {
				_, known = in.Key(target)
				Expect(t, "and that of what is referred to", known, true)
			}
		})
		m.Net.Advance(100 * SnapshotInterval)
		m.Step = func() {}
		m.Settle()
		if diff := cmp.Diff(game.scoresByID(out), copied.scoresByID(in)); diff != "" || len(copied.scores) == 0 {
			t.Fatalf("seed %d (-server +client):\n%s", seed, diff)
		}
	}
}

func TestAMirrorLeavesOtherEntitiesAloneAndNamesWhatItCannotCopy(t *testing.T) {
	m := NewMatch(t, server.Config{})
	other := m.Spawn(world.Server, BagChannel.With(Bag{}))
	mirror := world.NewMirror[string](m.World)
	m.Must(mirror.Sync(slices.Values([]string{"a", "b"})))
	bags := map[string]Bag{"a": {Coins: 1}, "b": {Items: make([]int32, 2001)}, "c": {}}
	err := world.Copy(mirror, BagChannel, maps.All(bags))
	ExpectError(t, "a key that is unknown", err, world.ErrDead)
	ExpectError(t, "a list that is too long", err, wire.ErrTooLong)
	Expect(t, "the rest", BagChannel.Get(mirror.Entity("a")).Coins, 1)
	m.Must(mirror.Sync(slices.Values([]string{})))
	Expect(t, "the mirror's entity", mirror.Entity("a").Alive(), false)
	Expect(t, "another's channel", BagChannel.Get(other) != nil, true)
	onClient := world.NewMirror[int](m.Join(nettest.Link{}).World())
	ExpectError(t, "on a client", onClient.Sync(slices.Values([]int{1})), world.ErrNotServer)
}
