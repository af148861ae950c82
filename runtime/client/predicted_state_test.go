package client_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// movingCrate returns a crate in which every field changes on every tick, by amounts that are not round.
func movingCrate(i int) edges.Crate {
	n := float64(i + 1)
	return edges.Crate{X: n * math.Pi, Y: n * math.E, VX: 0.0013 / n, VY: -0.0017 / n, Spin: 0.01 / n, Angle: 1 / n}
}

func restingCrate(i int) edges.Crate {
	crate := movingCrate(i)
	return edges.Crate{X: crate.X, Y: crate.Y, Angle: crate.Angle}
}

func (d *driver) predictedCrates() int {
	return len(maps.Collect(edges.CrateChannel.Simulated(d.World())))
}

func TestABodyAtRestCostsNothing(t *testing.T) {
	r := newRoad(t, server.Config{})
	d := r.join(SteadyLink(), client.Config{})
	d.wheel.Throttle = 1
	r.Net.Advance(time.Second)
	without := r.bytesPerSecond(d)
	for i := range 500 {
		r.spawnCrate(restingCrate(i))
	}
	r.Net.Advance(3 * time.Second)
	Expect(t, "predicted crates", d.predictedCrates(), 500)
	if with := r.bytesPerSecond(d); with > without {
		t.Errorf("%d bytes a second with the crates, and %d without", with, without)
	}
}

func TestTwoHundredBodiesWithThirtyAwakeAreAllPredictedExactly(t *testing.T) {
	for name, link := range map[string]nettest.Link{"steady": SteadyLink(), "rough": RoughLink()} {
		t.Run(name, func(t *testing.T) {
			r := newRoad(t, server.Config{})
			for i := range 200 {
				if i%20 < 3 {
					r.spawnCrate(movingCrate(i))
				} else {
					r.spawnCrate(restingCrate(i))
				}
			}
			d := r.join(link, client.Config{})
			r.Net.Advance(time.Second)

			// guesses holds the sum of the crates' places on each tick that the client has run.
			guesses := map[world.Tick]float64{}
			compared := 0
			r.extra = func(w *world.World) {
				sum := 0.0
				for _, crate := range edges.CrateChannel.Simulated(w) {
					sum += crate.X + crate.Y + crate.Angle
				}
				if !w.IsServer() {
					guesses[w.Tick()] = sum
					return
				}
				if guess, guessed := guesses[w.Tick()]; guessed {
					Expect(t, "the guess", guess, sum)
					compared++
				}
			}
			before := d.Stats()
			for range 300 {
				r.Net.Advance(oneTick)
				Expect(t, "predicted crates", d.predictedCrates(), 200)
			}
			after := d.Stats()
			if compared < 250 || after.Rollbacks != 0 || after.Datagrams-before.Datagrams < 150 {
				t.Errorf("%d ticks were compared, with %d rollbacks and %d datagrams",
					compared, after.Rollbacks, after.Datagrams-before.Datagrams)
			}
		})
	}
}

func TestAStateWithAPieceMissingIsNotUsed(t *testing.T) {
	r := newRoad(t, server.Config{})
	var crates []world.Entity
	for i := range 70 {
		crates = append(crates, r.spawnCrate(movingCrate(i)))
	}
	d := r.join(SteadyLink(), client.Config{})
	d.World().KeepPredicting(func(world.Entity) bool { return true })
	// shoved counts the crates that the client knows to have been shoved.
	shoved := func() (count int) {
		for _, crate := range edges.CrateChannel.Simulated(d.World()) {
			count += int(wire.Bit(crate.Y < 0))
		}
		return count
	}

	var lastSentOn world.Tick
	r.Net.Intercept(func(p *nettest.Packet) bool {
		if p.ToServer || p.Stream {
			return true
		}
		isFirstOfSnapshot := lastSentOn != r.World.Tick()
		lastSentOn = r.World.Tick()
		return isFirstOfSnapshot
	})
	for _, e := range crates {
		edges.CrateChannel.Get(e).Y = -1000
	}
	r.Net.Advance(time.Second)
	Expect(t, "with only the first piece of each state", shoved(), 0)
	r.Net.Intercept(nil)
	r.Net.Advance(300 * time.Millisecond)
	Expect(t, "with every piece", shoved(), len(crates))
}

func TestPredictionRecoversFromAnOutageThatOutlastsEveryBaseline(t *testing.T) {
	r := newRoad(t, server.Config{})
	kept, dropped := r.spawnCrate(restingCrate(0)), r.spawnCrate(restingCrate(1))
	d := r.join(SteadyLink(), client.Config{})
	r.Net.SetLink(d.Client, nettest.Link{CutDown: true, CutUp: true})
	r.Must(dropped.PredictForAll(false))
	edges.CrateChannel.Get(kept).X = 77
	r.Net.Advance(5 * time.Second)
	r.Net.SetLink(d.Client, SteadyLink())
	r.Net.Advance(3 * time.Second)
	Expect(t, "the crate that is still predicted", d.predicts(kept), true)
	Expect(t, "its value", *edges.CrateChannel.Get(CopyOn(d.Client, kept)), *edges.CrateChannel.Get(kept))
	Expect(t, "the other crate", d.predicts(dropped), false)
}

func TestTheNearestAndMostImportantWinAndTheGameIsTold(t *testing.T) {
	r := newRoad(t, server.Config{Budget: 20_000, Interest: server.Interest{Radius: 10_000, Positions: []world.Position{
		edges.CarChannel.Position(func(car *edges.Car) (x, y float32) { return car.X, 0 }),
		edges.CrateChannel.Position(func(crate *edges.Crate) (x, y float32) { return float32(crate.X), 0 }),
	}}})
	// The nearest crates are spawned last, so that neither IDs nor slots favour them.
	crates := make([]world.Entity, 60)
	for i := range slices.Backward(crates) {
		crates[i] = r.spawnCrate(movingCrate(i))
	}
	r.Must(edges.TrophyChannel.Set(crates[40], edges.Trophy{}))
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Advance(3 * time.Second)

	count := d.predictedCrates()
	if count < 8 || count > 30 {
		t.Fatalf("%d crates are predicted", count)
	}
	for i, e := range crates {
		Expect(t, fmt.Sprint("crate ", i), d.predicts(e), i < count-1 || i == 40)
	}
	Expect(t, "the player's own car", d.predicts(d.car), true)
	Expect(t, "the client's count", d.Stats().Unpredicted, len(crates)-count)
	Expect(t, "the server's count", r.Server.Stats().Peers[0].Unpredicted, len(crates)-count)
	ExpectError(t, "the report", errors.Join(r.TakeReports()...), server.ErrTooManyPredicted)

	edges.CarChannel.Get(d.car).X = 300
	r.Net.Advance(2 * time.Second)
	Expect(t, "the crate that has become the nearest", d.predicts(crates[59]), true)
	Expect(t, "the crate that has become the furthest", d.predicts(crates[0]), false)
	r.TakeReports()
}

func TestATightBudgetDoesNotSwitchPredictionOnAndOff(t *testing.T) {
	for _, version := range []int{1, 2} {
		for _, budget := range []int{3000, 10_000, 30_000} {
			r := newRoad(t, server.Config{Budget: budget})
			var crates []world.Entity
			for i := range 60 {
				crates = append(crates, r.spawnCrate(movingCrate(i)))
			}
			d := r.joinWithWire(version, SteadyLink(), client.Config{})
			r.Net.Advance(10 * time.Second)
			count := d.predictedCrates()
			for range 400 {
				isInterpolated := func(e world.Entity) bool { return !d.predicts(e) }
				predicted := slices.DeleteFunc(slices.Clone(crates), isInterpolated)
				r.Net.Advance(SnapshotInterval)
				if count == 0 || slices.ContainsFunc(predicted, func(e world.Entity) bool { return !d.predicts(e) }) {
					t.Fatalf("wire %d, budget %d: one of %d crates was dropped", version, budget, count)
				}
			}
			r.TakeReports()
		}
	}
}

func TestMoreEntitiesThanTheLimitAreInterpolated(t *testing.T) {
	r := newRoad(t, server.Config{Budget: 1_000_000})
	for range limits.MaxPredicted + 9 {
		r.spawnCrate(edges.Crate{})
	}
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Advance(time.Second)
	Expect(t, "the player's own car", d.predicts(d.car), true)
	Expect(t, "the entities left out", d.Stats().Unpredicted, 10)
	ExpectError(t, "the report", errors.Join(r.TakeReports()...), server.ErrTooManyPredicted)
}

func TestWireVersion1PredictsWhatFitsInOneDatagram(t *testing.T) {
	r := newRoad(t, server.Config{})
	for i := range 100 {
		r.spawnCrate(restingCrate(i))
	}
	d := r.joinWithWire(1, SteadyLink(), client.Config{})
	if count := d.predictedCrates(); count != 19 || !d.predicts(d.car) {
		t.Errorf("%d crates are predicted", count)
	}
	r.Settle()
}

func TestAClientWithNoStepIsSentNoExactState(t *testing.T) {
	r := newRoad(t, server.Config{})
	r.spawnCrate(movingCrate(0))
	predicting := r.join(SteadyLink(), client.Config{})
	spectator := &driver{Client: r.Join(SteadyLink())}
	if with, without := r.bytesPerSecond(predicting), r.bytesPerSecond(spectator); with < without+20*30 {
		t.Errorf("%d bytes a second with a Step, and %d without", with, without)
	}
}

func TestPredictingAllocatesNothing(t *testing.T) {
	r := newRoad(t, server.Config{})
	for i := range 30 {
		r.spawnCrate(movingCrate(i))
	}
	s := r.Server
	listener := &memory.Listener{}
	s.Listen(listener)
	c, err := client.New(ProtocolWithEdges(), client.Config{Step: edges.Slide})
	r.Must(err)
	c.Connect(listener)
	now := time.Unix(1e9, 0)
	play := func() {
		for range 60 {
			now = now.Add(oneTick)
			s.Tick()
			c.Update(now)
		}
	}
	for range 10 {
		play()
	}
	Expect(t, "predicted crates", len(maps.Collect(edges.CrateChannel.Simulated(c.World()))), 30)
	Expect(t, "allocations in a second", testing.AllocsPerRun(3, play), 0)
}

func TestTheEntityThatAPlayerSteersComesBeforeTheirOtherEntities(t *testing.T) {
	r := newRoad(t, server.Config{SnapshotRate: 60})
	d := r.join(SteadyLink(), client.Config{})
	for i := range 100 {
		r.Spawn(PeerOf(d.Client), edges.CrateChannel.With(movingCrate(i)))
	}
	r.Net.Advance(time.Second)
	steered := r.Spawn(PeerOf(d.Client), edges.CrateChannel.With(movingCrate(0)), edges.WheelCommand.Attach())
	r.Net.Advance(3 * time.Second)
	Expect(t, "the steered crate is predicted", d.predicts(steered), true)
	Expect(t, "some crates are left out", d.Stats().Unpredicted > 0, true)
	r.TakeReports()
}

func TestAnOutageIsNotReportedAsALackOfRoom(t *testing.T) {
	r := newRoad(t, server.Config{})
	for i := range 500 {
		r.spawnCrate(restingCrate(i))
	}
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Advance(2 * time.Second)
	r.Net.SetLink(d.Client, nettest.Link{CutDown: true, CutUp: true})
	r.Net.Advance(10 * time.Second)
	Expect(t, "the reports", len(r.TakeReports()), 0)
}

// Such a value can equal its baseline in every snapshot, though it never stays the same.
func TestAValueThatRepeatsWithTheRoundTripIsNotTakenForUnchanged(t *testing.T) {
	const ticksPerSnapshot = 3
	for period := world.Tick(2); period <= 8; period++ {
		r := newRoad(t, server.Config{})
		placeOn := func(tick world.Tick) float64 { return float64(tick / ticksPerSnapshot % period) }
		r.extra = func(w *world.World) {
			for _, crate := range edges.CrateChannel.Simulated(w) {
				crate.X = placeOn(w.Tick())
			}
		}
		r.spawnCrate(edges.Crate{})
		d := r.join(SteadyLink(), client.Config{})
		r.Net.Advance(3 * time.Second)
		Expect(t, fmt.Sprint("rollbacks at a period of ", period), d.Stats().Rollbacks, 0)
	}
}
