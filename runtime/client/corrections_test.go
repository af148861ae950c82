package client_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// drawnShareOfShove shoves a crate on the server. It returns how much of the shove the driver draws on the frame that
// learns of it, and how much some time later.
func drawnShareOfShove(r *road, d *driver, shove float64, after time.Duration) (atOnce, later float32) {
	crate := r.spawnCrate(edges.Crate{})
	r.Net.Pause(d.Client, true)
	r.frames(d, 60)
	copied := CopyOn(d.Client, crate)
	*edges.CrateChannel.Get(crate) = edges.Crate{X: shove, Angle: 100}
	for edges.CrateChannel.Get(copied).X == 0 {
		r.frames(d, 1)
	}
	atOnce = float32(edges.CrateChannel.View(copied).X / shove)
	r.frame(d, after)
	return atOnce, float32(edges.CrateChannel.View(copied).X / shove)
}

func alongX(a, b *edges.Crate) float64 { return math.Abs(a.X - b.X) }

func TestSmoothingSetsHowLongAndPastWhatDistance(t *testing.T) {
	type smoothing = world.Smoothing[edges.Crate]
	for name, c := range map[string]struct {
		smoothing     smoothing
		shove         float64
		after         time.Duration
		atOnce, later float32
	}{
		"the default":               {smoothing{}, 1000, 240 * time.Millisecond, 0, 0.95},
		"a long time":               {smoothing{Time: 600 * time.Millisecond}, 1, 200 * time.Millisecond, 0, 0.63},
		"the shortest time":         {smoothing{Time: 1}, 1, oneTick, 0, 1},
		"within the distance":       {smoothing{Snap: 5, Distance: alongX}, 4.9, 240 * time.Millisecond, 0, 0.95},
		"past the distance":         {smoothing{Snap: 5, Distance: alongX}, 5.1, oneTick, 1, 1},
		"past the default distance": {smoothing{Snap: 5}, 1, oneTick, 1, 1},
	} {
		r := newRoad(t, server.Config{})
		d := r.join(SteadyLink(), client.Config{})
		r.Must(edges.CrateChannel.SetSmoothing(d.World(), c.smoothing))
		atOnce, later := drawnShareOfShove(r, d, c.shove, c.after)
		ExpectNear(t, name+", at once", atOnce, c.atOnce, 0.01)
		ExpectNear(t, name+", later", later, c.later, 0.01)
	}
}

func TestBadSmoothingIsRefused(t *testing.T) {
	w := newRoad(t, server.Config{}).World
	for want, err := range map[string]error{
		"Time is -1ns":       edges.CrateChannel.SetSmoothing(w, world.Smoothing[edges.Crate]{Time: -1}),
		"Snap is NaN":        edges.CrateChannel.SetSmoothing(w, world.Smoothing[edges.Crate]{Snap: math.NaN()}),
		"it is not smoothed": edges.SeatChannel.SetSmoothing(w, world.Smoothing[edges.Seat]{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func watchCorrections(d *driver) *[]world.Correction {
	var corrections []world.Correction
	d.World().WatchCorrections(func(c world.Correction) { corrections = append(corrections, c) })
	return &corrections
}

func TestACorrectionHasItsSizeAndItsField(t *testing.T) {
	r := newRoad(t, server.Config{})
	crate := r.spawnCrate(edges.Crate{Y: 1})
	d := r.join(SteadyLink(), client.Config{})
	corrections := watchCorrections(d)
	*edges.CrateChannel.Get(crate) = edges.Crate{X: 3, Y: 5}
	shovedOn := r.World.Tick()
	r.Net.Advance(2 * time.Second)

	copied := CopyOn(d.Client, crate)
	want := world.Correction{
		Entity: copied, Channel: "crate", Size: 5,
		Tick: shovedOn/3*3 + 3, Cause: copied, Field: "Crate.Y", Predicted: 1, Actual: 5,
	}
	if !slices.Equal(*corrections, []world.Correction{want}) {
		t.Errorf("got %+v, want %+v", *corrections, want)
	}
	sum := protocol.Corrections{Count: 1, Total: 5, Largest: 5, Last: 5}
	if got := d.Stats().Corrections; !maps.Equal(got, map[string]protocol.Corrections{"Crate.Y": sum}) {
		t.Errorf("the client's stats have %+v", got)
	}
	peer := r.Server.Stats().Peers[0]
	Expect(t, "the field on the server", peer.CorrectionField, "Crate.Y")
	Expect(t, "the size on the server", peer.CorrectionSize, 5)
}

func TestAWrongCounterExplainsMoreThanAWrongFloat(t *testing.T) {
	r := newRoad(t, server.Config{})
	d := r.join(SteadyLink(), client.Config{})
	corrections := watchCorrections(d)
	*edges.CarChannel.Get(d.car) = edges.Car{X: 100, Honks: -2}
	r.Net.Advance(time.Second)
	if c := *corrections; len(c) != 1 || c[0].Field != "Car.Honks" || c[0].Actual != -2 || c[0].Size != 100 {
		t.Errorf("got %+v", c)
	}
}

func TestAnEntityThatOnlyTheReplayMovesNamesItsCause(t *testing.T) {
	r := newRoad(t, server.Config{})
	other := r.join(SteadyLink(), client.Config{})
	d := r.join(SteadyLink(), client.Config{})
	crate := r.spawnCrate(edges.Crate{})
	r.Net.Advance(time.Second)
	// The crate is pushed on one tick, if anyone is aiming then. The other player begins to aim just before.
	pushedOn := r.World.Tick()/3*3 + 60
	r.extra = func(w *world.World) {
		for _, wheel := range edges.WheelCommand.Each(w) {
			if pushed, found := w.Find(crate.ID()); found && wheel.Aim != 0 && w.Tick() == pushedOn {
				edges.CrateChannel.Get(pushed).X = 2
			}
		}
	}
	corrections := watchCorrections(d)
	r.Must(r.Net.Until(time.Minute, func() bool { return r.World.Tick() == pushedOn-12 }))
	other.wheel.Aim = 1
	r.Net.Advance(2 * time.Second)
	if c := *corrections; len(c) != 1 || c[0].Entity.ID() != crate.ID() || c[0].Cause.ID() != other.car.ID() {
		t.Fatalf("got %+v", c)
	}
	Expect(t, "the field", (*corrections)[0].Field, "Wheel")
	Expect(t, "the size", (*corrections)[0].Size, 2)
	Expect(t, "wrong predictions", d.Stats().Rollbacks, 0)
}

func TestAPanicInAPredictionCallbackStopsNothing(t *testing.T) {
	r := newRoad(t, server.Config{})
	crate := r.spawnCrate(edges.Crate{})
	d := r.join(SteadyLink(), client.Config{})
	d.World().WatchCorrections(func(world.Correction) { panic("watch") })
	d.World().KeepPredicting(func(world.Entity) bool { panic("keep") })
	r.Must(edges.CrateChannel.SetSmoothing(d.World(), world.Smoothing[edges.Crate]{
		Snap:     1,
		Distance: func(_, _ *edges.Crate) float64 { panic("distance") },
	}))
	for range 10 {
		edges.CrateChannel.Get(crate).X++
		r.Net.Advance(SnapshotInterval)
	}
	r.Settle()
	reports := errors.Join(r.TakeReports()...)
	for _, name := range []string{"WatchCorrections", "KeepPredicting", "Smoothing.Distance"} {
		if !errors.Is(reports, world.ErrPanic) || !strings.Contains(reports.Error(), name) {
			t.Errorf("no panic in %s was reported: %v", name, reports)
		}
	}
}
