package layout

import (
	"math/bits"

	"github.com/netgen-go/netgen/runtime/wire"
)

// Count is a function that is told how many bits of a delta belong to a leaf. It may be called several
// times for one leaf.
type Count func(leaf *Leaf, bits int)

// InView reports whether a receiver with the given view gets the section's fields.
func (s *Section) InView(view wire.View) bool {
	return (!s.Owner || view.Owner()) && view.Knows(s.Minor)
}

// measure calls the function read, and tells count that the bits which were consumed from r belong to the leaf.
func measure(r *wire.Reader, leaf *Leaf, count Count, read func()) {
	before := r.Remaining()
	read()
	count(leaf, before-r.Remaining())
}

// Skim reads past a delta and counts the bits of each leaf. Bits that several leaves share, such as the width of a
// vector, are divided among them as evenly as possible. Only smooth fields need base, which may be nil for a delta that
// has fewer than two baselines.
func (p *Plan) Skim(r *wire.Reader, base *wire.Baseline, view wire.View, count Count) {
	for _, section := range p.Sections {
		if section.InView(view) {
			section.skim(r, base, 0, count)
		}
	}
	for _, section := range p.Sections {
		if !section.InView(view) {
			continue
		}
		section.EachLeaf(func(leaf *Leaf) {
			if leaf.IsBlob() {
				measure(r, leaf, count, r.SkipBlob)
			}
		})
	}
}

// EachLeaf visits the leaves in order. It visits the leaves inside a long array once for each element.
func (b *Body) EachLeaf(visit func(*Leaf)) {
	for _, leaf := range b.Leaves {
		if leaf.Element == nil {
			visit(leaf)
			continue
		}
		for range leaf.Len {
			leaf.Element.EachLeaf(visit)
		}
	}
}

// skim reads past a body whose lanes start at firstWord.
func (b *Body) skim(r *wire.Reader, base *wire.Baseline, firstWord int, count Count) {
	for _, vector := range b.Vectors {
		if vector[0].Leaf.Smooth {
			skimSmooth(r, vector, forecast(vector, base, firstWord), count)
		} else {
			skimVector(r, vector, count)
		}
	}
	for _, group := range b.Discrete {
		skimDiscrete(r, group, count)
	}
	for _, loop := range b.Loops {
		for i := -1; ; {
			measure(r, loop, count, func() { i = r.Next(i, loop.Len) })
			if i == loop.Len {
				break
			}
			loop.Element.skim(r, base, firstWord+loop.Word+i*loop.ElementWords, count)
		}
	}
}

// skimVector reads past one vector, and tells count whose bits they were. Each lane that was sent gets the bits
// of its own residual, and the bits of the header are divided among all lanes.
func skimVector(r *wire.Reader, vector []Lane, count Count) {
	before := r.Remaining()
	x, y, z := r.Wide(len(vector))
	shared := before - r.Remaining()
	width := bits.Len64(uint64(x ^ x<<1 | (y ^ y<<1) | (z ^ z<<1)))
	// A vector of three lanes leaves out the first lane whose residual is zero.
	canOmitLane := len(vector) == 3
	for i, residual := range []int64{x, y, z}[:len(vector)] {
		if canOmitLane && residual == 0 {
			canOmitLane = false
			continue
		}
		count(vector[i].Leaf, width)
		shared -= width
	}
	share(shared, vector, count)
}

// skimSmooth reads past a smooth vector, and divides its bits among its lanes.
func skimSmooth(r *wire.Reader, vector []Lane, f wire.Forecast, count Count) {
	before := r.Remaining()
	if vector[0].Leaf.Kind == Quat {
		r.SmoothQuat(f, 0)
	} else {
		r.Smooth(f, len(vector))
	}
	share(before-r.Remaining(), vector, count)
}

// forecast returns what generated code forecasts for a smooth vector of a body whose lanes start at firstWord.
func forecast(vector []Lane, base *wire.Baseline, firstWord int) wire.Forecast {
	if base == nil {
		return (&wire.Baseline{}).Forecast(wire.Triple{}, wire.Triple{})
	}
	changeFrom := func(earlier []uint32) wire.Triple {
		var changes [3]int64
		for i, lane := range vector {
			changes[i] = lane.difference(base.New[firstWord:], earlier[firstWord:])
		}
		return wire.Triple{X: changes[0], Y: changes[1], Z: changes[2]}
	}
	return base.Forecast(changeFrom(base.Old), changeFrom(base.FarLanes()))
}

// difference returns this lane's value in a minus its value in b.
func (l Lane) difference(a, b []uint32) int64 {
	a, b = a[l.Word:], b[l.Word:]
	switch {
	case l.Leaf.Wide():
		return wire.Join(a[0], a[1]) - wire.Join(b[0], b[1])
	case l.Leaf.Kind == Angle:
		return wire.Signed(wire.Turn(a[0]-b[0], int32(l.Leaf.Span+1)))
	default:
		return wire.Signed(a[0] - b[0])
	}
}

// share divides a number of bits among the lanes as evenly as possible, and passes each lane's part to count.
func share(bits int, lanes []Lane, count Count) {
	for i, lane := range lanes {
		count(lane.Leaf, (bits+len(lanes)-1-i)/len(lanes))
	}
}

func skimDiscrete(r *wire.Reader, group []Lane, count Count) {
	before := r.Remaining()
	changed := readChanged(r, group)
	share(before-r.Remaining(), group, count)
	for i, lane := range group {
		switch {
		case changed>>i&1 == 0 || lane.Flips():
		case lane.Absolute():
			measure(r, lane.Leaf, count, func() { r.Take(uint(lane.Bits())) })
		default:
			measure(r, lane.Leaf, count, func() { r.Int() })
		}
	}
}

// SkimExact is [Plan.Skim] for the exact form of a struct that has no blobs.
func (p *Plan) SkimExact(r *wire.Reader, view wire.View, count Count) {
	for _, section := range p.Sections {
		if section.InView(view) {
			section.EachLeaf(func(leaf *Leaf) {
				measure(r, leaf, count, func() { skimExact(r, leaf.Exact()) })
			})
		}
	}
}

func skimExact(r *wire.Reader, n *Node) {
	switch {
	case n.Kind == Struct:
		for _, field := range n.Fields {
			skimExact(r, field)
		}
	case n.PackedAsCount():
		r.Int()
	default:
		r.Bits(uint(n.LaneBits()))
	}
}
