package interest_test

import (
	"fmt"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// newWorld returns a server in which the Public field is an entity's X coordinate.
func newWorld(t *testing.T, policy protocol.Policy) fixture.World {
	w := fixture.NewWorld(t, true, fixture.Channel(policy))
	w.Table.Locate = func(v erased.Value) (x, y float32) { return float32(v.(*fixture.Counter).Public), 0 }
	w.Visibility.Space = interest.NewSpace(interest.Distances{Radius: 90, Margin: 10, Full: 30, Half: 60})
	return w
}

func TestDistanceDecidesNearnessAndDetail(t *testing.T) {
	type class struct {
		Nearness interest.Nearness
		Detail   interest.Detail
	}
	cases := map[int32]class{
		30:  {interest.Near, interest.FullDetail},
		31:  {interest.Near, interest.HalfDetail},
		90:  {interest.Near, interest.QuarterDetail},
		100: {interest.InMargin, interest.QuarterDetail},
		101: {interest.Far, interest.QuarterDetail},
	}
	for x, want := range cases {
		w := newWorld(t, protocol.Policy{})
		w.Spawn(1, fixture.Counter{})
		other := w.Spawn(0, fixture.Counter{Public: x})
		w.Snapshot()
		space := w.Visibility.Space
		viewpoints := space.ViewpointsOf(1)
		space.MoveViewpoints(viewpoints, nil, nil)

		var got class
		got.Nearness, got.Detail = space.Classify(viewpoints, other.Entity.Index, false)
		fixture.Same(t, fmt.Sprint("at ", x), got, want)
	}
}

func TestAPlayerWithNothingLeftSeesFromTheLastPlace(t *testing.T) {
	w := newWorld(t, protocol.Policy{})
	own := w.Spawn(1, fixture.Counter{Public: 500})
	w.Snapshot()
	space := w.Visibility.Space
	viewpoints := space.ViewpointsOf(1)
	space.MoveViewpoints(viewpoints, nil, nil)

	own.Entity.Destroy()
	w.Snapshot()
	space.MoveViewpoints(viewpoints, nil, nil)
	fixture.Same(t, "the viewpoints", viewpoints.Points, []entity.Point{{X: 500}})
	space.MoveViewpoints(viewpoints, nil, []entity.Point{})
	fixture.Same(t, "the viewpoints away from home", len(viewpoints.Points), 0)
}

func TestAFilteredChannelIsHiddenUntilARuleShowsIt(t *testing.T) {
	w := newWorld(t, protocol.Policy{Filtered: true})
	c := w.Spawn(1, fixture.Counter{})
	fixture.Same(t, "with no rule", w.Visibility.Shows(1, c), false)
	w.Visibility.SetRule(w.Table, func(viewer protocol.Peer, _ entity.Ref) bool { return viewer == 2 })
	fixture.Same(t, "the cells of player 2", w.Visibility.ShownCells(2, c.Entity), 1)
	fixture.Same(t, "the cells of the owner", w.Visibility.ShownCells(1, c.Entity), 0)
}
