package zone

import (
	"fmt"
	"math"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	maxZones = 1024
	// maxCoordinate is how far from 0 the edge of a zone may be.
	maxCoordinate = 1e15
)

// Zone is a rectangular area of the world. Its X and Y are the coordinates that the Positions of [server.Interest]
// return.
type Zone struct {
	// Name identifies the zone. It has 1 to 64 bytes, and is unique in the world.
	Name string
	// The zone includes its edges at MinX and MinY, and excludes its edges at MaxX and MaxY.
	MinX, MinY, MaxX, MaxY float32
}

// Contains reports whether a point is in the zone.
func (z Zone) Contains(x, y float32) bool {
	return x >= z.MinX && x < z.MaxX && y >= z.MinY && y < z.MaxY
}

// distance returns how far a point is from the zone, which is 0 for a point inside.
func (z Zone) distance(p hooks.Point) float32 {
	x := max(z.MinX-p.X, p.X-z.MaxX, 0)
	y := max(z.MinY-p.Y, p.Y-z.MaxY, 0)
	return float32(math.Hypot(float64(x), float64(y)))
}

func (z Zone) overlaps(other Zone) bool {
	return z.MinX < other.MaxX && other.MinX < z.MaxX && z.MinY < other.MaxY && other.MinY < z.MaxY
}

// hasValidBounds is false for a zone that is empty or too far out, or that has a NaN for an edge.
func (z Zone) hasValidBounds() bool {
	return z.MinX < z.MaxX && z.MinY < z.MaxY && max(-z.MinX, -z.MinY, z.MaxX, z.MaxY) <= maxCoordinate
}

// layout lists a world's zones. A zone's number is its index.
type layout []Zone

func layoutOf(zones []record.Zone) layout {
	var l layout
	for _, z := range zones {
		l = append(l, Zone(z))
	}
	return l
}

// nearest returns the zone that contains a point, or else the zone that is closest to the point.
// The preferred zone wins a tie.
func (l layout) nearest(p hooks.Point, preferred uint16) uint16 {
	best := preferred
	least := l[preferred].distance(p)
	for i := 0; i < len(l) && least > 0; i++ {
		if distance := l[i].distance(p); distance < least {
			best = uint16(i)
			least = distance
		}
	}
	return best
}

// shortestSide returns the least width or height of any zone, up to maxCoordinate.
func (l layout) shortestSide() float32 {
	side := float32(maxCoordinate)
	for _, z := range l {
		side = min(side, z.MaxX-z.MinX, z.MaxY-z.MinY)
	}
	return side
}

func (l layout) validate() error {
	if len(l) == 0 || len(l) > maxZones {
		return fmt.Errorf("there are %d Zones; there must be from 1 to %d", len(l), maxZones)
	}
	for i, z := range l {
		if z.Name == "" || len(z.Name) > limits.MaxName {
			return fmt.Errorf("zone %d needs a Name of 1 to %d bytes", i, limits.MaxName)
		}
		if !z.hasValidBounds() {
			return fmt.Errorf("zone %q needs each Min below its Max, and all within %v of 0", z.Name, maxCoordinate)
		}
		for _, other := range l[:i] {
			if other.Name == z.Name {
				return fmt.Errorf("two zones are named %q", z.Name)
			}
			if z.overlaps(other) {
				return fmt.Errorf("zones %q and %q overlap", other.Name, z.Name)
			}
		}
	}
	return nil
}
