// Package grid finds the points near a place, on a plane with no bounds. Points are
// named by small numbers. Moving and finding them allocates nothing.
package grid

import "math"

// Point is a place on the plane.
type Point struct{ X, Y float32 }

// Squared returns the square of the distance between two points.
func Squared(a, b Point) float32 { return (a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y) }

const (
	none = -1
	// farthest is the last square on each side, which holds everything beyond it.
	farthest       = 1 << 30
	initialBuckets = 256
)

// Grid hashes squares into buckets, each a linked list of its points.
type Grid struct {
	// Now stamps the changes that follow.
	Now uint64

	perUnit float32
	items   []item
	buckets []bucket
}

type item struct {
	Point
	bucket, next, previous int32
}

type bucket struct {
	first     int32
	changedAt uint64
}

// New returns an empty grid of squares of a size.
func New(size float32) *Grid {
	g := &Grid{perUnit: 1 / size}
	g.rehash(initialBuckets)
	return g
}

func (g *Grid) square(v float32) int32 {
	return int32(min(max(math.Floor(float64(v)*float64(g.perUnit)), -farthest), farthest))
}

func (g *Grid) bucketOf(column, row int32) int32 {
	const spread = 0x9e3779b1 // rows start far apart, and a row's squares stay neighbours in memory
	return int32((uint32(row)*spread>>8 + uint32(column)) & uint32(len(g.buckets)-1))
}

// Has reports whether point i is in the grid.
func (g *Grid) Has(i int) bool { return i < len(g.items) && g.items[i].bucket != none }

// At returns where point i is.
func (g *Grid) At(i int) Point { return g.items[i].Point }

// Put adds or moves point i, which must be finite.
func (g *Grid) Put(i int, p Point) {
	for i >= len(g.items) {
		if g.items = append(g.items, item{bucket: none}); len(g.items) > len(g.buckets) {
			g.rehash(4 * len(g.buckets))
		}
	}
	it := &g.items[i]
	if it.Point == p && it.bucket != none {
		return
	}
	it.Point = p
	to := g.bucketOf(g.square(p.X), g.square(p.Y))
	if g.buckets[to].changedAt = g.Now; to != it.bucket {
		g.Remove(i)
		g.link(int32(i), to)
	}
}

func (g *Grid) link(i, to int32) {
	it, b := &g.items[i], &g.buckets[to]
	if it.bucket, it.previous, it.next = to, none, b.first; b.first != none {
		g.items[b.first].previous = i
	}
	b.first = i
}

// Remove takes point i out, if it is in.
func (g *Grid) Remove(i int) {
	if !g.Has(i) {
		return
	}
	it := &g.items[i]
	if it.previous == none {
		g.buckets[it.bucket].first = it.next
	} else {
		g.items[it.previous].next = it.next
	}
	if it.next != none {
		g.items[it.next].previous = it.previous
	}
	g.buckets[it.bucket].changedAt, it.bucket = g.Now, none
}

func (g *Grid) rehash(size int) {
	g.buckets = make([]bucket, size)
	for i := range g.buckets {
		g.buckets[i] = bucket{none, g.Now}
	}
	for i, it := range g.items {
		if it.bucket != none {
			g.link(int32(i), g.bucketOf(g.square(it.X), g.square(it.Y)))
		}
	}
}

// around visits the buckets that can hold a point within a radius.
func (g *Grid) around(centre Point, radius float32, visit func(*bucket)) {
	left, right := g.square(centre.X-radius), g.square(centre.X+radius)
	for row, last := g.square(centre.Y-radius), g.square(centre.Y+radius); row <= last; row++ {
		for column := left; column <= right; column++ {
			visit(&g.buckets[g.bucketOf(column, row)])
		}
	}
}

// AppendWithin appends the points within a radius, in no order. It may repeat one.
func (g *Grid) AppendWithin(found []int32, centre Point, radius float32) []int32 {
	g.around(centre, radius, func(b *bucket) {
		for i := b.first; i != none; i = g.items[i].next {
			if Squared(g.items[i].Point, centre) <= radius*radius {
				found = append(found, i)
			}
		}
	})
	return found
}

// ChangedAfter reports whether a point within a radius may have come, moved or gone after a time.
func (g *Grid) ChangedAfter(time uint64, centre Point, radius float32) (changed bool) {
	g.around(centre, radius, func(b *bucket) { changed = changed || b.changedAt > time })
	return changed
}
