package entity

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// halfRing holds one half of each of a cell's lanes, for [limits.History] snapshots. Each snapshot has a row.
type halfRing struct {
	// halves starts at the ring's first row. The rows of other rings lie between this ring's rows.
	halves []uint16
	// stride is the distance in halves from one row to the next.
	stride int
}

func (r *halfRing) row(at timeline.Snapshot, lanes int) []uint16 {
	return r.halves[int(at%limits.History)*r.stride:][:lanes]
}

// maxStride is the most halves that a block of a [ringPool] holds for each snapshot. That is one page of memory.
const maxStride = 2048

// ringPool allocates the memory for the [laneRing] of each cell of one table. Many rings are interleaved in a block, so
// that all the rows of one snapshot lie together. Taking a snapshot then writes memory in order, and the few snapshots
// that are in use as baselines fill few pages.
type ringPool struct {
	block []uint16
	// stride is how many halves each snapshot has in block.
	stride int
	// used is how many of each snapshot's stride halves belong to a ring already.
	used int

	// freeHighs holds the histories of high halves that are ready for use.
	freeHighs []*highHistory
	// madeHighs is the number of such histories that have been allocated.
	madeHighs int
}

func (p *ringPool) takeHalfRing(lanes int) halfRing {
	if p.used+lanes > p.stride {
		rings := max(min(2*p.stride, maxStride)/lanes, 1)
		p.stride = rings * lanes
		p.used = 0
		p.block = make([]uint16, limits.History*p.stride)
	}
	ring := halfRing{halves: p.block[p.used:], stride: p.stride}
	p.used += lanes
	return ring
}

func (p *ringPool) takeHighHistory() *highHistory {
	if len(p.freeHighs) == 0 {
		// Growing by an eighth wastes little memory, and soon covers the most that the game needs at once.
		chunk := make([]highHistory, p.madeHighs/8+1)
		p.madeHighs += len(chunk)
		p.freeHighs = make([]*highHistory, len(chunk), p.madeHighs)
		for i := range chunk {
			p.freeHighs[i] = &chunk[i]
		}
	}
	last := len(p.freeHighs) - 1
	h := p.freeHighs[last]
	p.freeHighs = p.freeHighs[:last]
	return h
}
