package grid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestItFindsWhatASearchOfEveryPointDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	place := func() Point {
		if random.IntN(50) == 0 {
			return Point{math.MaxFloat32, -math.MaxFloat32}
		}
		return Point{200*random.Float32() - 100, 200*random.Float32() - 100}
	}
	g, points := New(10), map[int32]Point{}
	within := func(centre Point, radius float32) (found []int32) {
		for i, p := range points {
			if Squared(p, centre) <= radius*radius {
				found = append(found, i)
			}
		}
		slices.Sort(found)
		return found
	}
	for g.Now = 1; g.Now < 4000; g.Now++ {
		centre, radius := place(), 30*random.Float32()
		before := within(centre, radius)
		if i := random.IntN(1500); random.IntN(5) == 0 {
			g.Remove(i)
			delete(points, int32(i))
		} else {
			points[int32(i)] = place()
			g.Put(i, points[int32(i)])
		}
		got, want := g.AppendWithin(nil, centre, radius), within(centre, radius)
		slices.Sort(got)
		if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
			t.Fatalf("step %d: %s", g.Now, diff)
		}
		if !slices.Equal(before, want) && !g.ChangedAfter(g.Now-1, centre, radius) || g.ChangedAfter(g.Now, centre, radius) {
			t.Fatalf("step %d: ChangedAfter is wrong", g.Now)
		}
	}
}
