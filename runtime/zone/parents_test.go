package zone_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// addChild spawns a child in its parent's zone.
func (sim *simulation) addChild(parent world.Entity, parts ...world.Part) world.Entity {
	sim.t.Helper()
	child, err := sim.serverOf(sim.holders(parent.ID())[0]).world().Spawn(world.Server, parts...)
	sim.check(err)
	sim.check(child.SetParent(parent))
	return child
}

func TestAFamilyCrossesABorderInOneHandOff(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	departedWithParent := 0
	sim.configure = func(_ *node, c *zone.Config) {
		c.OnDepart = func(e world.Entity, _ zone.Zone) {
			if e.Parent().Alive() {
				departedWithParent++
			}
		}
	}
	sim.start(0)
	link := nettest.Link{Delay: 30 * ms, Loss: 0.05}
	rider, watcher := sim.join(link, client.Config{}), sim.join(link, client.Config{})
	sim.moveRunner(watcher.avatar().ID(), 95)

	ship := sim.spawn(88, 0)
	// The mast's own position is in the other zone, and the flag has none.
	mast := sim.addChild(ship, RunnerChannel.With(Runner{X: 150}))
	flag := sim.addChild(mast, BagChannel.With(Bag{Items: make([]int32, 500)}))
	avatar := sim.awaitIn("z0", rider.avatar().ID())
	sim.check(avatar.SetParent(ship))
	sim.Advance(2 * time.Second)
	expect(t, "the mast's zone", sim.holders(mast.ID()), []string{"z0"})

	parents := map[world.ID]world.ID{mast.ID(): ship.ID(), flag.ID(): mast.ID(), avatar.ID(): ship.ID()}
	for _, p := range []*player{rider, watcher} {
		p.frame = func() {
			for child, parent := range parents {
				if e, _ := p.World().Find(child); e.Parent().ID() != parent {
					t.Fatalf("player %d has entity %d under %v", p.World().Local(), child, e.Parent())
				}
			}
		}
	}
	RunnerChannel.Get(ship).Speed = 10
	arrived := sim.awaitIn("z1", ship.ID())
	RunnerChannel.Get(arrived).Speed = 0
	for child, parent := range parents {
		e, _ := sim.serverOf("z1").world().Find(child)
		expect(t, "the parent on arrival", e.Parent().ID(), parent)
	}
	BagChannel.Get(sim.awaitIn("z1", flag.ID())).Items[7] = 7
	sim.Advance(2 * time.Second)
	seenFlag, _ := watcher.World().Find(flag.ID())
	expect(t, "an edit after the hand-off", BagChannel.Get(seenFlag).Items[7], 7)
	expect(t, "children that OnDepart saw with their parents", departedWithParent, len(parents))
	expectPlaying(t, sim, rider, "z1")
	sim.expectNoReports()
}

func TestFamiliesOutlastACrash(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) { c.Checkpoint = time.Second }
	sim.start(1)
	late := sim.spawn(20, 0)
	ship := sim.spawn(50, 0)
	sim.check(late.SetParent(ship))
	flag := sim.addChild(late)
	sim.Advance(3 * time.Second)

	crashed := sim.serverOf("z0")
	crashed.crash()
	sim.await("a spare to take over", 10*time.Second, func() bool { return sim.serverOf("z0") != nil })
	expect(t, "the grandparent", sim.awaitIn("z0", flag.ID()).Parent().Parent().ID(), ship.ID())
}

func TestAKeptChildOutlastsItsOwnerAndThenACrash(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) { c.Checkpoint = 10 * time.Second }
	p := sim.start(1).join(nettest.Link{}, client.Config{})
	avatar := sim.awaitIn("z0", p.avatar().ID())
	flag, hat := sim.addChild(avatar), sim.addChild(avatar)
	sim.check(flag.SetOwner(p.World().Local()))
	sim.check(flag.Keep())
	// The crash comes after one checkpoint and before the next, so only the journal says that the player has left.
	sim.Advance(12 * time.Second)
	sim.check(p.Close())
	sim.Advance(time.Second)

	sim.serverOf("z0").crash()
	sim.await("a spare to take over", 10*time.Second, func() bool { return sim.serverOf("z0") != nil })
	sim.Advance(45 * time.Second)
	expect(t, "the hat's zones", sim.holders(hat.ID()), nil)
	expect(t, "the flag's zones", sim.holders(flag.ID()), []string{"z0"})
	expect(t, "the flag's owner", sim.awaitIn("z0", flag.ID()).Owner(), world.Server)
}
