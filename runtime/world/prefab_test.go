package world_test

import (
	"testing"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAClientFindsAnEntitysPrefabInTheCatalog(t *testing.T) {
	crate := world.NewPrefab("Crate", BodyChannel.With(Body{Yaw: 1}), BagChannel.With(Bag{Items: []int32{1}}))
	Expect(t, "the ID, which must never change", world.NewPrefab("A").ID(), 0xe40c292c)
	catalog, err := world.NewCatalog(world.NewPrefab("barrel"), crate)
	m := NewMatch(t, server.Config{})
	m.Must(err)
	first, _ := crate.Spawn(m.World, world.Server)
	second, _ := crate.Spawn(m.World, world.Server, BodyChannel.With(Body{Yaw: 2}))
	BagChannel.Get(first).Items[0] = 9
	c := m.Join(RoughLink())
	Expect(t, "the prefab", catalog.Of(CopyOn(c, second)), crate)
	Expect(t, "no prefab", catalog.Of(c.World().Root()), nil)
	Expect(t, "a part that replaces the prefab's", ValueOn(m, c, BodyChannel, second).Yaw, 2)
	Expect(t, "a list of its own", ValueOn(m, c, BagChannel, second).Items[0], 1)
	_, err = crate.Spawn(c.World(), world.Server)
	ExpectError(t, "on a client", err, world.ErrNotServer)
	if _, err := world.NewCatalog(crate, world.NewPrefab("CRATE")); err == nil {
		t.Error("two prefabs share an ID")
	}
}
