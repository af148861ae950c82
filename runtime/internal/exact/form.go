// Package exact works on a channel's value with nothing quantised, which is how a client needs the values that it
// predicts. It splits such a value into its numbers, so that the runtime can send only the numbers that have changed,
// and can name the field in which two values differ.
//
// Generated code can only write and read an exact value whole. This package gets at the numbers by reading those bits
// back with the struct's layout, so it also works with code from any earlier generator.
package exact

import (
	"math"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Form says how the exact values of one struct are held in lanes. Here a lane is 32 raw bits, and a wider number takes
// two. A Form is immutable. The struct must have no blobs.
type Form struct {
	// Shape describes the lanes, and encodes the changes from one exact value to another.
	Shape wire.Shape
	// Name is the name of the struct.
	Name string

	valueType *erased.Type
	// numbers lists the struct's numbers in the order in which they are sent. The public numbers come first.
	numbers []number
}

// number is one bool, integer, enum or float of a struct. A quaternion is four numbers.
type number struct {
	// path names the field within the struct.
	path string
	// fullPath is path with the struct's name in front.
	fullPath string
	// declared is the field as its tags describe it. For a component of a quaternion it is the quaternion.
	declared *layout.Node
	// sent is the number as it is sent, with no step and no range.
	sent *layout.Node
	// section says which receivers have the number.
	section *layout.Section
	// lane is the index of the number's first lane.
	lane int
	// width is the size of the number in bits. It is 64 for an integer that is sent at a variable width.
	width uint
}

// NewForm returns the form of a generated struct.
func NewForm(t *erased.Type) *Form {
	root := layout.Generated(t.Shape.Fields)
	f := &Form{Name: root.Name, valueType: t}
	for _, section := range layout.NewPlan(root).Sections {
		section.EachLeaf(func(leaf *layout.Leaf) {
			if leaf.Kind != layout.Quat {
				f.add(number{path: leaf.Path, declared: leaf.Node, sent: leaf.Exact(), section: section})
				return
			}
			for _, component := range leaf.Exact().Fields {
				path := layout.Child(leaf.Path, component.Name)
				f.add(number{path: path, declared: leaf.Node, sent: component, section: section})
			}
		})
	}
	f.Shape.MaxBits = (len(f.numbers) + 1) * maxChangeBits
	f.Shape.Encode = f.encode
	f.Shape.Decode = f.decode
	return f
}

func (f *Form) add(n number) {
	n.fullPath = layout.Child(f.Name, n.path)
	n.lane = f.Shape.Lanes
	n.width = uint(n.sent.LaneBits())
	if n.sent.PackedAsCount() {
		n.width = 64
	}
	f.numbers = append(f.numbers, n)
	f.Shape.Lanes++
	if n.width > 32 {
		f.Shape.Lanes++
	}
	if !n.section.Owner {
		f.Shape.PublicLanes = f.Shape.Lanes
	}
}

func (n *number) inView(fields wire.View) bool { return n.section.InView(fields) }

func (n *number) isFloat() bool { return n.sent.Kind == layout.Float }

// get returns the number's bits. An integer is in two's complement, so lanes that are all zero stand for a zero value.
func (n *number) get(lanes []uint32) uint64 {
	bits := uint64(lanes[n.lane])
	if n.width > 32 {
		bits |= uint64(lanes[n.lane+1]) << 32
	}
	return bits
}

func (n *number) set(lanes []uint32, bits uint64) {
	lanes[n.lane] = uint32(bits)
	if n.width > 32 {
		lanes[n.lane+1] = uint32(bits >> 32)
	}
}

// wrap drops the bits that lie beyond the number's width.
func (n *number) wrap(bits uint64) uint64 { return bits & (1<<n.width - 1) }

// value returns the number as a float. An enum gives the position of its constant, and a bool gives 0 or 1.
func (n *number) value(lanes []uint32) float64 {
	bits := n.get(lanes)
	switch {
	case n.isFloat() && n.width == 32:
		return float64(math.Float32frombits(uint32(bits)))
	case n.isFloat():
		return math.Float64frombits(bits)
	case n.sent.Lo < 0:
		unused := 64 - n.width
		return float64(int64(bits<<unused) >> unused)
	default:
		return float64(bits)
	}
}
