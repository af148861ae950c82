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

// Skim reads past a delta and counts the bits of each leaf. It needs no baseline. Bits that several
// leaves share, such as the width of a vector, are divided among them as evenly as possible.
func (p *Plan) Skim(r *wire.Reader, view wire.View, count Count) {
	for _, section := range p.Sections {
		if section.InView(view) {
			section.skim(r, count)
		}
	}
	for _, section := range p.Sections {
		if !section.InView(view) {
			continue
		}
		section.EachLeaf(func(leaf *Leaf) {
			if leaf.IsBlob() {
				measure(r, leaf, count, func() {
					if r.Bool() {
						r.Raw(r.Count())
					}
				})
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

func (b *Body) skim(r *wire.Reader, count Count) {
	for _, vector := range b.Vectors {
		skimVector(r, vector, count)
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
			loop.Element.skim(r, count)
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
