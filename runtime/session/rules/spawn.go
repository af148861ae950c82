package rules

import (
	"iter"
	"math"
)

// Safest returns the spawn point that is furthest from its nearest threat. If several points tie, it returns the first
// of them. A nil threats sequence means that there are no threats. Safest panics if distance is nil.
func Safest[P any](points []P, threats iter.Seq[P], distance func(a, b P) float32) (safest P) {
	if distance == nil {
		panic("rules: Safest needs a distance function")
	}
	if threats == nil {
		threats = func(func(P) bool) {}
	}
	bestClearance := float32(-1)
	for _, point := range points {
		clearance := float32(math.Inf(1))
		for threat := range threats {
			clearance = min(clearance, distance(point, threat))
		}
		if clearance > bestClearance {
			safest = point
			bestClearance = clearance
		}
	}
	return safest
}
