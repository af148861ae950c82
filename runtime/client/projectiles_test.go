package client_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// A dart is a Runner that flies by 1 on each tick. Its Cooldown tells it from its siblings.

// shooter makes each press of the horn call fire, and runs after once the darts have moved.
func shooter(t *testing.T, fire, after func(*road, *world.World, world.Entity)) (*road, *driver) {
	r := newRoad(t, server.Config{})
	r.extra = func(w *world.World) {
		for e, dart := range RunnerChannel.Simulated(w) {
			dart.X++
			after(r, w, e)
		}
		for e := range edges.WheelCommand.Each(w) {
			if edges.WheelCommand.Pressed(e, edges.HornIsDown) {
				fire(r, w, e)
			}
		}
	}
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Pause(d.Client, true)
	return r, d
}

func throwDarts(r *road, w *world.World, cause world.Entity, marks ...uint8) {
	for _, mark := range marks {
		_, err := w.SpawnPredicted(cause, RunnerChannel.With(Runner{Cooldown: mark}))
		r.Must(err)
	}
}

// fates plays a second, and returns what became of each dart that the client had, by the mark that it started with.
func fates(r *road, d *driver) map[uint8]string {
	marks := map[world.Entity]uint8{}
	for range 60 {
		r.frames(d, 1)
		for e, dart := range RunnerChannel.All(d.World()) {
			if _, known := marks[e]; !known {
				marks[e] = dart.Cooldown
			}
		}
	}
	became := map[uint8]string{}
	for e, mark := range marks {
		if e.Alive() {
			became[mark] += fmt.Sprint(RunnerChannel.Get(e).Cooldown)
		} else {
			became[mark] += "gone"
		}
	}
	return became
}

func TestEachSiblingFindsItsOwnEntityWhicheverDiesUnseen(t *testing.T) {
	for dying, want := range []string{"map[0:gone 1:1 2:2]", "map[0:0 1:gone 2:2]", "map[0:0 1:1 2:gone]"} {
		r, d := shooter(t, func(r *road, w *world.World, car world.Entity) {
			throwDarts(r, w, car, 0, 1, 2)
			for e, dart := range RunnerChannel.All(w) {
				if w.IsServer() && int(dart.Cooldown) == dying {
					r.Must(e.Despawn())
				}
			}
		}, func(*road, *world.World, world.Entity) {})
		d.tapped = true
		Expect(t, "the darts", fmt.Sprint(fates(r, d)), want)
	}
}

func TestFragmentsFindTheirEntitiesThoughTheGrenadeIsNeverSent(t *testing.T) {
	const grenade = 9
	for _, fuse := range []float32{1, 2, 3, 20} {
		r, d := shooter(t,
			func(r *road, w *world.World, car world.Entity) { throwDarts(r, w, car, grenade) },
			func(r *road, w *world.World, e world.Entity) {
				if dart := RunnerChannel.Get(e); dart.Cooldown == grenade && dart.X == fuse {
					throwDarts(r, w, e, 1, 2)
					r.Must(e.Despawn())
				}
			})
		d.tapped = true
		Expect(t, fmt.Sprint("with a fuse of ", fuse), fmt.Sprint(fates(r, d)), "map[1:1 2:2 9:gone]")
		Expect(t, "rollbacks", d.Stats().Rollbacks, 0)
	}
}

// flight fires one dart. It returns the places at which the client's loops had the dart, with a 0 for each stretch of
// frames in which they did not.
func flight(r *road, d *driver, frames int) (places []float32) {
	d.tapped = true
	for range frames {
		r.frames(d, 1)
		place := float32(0)
		for _, dart := range RunnerChannel.All(d.World()) {
			place = dart.X + 1
		}
		places = append(places, place)
	}
	return slices.Compact(places)
}

// hitAt returns what despawns a dart at one place on the client, and at one place on the server.
func hitAt(onClient, onServer float32) func(*road, *world.World, world.Entity) {
	return func(r *road, w *world.World, e world.Entity) {
		place := onClient
		if w.IsServer() {
			place = onServer
		}
		if RunnerChannel.Get(e).X != place {
			return
		}
		r.Must(e.Despawn())
		if _, found := w.Find(e.ID()); found || e.Alive() || RunnerChannel.Get(e) != nil {
			r.T.Error("Step still has the dart that it has despawned")
		}
	}
}

func throwOne(r *road, w *world.World, car world.Entity) { throwDarts(r, w, car, 0) }

func TestAClientPredictsTheEndOfItsOwnProjectile(t *testing.T) {
	// The shortest flight is never sent, the next ends before the server's copy arrives, and the last ends after that.
	for _, distance := range []float32{1, 6, 40} {
		r, d := shooter(t, throwOne, hitAt(distance, distance))
		var came, went int
		var dart world.Entity
		d.World().WatchEntities(func(e world.Entity) { came, dart = came+1, e }, func(world.Entity) { went++ })
		places := flight(r, d, int(distance)+2)
		Expect(t, "the last place", slices.Max(places), distance)
		Expect(t, "the end", places[len(places)-1], 0)
		Expect(t, "a live dart can be drawn", RunnerChannel.View(dart) != nil, dart.Alive())
		for range 90 {
			r.frames(d, 1)
			Expect(t, "darts after the end", len(maps.Collect(RunnerChannel.All(d.World()))), 0)
		}
		Expect(t, "what the watcher was told", [2]int{came, went}, [2]int{1, 1})
		Expect(t, "rollbacks", d.Stats().Rollbacks, 0)
	}
}

func TestAProjectileThatHasEndedDoesNotReappearWhenTheStreamIsLate(t *testing.T) {
	for _, losesDatagrams := range []bool{false, true} {
		r, d := shooter(t, throwOne, hitAt(5, 5))
		came := 0
		d.World().WatchEntities(func(world.Entity) { came++ }, nil)
		healsAt := r.Net.Now().Add(300 * time.Millisecond)
		r.Net.Intercept(func(p *nettest.Packet) bool {
			return p.ToServer || r.Net.Now().After(healsAt) || !p.Stream && !losesDatagrams
		})
		d.tapped = true
		r.frames(d, 120)
		Expect(t, "the darts that the client had", came, 1)
	}
}

func TestAProjectileThatEndedWronglyComesBack(t *testing.T) {
	for _, distance := range []float32{3, 30} {
		r, d := shooter(t, throwOne, hitAt(distance, 100))
		corrections := watchCorrections(d)
		places := flight(r, d, 80)
		Expect(t, "the place after the gap", places[len(places)-1] > 70, true)
		Expect(t, "the place before the gap", places[slices.Index(places, 0)-1], distance)
		if c := *corrections; len(c) != 1 || c[0].Field != "(despawn)" {
			t.Errorf("the corrections are %+v", c)
		}
		r.frames(d, 90)
		Expect(t, "darts after the real end", len(maps.Collect(RunnerChannel.All(d.World()))), 0)
	}
}

func TestAProjectileThatEndsALittleLaterOnTheServerDoesNotBlink(t *testing.T) {
	r, d := shooter(t, throwOne, func(r *road, w *world.World, e world.Entity) {
		if x := RunnerChannel.Get(e).X; x >= 34 || x >= 30 && !w.IsServer() {
			r.Must(e.Despawn())
		}
	})
	places := flight(r, d, 120)
	Expect(t, "the first frame without the dart", slices.Index(places, 0), len(places)-1)
}

func TestAClientMayDespawnNothingElse(t *testing.T) {
	r := newRoad(t, server.Config{})
	other := r.join(SteadyLink(), client.Config{})
	d := r.join(SteadyLink(), client.Config{})
	crate := r.spawnCrate(edges.Crate{})
	unpredicted := r.Spawn(PeerOf(d.Client), PoseChannel.With(Pose{}))
	r.Net.Advance(time.Second)
	ExpectError(t, "its own car, outside Step", CopyOn(d.Client, d.car).Despawn(), world.ErrNotServer)
	steps := 0
	r.extra = func(w *world.World) {
		for _, e := range []world.Entity{other.car, crate, unpredicted, r.World.Root()} {
			if w == d.World() {
				ExpectError(t, e.String(), CopyOn(d.Client, e).Despawn(), world.ErrNotServer)
				steps++
			}
		}
	}
	r.Net.Advance(2 * oneTick)
	Expect(t, "Step has run", steps > 0, true)
}
