package clientgen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// Slot says where a leaf of a plan lies among the values of its struct, or of an element of a long array. The values
// are numbered in declaration order, as [layout.Node.Leaves] counts them.
type Slot struct {
	// Index is the number of the leaf's first value.
	Index int
	// LengthOf is the declared string or slice, if the leaf is the length of an inline value.
	LengthOf *layout.Node
}

// SlotOf finds a leaf below parent, which is a struct or the element of a long array. parentPath is the start that the
// paths of all the leaves below parent share.
func SlotOf(leaf *layout.Leaf, parent *layout.Node, parentPath string) (slot Slot) {
	isSeparator := func(r rune) bool { return r == '.' || r == '[' || r == ']' }
	n := parent
	for _, step := range strings.FieldsFunc(strings.TrimPrefix(leaf.Path, parentPath), isSeparator) {
		slot.LengthOf = nil
		if n.Kind == layout.Array {
			index, _ := strconv.Atoi(step) // The plan wrote this number.
			slot.Index += index * n.Elem.Leaves()
			n = n.Elem
			continue
		}
		position := slices.IndexFunc(n.Fields, func(field *layout.Node) bool { return field.Name == step })
		for _, earlier := range n.Fields[:position] {
			slot.Index += earlier.Leaves()
		}
		if position == 0 {
			slot.LengthOf = Inlined(n)
		}
		n = n.Fields[position]
	}
	return slot
}

// Inlined returns the declared string or slice that n stores in lanes, or nil. A client never sees the Go type that a
// game's conversion starts from, so Inlined looks past such conversions.
func Inlined(n *layout.Node) *layout.Node {
	for conversion := n.Conversion; conversion != nil; conversion = conversion.Next {
		if conversion.Inlined != nil {
			return conversion.Inlined
		}
	}
	return nil
}
