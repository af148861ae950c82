package nettest_test

import (
	"testing"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAClientKnowsWhatToDraw(t *testing.T) {
	crate := world.NewPrefab("Crate", BodyChannel.With(Body{Yaw: 1}), BagChannel.With(Bag{Items: []int32{1}}))
	expect(t, "the ID, which must never change", world.NewPrefab("A").ID(), 0xe40c292c)
	catalog, err := world.NewCatalog(world.NewPrefab("barrel"), crate)
	m := newMatch(t, server.Config{})
	m.must(err)
	first, _ := crate.Spawn(m.world, world.Server)
	second, _ := crate.Spawn(m.world, world.Server, BodyChannel.With(Body{Yaw: 2}))
	BagChannel.Get(first).Items[0] = 9
	c := m.join(rough())
	expect(t, "the prefab", catalog.Of(on(c, second)), crate)
	expect(t, "no prefab", catalog.Of(c.World().Root()), nil)
	expect(t, "a part that replaces the prefab's", seen(m, c, BodyChannel, second).Yaw, 2)
	expect(t, "a list of its own", seen(m, c, BagChannel, second).Items[0], 1)
	_, err = crate.Spawn(c.World(), world.Server)
	expectError(t, "on a client", err, world.ErrNotServer)
	if _, err := world.NewCatalog(crate, world.NewPrefab("CRATE")); err == nil {
		t.Error("two prefabs share an ID")
	}
}

func TestSpawningInSteadyStateDoesNotAllocate(t *testing.T) {
	m := newMatch(t, server.Config{SnapshotRate: 60})
	bullet := world.NewPrefab("bullet", BodyChannel.With(Body{}), ScoreChannel.With(Score{}))
	var ring [50]world.Entity
	m.step = func() {
		slot := &ring[m.world.Tick()%50]
		if slot.Alive() {
			m.must(slot.Despawn())
		}
		*slot, _ = bullet.Spawn(m.world, world.Server)
		for _, body := range BodyChannel.All(m.world) {
			body.Pos.X++
		}
	}
	for range 500 {
		m.server.Tick()
	}
	expect(t, "allocations a tick", testing.AllocsPerRun(500, m.server.Tick), 0)
	expect(t, "the newest is alive", ring[m.world.Tick()%50].Alive(), true)
}
