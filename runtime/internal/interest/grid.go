package interest

import (
	"math"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

const (
	// noItem ends a bucket's list. As an item's bucket, it says that the item is not in the grid.
	noItem = -1
	// lastSquare is the outermost square in each direction. It also holds everything that lies beyond it.
	lastSquare = 1 << 30
	// initialBuckets must be a power of two.
	initialBuckets = 256
)

// grid is a spatial hash that finds the points near a place, on a plane with no bounds. Each point is named by a
// small index. Moving and finding points allocates nothing.
type grid struct {
	// now is the current snapshot. A bucket that changes records it in changedAt.
	now timeline.Snapshot
	// squaresPerUnit is one divided by the length of a square's side.
	squaresPerUnit float32
	// items is indexed by the points' indexes.
	items []gridItem
	// buckets holds a linked list of items for each hash value. Several squares may share a bucket.
	buckets []gridBucket
}

type gridItem struct {
	at             entity.Point
	bucket         int32
	next, previous int32
}

type gridBucket struct {
	first int32
	// changedAt is the last snapshot at which a point entered the bucket, moved within it or left it.
	changedAt timeline.Snapshot
}

// newGrid returns an empty grid whose squares have sides of the given length.
func newGrid(side float32) *grid {
	g := &grid{squaresPerUnit: 1 / side}
	g.rehash(initialBuckets)
	return g
}

// squareOf returns the column of an X coordinate, or the row of a Y coordinate.
func (g *grid) squareOf(coordinate float32) int32 {
	square := math.Floor(float64(coordinate) * float64(g.squaresPerUnit))
	return int32(min(max(square, -lastSquare), lastSquare))
}

// bucketOf scatters the rows, and keeps the squares of one row next to each other in memory.
func (g *grid) bucketOf(column, row int32) int32 {
	const goldenRatio = 0x9e3779b1
	return int32((uint32(row)*goldenRatio>>8 + uint32(column)) & uint32(len(g.buckets)-1))
}

func (g *grid) bucketAt(p entity.Point) int32 { return g.bucketOf(g.squareOf(p.X), g.squareOf(p.Y)) }

func (g *grid) has(i int) bool { return i < len(g.items) && g.items[i].bucket != noItem }

func (g *grid) at(i int) entity.Point { return g.items[i].at }

// put adds or moves point i. Its coordinates must be finite.
func (g *grid) put(i int, p entity.Point) {
	for i >= len(g.items) {
		g.items = append(g.items, gridItem{bucket: noItem})
		if len(g.items) > len(g.buckets) {
			g.rehash(4 * len(g.buckets))
		}
	}
	item := &g.items[i]
	if item.at == p && item.bucket != noItem {
		return
	}
	item.at = p
	bucket := g.bucketAt(p)
	g.buckets[bucket].changedAt = g.now
	if bucket != item.bucket {
		g.remove(i)
		g.link(int32(i), bucket)
	}
}

// link puts item i at the front of a bucket's list.
func (g *grid) link(i, bucket int32) {
	first := g.buckets[bucket].first
	item := &g.items[i]
	item.bucket = bucket
	item.previous = noItem
	item.next = first
	if first != noItem {
		g.items[first].previous = i
	}
	g.buckets[bucket].first = i
}

// remove takes point i out of the grid, if it is there.
func (g *grid) remove(i int) {
	if !g.has(i) {
		return
	}
	item := &g.items[i]
	if item.previous == noItem {
		g.buckets[item.bucket].first = item.next
	} else {
		g.items[item.previous].next = item.next
	}
	if item.next != noItem {
		g.items[item.next].previous = item.previous
	}
	g.buckets[item.bucket].changedAt = g.now
	item.bucket = noItem
}

func (g *grid) rehash(buckets int) {
	g.buckets = make([]gridBucket, buckets)
	for i := range g.buckets {
		g.buckets[i] = gridBucket{first: noItem, changedAt: g.now}
	}
	for i, item := range g.items {
		if item.bucket != noItem {
			g.link(int32(i), g.bucketAt(item.at))
		}
	}
}

// around visits the buckets that can hold a point within a radius of centre.
func (g *grid) around(centre entity.Point, radius float32, visit func(*gridBucket)) {
	left, right := g.squareOf(centre.X-radius), g.squareOf(centre.X+radius)
	top, bottom := g.squareOf(centre.Y-radius), g.squareOf(centre.Y+radius)
	for row := top; row <= bottom; row++ {
		for column := left; column <= right; column++ {
			visit(&g.buckets[g.bucketOf(column, row)])
		}
	}
}

// appendWithin appends the indexes of the points within a radius of centre, in no order. It may repeat an index.
func (g *grid) appendWithin(found []int32, centre entity.Point, radius float32) []int32 {
	g.around(centre, radius, func(b *gridBucket) {
		for i := b.first; i != noItem; i = g.items[i].next {
			if entity.SquaredDistance(g.items[i].at, centre) <= radius*radius {
				found = append(found, i)
			}
		}
	})
	return found
}

// changedAfter reports whether a point within a radius of centre may have come, moved or gone after a snapshot.
func (g *grid) changedAfter(snapshot timeline.Snapshot, centre entity.Point, radius float32) (changed bool) {
	g.around(centre, radius, func(b *gridBucket) { changed = changed || b.changedAt > snapshot })
	return changed
}
