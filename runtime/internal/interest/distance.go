package interest

import "github.com/netgen-go/netgen/internal/limits"

// Distances holds the radii of spatial interest. Package server's Interest documents them.
type Distances struct {
	// Radius is how near an entity must come to be seen.
	Radius float32
	// Margin is how much further than Radius an entity must go to be forgotten.
	Margin float32
	// Full is the distance within which changes are sent in every snapshot.
	Full float32
	// Half is the distance within which changes are sent in every second snapshot.
	Half float32
}

// Nearness classifies the distance between a player and an entity.
type Nearness uint8

// The classes of distance.
const (
	Near     Nearness = iota // the player sees the entity
	InMargin                 // the player sees the entity only if they saw it already
	Far                      // the player does not see the entity
)

func (d *Distances) nearness(squaredDistance float32) Nearness {
	reach := d.Radius + d.Margin
	switch {
	case squaredDistance <= d.Radius*d.Radius:
		return Near
	case squaredDistance <= reach*reach:
		return InMargin
	default:
		return Far
	}
}

// Detail is a level of detail: the number of snapshots that are skipped between two records of an entity.
// It is always one less than a power of two.
type Detail uint8

// The levels of detail.
const (
	FullDetail    Detail = 0
	HalfDetail    Detail = 1
	QuarterDetail Detail = limits.MaxStride - 1
)

func (d *Distances) detail(squaredDistance float32) Detail {
	switch {
	case squaredDistance <= d.Full*d.Full:
		return FullDetail
	case squaredDistance <= d.Half*d.Half:
		return HalfDetail
	default:
		return QuarterDetail
	}
}
