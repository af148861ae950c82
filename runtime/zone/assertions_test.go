package zone_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/world"
)

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expectError fails the test unless err contains text. If want is not nil, err must also wrap want.
func expectError(t *testing.T, err, want error, text string) {
	t.Helper()
	if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want %v with %q", err, want, text)
	}
}

func (sim *simulation) check(err error) {
	sim.t.Helper()
	if err != nil {
		sim.t.Fatal(err)
	}
}

// expectNoReports fails the test if any OnError has been called.
func (sim *simulation) expectNoReports() {
	sim.t.Helper()
	if len(sim.reports) > 0 {
		sim.t.Errorf("reported: %v", sim.reports)
	}
}

// expectPlaying fails the test unless a player is in the game and is connected to the named zone.
func expectPlaying(t *testing.T, sim *simulation, p *player, name string) {
	t.Helper()
	if p.State() != client.Connected || !slices.Contains(sim.connections(p), name) {
		t.Errorf("the player is %v (%v), and connected to %v; want %s", p.State(), p.Err(), sim.connections(p), name)
	}
}

// movesSmoothly returns a check for each frame. The check fails the test if an entity vanishes from the player's view,
// or moves further in one frame than speed allows.
func movesSmoothly(t *testing.T, p *player, id world.ID, speed float64) func() {
	last := math.NaN()
	return func() {
		e, _ := p.World().Find(id)
		view := RunnerChannel.View(e)
		if view == nil {
			t.Fatalf("entity %d vanished at %v", id, last)
		}
		// A frame is 1/120 s. The limit allows for a clock that runs 10% fast, and for a quantised position.
		if x := float64(view.X); math.Abs(x-last) > 1.15*speed/120+0.01 {
			t.Fatalf("entity %d jumped from %v to %v", id, last, x)
		}
		last = float64(view.X)
	}
}

// keepsInView returns a check for each frame. The check fails the test unless the player can still draw each of
// the entities, through the handles that the entities have now.
func keepsInView(t *testing.T, p *player, ids ...world.ID) func() {
	t.Helper()
	var seen []world.Entity
	for _, id := range ids {
		e, ok := p.World().Find(id)
		if !ok {
			t.Fatalf("entity %d is not in view to begin with", id)
		}
		seen = append(seen, e)
	}
	return func() {
		for _, e := range seen {
			if !e.Alive() || RunnerChannel.View(e) == nil && PoseChannel.View(e) == nil {
				t.Fatalf("player %d lost sight of %v at tick %d", p.World().Local(), e, p.World().Tick())
			}
		}
	}
}
