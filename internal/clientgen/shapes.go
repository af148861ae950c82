package clientgen

import (
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// Shape returns the node that describes a value as a game sees it. An inline value is a string, bytes or a slice, and a
// quaternion is the struct or the array that holds its components. Any other node is its own shape.
func Shape(n *layout.Node) *layout.Node {
	declared := Inlined(n)
	switch {
	case declared != nil && declared.Kind == layout.Slice && isPlainByte(declared.Elem):
		return &layout.Node{Kind: layout.Bytes, Len: declared.Len}
	case declared != nil:
		return declared
	case n.Kind == layout.Quat:
		return quatShape(n)
	default:
		return n
	}
}

func isPlainByte(n *layout.Node) bool {
	return n.Kind == layout.Int && n.Type == "uint8" && !n.Named && !n.Bounded
}

// quatShape rebuilds a quaternion's Go type from the names of its components, such as "X", "[0]" or "V[0]".
func quatShape(n *layout.Node) *layout.Node {
	shape := &layout.Node{Kind: layout.Struct, TypeName: n.TypeName, Source: n.Source}
	for _, component := range n.Fields {
		name, index, isElement := strings.Cut(component.Name, "[")
		switch {
		case !isElement:
			shape.Fields = append(shape.Fields, component)
		case name == "":
			return &layout.Node{Kind: layout.Array, Len: len(n.Fields), Elem: component}
		case index == "0]":
			shape.Fields = append(shape.Fields, &layout.Node{Name: name, Kind: layout.Array, Len: 3, Elem: component})
		}
	}
	return shape
}

// CanBeNil reports whether a shape has the value nil.
func CanBeNil(shape *layout.Node) bool {
	return shape.IsBlob() && shape.Kind != layout.String && shape.Kind != layout.Custom
}
