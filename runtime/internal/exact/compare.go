package exact

import (
	"cmp"
	"math"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Difference is one field in which two values differ.
type Difference struct {
	// Path names the field, starting with the struct's name. It is empty if the values do not differ.
	Path string
	// A and B are the field in each of the two values. An enum is the position of its constant, and a bool is 0 or 1.
	A, B float64
	// Severity ranks differences, even those of fields that have different units. For a float it is the difference in
	// steps. Any other kind of field outranks every float, because a wrong flag or counter usually explains the floats.
	Severity float64
}

// LargestDifference returns the most severe difference between two values. It ignores a float whose difference is too
// small to make a prediction wrong.
func (f *Form) LargestDifference(a, b []uint32) (largest Difference) {
	for i := range f.numbers {
		n := &f.numbers[i]
		if n.get(a) == n.get(b) {
			continue
		}
		found := Difference{Path: n.fullPath, A: n.value(a), B: n.value(b), Severity: math.Inf(1)}
		if n.isFloat() {
			found.Severity = n.stepsBetween(found.A, found.B)
		}
		if found.Severity > largest.Severity {
			largest = found
		}
	}
	return largest
}

// unquantisedStep is the step by which a float with no step of its own is ranked.
const unquantisedStep = 0.001

// stepsBetween returns how many steps two values of a float are apart, or 0 if they count as the same.
func (n *number) stepsBetween(a, b float64) float64 {
	var step, period float64
	switch n.declared.Kind {
	case layout.Grid, layout.Angle:
		step = n.declared.Step()
	case layout.Quat:
		step = math.Ldexp(1, -n.declared.Bits)
	}
	difference := b - a
	if n.declared.IsAngle() {
		period = n.declared.Max - n.declared.Min
		difference = math.Remainder(difference, period)
	}
	switch {
	case !wire.Apart(a, b, step, period):
		return 0
	case math.IsNaN(difference):
		return math.Inf(1)
	default:
		return math.Abs(difference) / cmp.Or(step, unquantisedStep)
	}
}

// Distance returns the straight-line distance between two values, over the floats that are drawn moving in a straight
// line. That leaves out angles, quaternions, and fields with the tag snap.
func (f *Form) Distance(a, b []uint32) (distance float64) {
	for i := range f.numbers {
		n := &f.numbers[i]
		isLinear := n.isFloat() && !n.declared.Snap && !n.declared.IsAngle() && n.declared.Kind != layout.Quat
		if isLinear && n.get(a) != n.get(b) {
			distance = math.Hypot(distance, n.value(a)-n.value(b))
		}
	}
	return distance
}
