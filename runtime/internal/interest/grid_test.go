package interest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/entity"
)

func TestTheGridFindsWhatASearchOfEveryPointDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	randomPoint := func() entity.Point {
		if random.IntN(50) == 0 {
			return entity.Point{X: math.MaxFloat32, Y: -math.MaxFloat32}
		}
		return entity.Point{X: 200*random.Float32() - 100, Y: 200*random.Float32() - 100}
	}
	points := map[int32]entity.Point{}
	search := func(centre entity.Point, radius float32) (found []int32) {
		for i, p := range points {
			if entity.SquaredDistance(p, centre) <= radius*radius {
				found = append(found, i)
			}
		}
		slices.Sort(found)
		return found
	}

	g := newGrid(10)
	for g.now = 1; g.now < 4000; g.now++ {
		centre, radius := randomPoint(), 30*random.Float32()
		before := search(centre, radius)
		i := random.Int32N(600)
		if random.IntN(4) == 0 {
			g.remove(int(i))
			delete(points, i)
		} else {
			points[i] = randomPoint()
			g.put(int(i), points[i])
		}

		want := search(centre, radius)
		got := g.appendWithin(nil, centre, radius)
		slices.Sort(got)
		if !slices.Equal(slices.Compact(got), want) {
			t.Fatalf("step %d: found %v, want %v", g.now, got, want)
		}
		if !slices.Equal(before, want) && !g.changedAfter(g.now-1, centre, radius) {
			t.Fatalf("step %d: the points near %v changed, and the grid did not say so", g.now, centre)
		}
	}
}
