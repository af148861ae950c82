package server

import (
	"cmp"
	"math"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/grid"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/world"
)

// scanEvery is how many snapshots the players' scans are spread over.
const scanEvery = 4

// scanner is the scratch memory of a scan.
type scanner struct {
	// marks has, by entity index, the number of the last scan that dealt with it.
	marks []uint64
	scans uint64
	found []int32
}

// needsScan reports whether it is a player's turn and something near has moved, or they have jumped.
func (sp *space) needsScan(p *peer, now store.Snapshot) bool {
	ey := p.eyes
	if ey.jumped(sp.Margin) {
		return true
	}
	if (uint64(now)+uint64(p.id))%scanEvery != 0 {
		return false
	}
	// What is in view was within Radius and Margin of an eye when it was last judged.
	return !slices.Equal(ey.at, ey.scanned) || slices.ContainsFunc(ey.at, func(eye grid.Point) bool {
		return sp.grid.ChangedAfter(uint64(ey.scannedAt), eye, sp.Radius+sp.Margin)
	})
}

// scan closes a client's views of what is too far, sets the detail of the rest, and opens what has come near.
func (s *Server) scan(p *peer) {
	sp, sc := s.space, &s.scanner
	sc.scans++
	sc.marks = append(sc.marks, make([]uint64, len(sp.placed)-len(sc.marks))...)
	for slot := range p.tracks {
		t := &p.tracks[slot]
		if !t.open {
			continue
		}
		var nearness store.Nearness
		if nearness, t.skip = sp.judge(p, int(t.index), t.own); nearness == store.Far {
			s.closeView(p, slot)
		} else {
			sc.marks[t.index] = sc.scans
		}
	}
	for _, eye := range p.eyes.at {
		sc.found = sp.grid.AppendWithin(sc.found[:0], eye, sp.Radius)
		for _, index := range sc.found {
			if sc.marks[index] != sc.scans {
				sc.marks[index] = sc.scans
				s.review(p, sp.placed[index].entity, false)
			}
		}
	}
	p.eyes.scanned, p.eyes.scannedAt = append(p.eyes.scanned[:0], p.eyes.at...), s.now()
}

// interestOf is a server as its world's [store.Interest].
type interestOf struct{ *Server }

// Nearness works from where the entity is now, and not from the grid.
func (s interestOf) Nearness(id world.Peer, e *store.Entity) store.Nearness {
	ey, cell := s.space.eyes[id], e.Located()
	if ey == nil || cell == nil || e.AlwaysNear || e.Owner == id {
		return store.Near
	}
	return s.space.nearness(ey.squaredTo(cell.Place()))
}

func (s interestOf) Visible(id world.Peer, visit func(*store.Entity)) {
	if p := s.peerOf(id); p != nil {
		for slot := range p.views {
			if e := p.views[slot].entity; e != nil {
				visit(e)
			}
		}
		for _, gone := range p.departed {
			visit(s.space.placed[gone.index].entity)
		}
	}
}

// sortByPlace puts neighbours together, so that what both see is fetched into the cache once.
func (sp *space) sortByPlace(peers []*peer) {
	for _, p := range peers {
		if len(p.eyes.at) > 0 {
			p.place = grid.Point{X: p.eyes.at[0].X, Y: float32(math.Floor(float64(p.eyes.at[0].Y / (2 * sp.Radius))))}
		}
	}
	slices.SortFunc(peers, func(a, b *peer) int {
		return cmp.Or(cmp.Compare(a.place.Y, b.place.Y), cmp.Compare(a.place.X, b.place.X))
	})
}
