package interest

import (
	"math"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxExactViewpoints is the most viewpoints that a player may have before nearby ones are merged. Merging divides
	// the ground into squares whose side is a quarter of Radius, and keeps one viewpoint in each square.
	maxExactViewpoints = 16
	// scanInterval is the number of snapshots from one routine search for the entities near a player to the next. The
	// players take turns, so each snapshot searches for only some players.
	scanInterval = 4
)

// Viewpoints is the places that one player sees from. A player with no entity to see from keeps their last places.
type Viewpoints struct {
	// Points holds the places.
	Points []entity.Point
	// Owned lists the player's entities that have a position, by index.
	Owned []int

	// scanned is what Points held at the last search for nearby entities.
	scanned []entity.Point
	// scannedAt is the snapshot of the last search for nearby entities.
	scannedAt timeline.Snapshot
}

// ViewpointsOf returns a player's viewpoints.
func (s *Space) ViewpointsOf(player protocol.Peer) *Viewpoints {
	if s.viewpoints[player] == nil {
		s.viewpoints[player] = &Viewpoints{}
	}
	return s.viewpoints[player]
}

// MoveViewpoints puts a player's viewpoints at the entities in their focus or, if none of those has a position, at the
// entities that they own. It adds the remote viewpoints, which the player has in other zones. If that gives no
// viewpoint at all, the previous viewpoints are kept, unless remote is empty but not nil.
func (s *Space) MoveViewpoints(v *Viewpoints, focus []entity.Ref, remote []entity.Point) {
	points := v.Points[:0]
	for _, ref := range focus {
		if e := ref.Live(); e != nil && s.grid.has(e.Top().Index) {
			points = append(points, s.grid.at(e.Top().Index))
		}
	}
	if len(points) == 0 {
		for _, index := range v.Owned {
			// A child adds no viewpoint if the player also owns the top of its family.
			if p := &s.placements[index]; p.top == index || s.placements[p.top].owner != p.owner {
				points = append(points, s.grid.at(p.top))
			}
		}
	}
	points = append(points, remote...)
	if len(points) > maxExactViewpoints {
		points = s.mergeNearby(points)
	}
	if len(points) > 0 || remote != nil {
		v.Points = points
	}
}

// mergeNearby divides the ground into squares whose side is a quarter of Radius, and keeps only the first point in each
// square.
func (s *Space) mergeNearby(points []entity.Point) []entity.Point {
	clear(s.takenSquares)
	squareOf := func(coordinate float32) float32 { return float32(math.Floor(float64(4 * coordinate / s.Radius))) }
	return slices.DeleteFunc(points, func(p entity.Point) bool {
		square := entity.Point{X: squareOf(p.X), Y: squareOf(p.Y)}
		taken := s.takenSquares[square]
		s.takenSquares[square] = true
		return taken
	})
}

// squaredDistanceTo returns the square of the distance from the nearest viewpoint to p.
func (v *Viewpoints) squaredDistanceTo(p entity.Point) float32 {
	least := float32(math.Inf(1))
	for _, viewpoint := range v.Points {
		if squared := entity.SquaredDistance(viewpoint, p); squared < least {
			least = squared
		}
	}
	return least
}

// NoteScan records that everything near the viewpoints has just been looked at.
func (v *Viewpoints) NoteScan(now timeline.Snapshot) {
	v.scanned = append(v.scanned[:0], v.Points...)
	v.scannedAt = now
}

// NeedsScan reports whether to search around a player's viewpoints in this snapshot. The answer is yes at once if a
// viewpoint has jumped. Otherwise it is yes once in every scanInterval snapshots, if the player or anything near them
// has moved.
func (s *Space) NeedsScan(player protocol.Peer, v *Viewpoints, now timeline.Snapshot) bool {
	if v.jumped(s.Margin) {
		return true
	}
	if (uint64(now)+uint64(player))%scanInterval != 0 {
		return false
	}
	if !slices.Equal(v.Points, v.scanned) {
		return true
	}
	// Everything that the player sees was within Radius plus Margin of a viewpoint at the last scan.
	return slices.ContainsFunc(v.Points, func(p entity.Point) bool {
		return s.grid.changedAfter(v.scannedAt, p, s.Radius+s.Margin)
	})
}

// jumped reports whether any viewpoint is further than margin from every viewpoint of the last scan.
func (v *Viewpoints) jumped(margin float32) bool {
	return slices.ContainsFunc(v.Points, func(now entity.Point) bool {
		return !slices.ContainsFunc(v.scanned, func(before entity.Point) bool {
			return entity.SquaredDistance(now, before) <= margin*margin
		})
	})
}
