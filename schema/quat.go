package schema

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
)

const (
	minQuatBits     = 4
	defaultQuatBits = 12
	// maxQuatBits is the most bits for a component. Any more precision would be lost when a value is stored as float32.
	maxQuatBits = 20
)

// component is one float of a quaternion.
type component struct {
	// name is the field or the index that reaches the component, such as "X" or "V[0]".
	name string
	// axis is 'X', 'Y', 'Z' or 'W' if the type is a valid quaternion.
	axis byte
	typ  types.Type
}

// quatNode lays out t as a quaternion. It returns nil if t does not have the shape of one.
func quatNode(t types.Type, tags tags) *layout.Node {
	parts := quatComponents(t)
	var axes []byte
	for _, part := range parts {
		if !types.Identical(part.typ, parts[0].typ) {
			return nil
		}
		axes = append(axes, part.axis)
	}
	slices.Sort(axes)
	if string(axes) != "WXYZ" {
		return nil
	}
	basic, ok := parts[0].typ.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsFloat == 0 {
		return nil
	}
	tags.take("quat")
	n := &layout.Node{Kind: layout.Quat, Type: basic.Name(), Bits: tags.take("bits").intOr(defaultQuatBits)}
	for _, part := range parts {
		field := layout.FullRange(layout.Float, n.Type)
		field.Name = part.name
		field.Axis = part.axis
		field.Named = isNamed(part.typ)
		field.Selector = part.name
		if part.name[0] != '[' {
			field.Selector = "." + part.name
		}
		n.Fields = append(n.Fields, &field)
	}
	return n
}

// quatComponents returns the parts of t that would be its components if t were a quaternion.
func quatComponents(t types.Type) []component {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return arrayComponents(t, "", "XYZW")
	}
	var parts []component
	for field := range fields.Fields() {
		switch name := field.Name(); {
		case !field.Exported():
		case name == "V":
			parts = append(parts, arrayComponents(field.Type(), name, "XYZ")...)
		case len(name) == 1:
			parts = append(parts, component{name, name[0], field.Type()})
		default:
			return nil
		}
	}
	return parts
}

// arrayComponents returns a component for each axis, if t is an array with one element for each axis.
// Otherwise it returns one component that has no axis, which makes [quatNode] refuse the type.
func arrayComponents(t types.Type, prefix, axes string) []component {
	array, ok := t.Underlying().(*types.Array)
	if !ok || array.Len() != int64(len(axes)) {
		return []component{{typ: t}}
	}
	var parts []component
	for i := range len(axes) {
		parts = append(parts, component{fmt.Sprintf("%s[%d]", prefix, i), axes[i], array.Elem()})
	}
	return parts
}
