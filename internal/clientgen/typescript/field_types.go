package typescript

import (
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// This file writes the objects of the runtime that each know how to send one field.

// fieldType returns the object for a number, a blob or a part of a blob. path names the field in errors.
func (m *module) fieldType(n *layout.Node, path string) string {
	field := quote(path)
	limit := integer(n.Len)
	switch n.Kind {
	case layout.Struct:
		var properties []string
		for _, f := range n.Fields {
			properties = append(properties, propertyName(f)+": "+m.fieldType(f, layout.Child(path, f.Name)))
		}
		return call("new $.Struct", object(properties...))
	case layout.Array:
		return call("new $.FixedArray", field, limit, m.fieldType(n.Elem, path+"[]"))
	case layout.String:
		return blobType(n, "Text", field, limit)
	case layout.Bytes:
		return blobType(n, "Bytes", field, limit)
	case layout.Custom:
		return blobType(n, "Custom", field, limit)
	case layout.Slice:
		return blobType(n, "Slice", field, limit, m.fieldType(n.Elem, path+"[]"))
	case layout.Map:
		return blobType(n, "Mapping", field, limit, m.fieldType(n.Key, path+"[key]"), m.fieldType(n.Elem, path+"[]"))
	case layout.Pointer:
		target := m.fieldType(n.Elem, path)
		if isBoxed(n) {
			target = call("new $.Struct", object("value: "+target))
		}
		return blobType(n, "Pointer", field, target)
	case layout.Union:
		var members []string
		for _, member := range n.Fields {
			memberType := m.fieldType(member, layout.MemberPath(path, member.Name))
			members = append(members, pair(quote(member.Name), memberType))
		}
		return blobType(n, "Union", field, array(members...))
	case layout.Quat:
		return m.serialQuat(n, field)
	default:
		return numberType(n, field)
	}
}

func blobType(n *layout.Node, class string, args ...string) string {
	if n.Nonzero {
		args = append(args, "true")
	}
	return call("new $."+class, args...)
}

func numberType(n *layout.Node, field string) string {
	var tags []string
	if n.Nonzero {
		tags = []string{object("nonzero: true")}
	}
	switch n.Kind {
	case layout.Bool:
		return call("$.bool", append([]string{field}, tags...)...)
	case layout.Enum:
		var constants []string
		for _, constant := range n.Constants {
			constants = append(constants, constantLiteral(n, constant.Value))
		}
		return call("new $.Enum", append([]string{field, array(constants...)}, tags...)...)
	case layout.Int:
		return integerType(n, field)
	default:
		return floatType(n, field)
	}
}

func integerType(n *layout.Node, field string) string {
	spec := withFlag([]string{"size: " + integer(n.TypeBits())}, "signed", n.Signed())
	if n.Bounded {
		bound := func(decimal string) string {
			if fitsNumber(decimal) {
				return decimal
			}
			return decimal + "n"
		}
		lo, hi := n.IntBounds()
		spec = append(spec, "min: "+bound(lo), "max: "+bound(hi))
	}
	class := "new $.Int"
	if isBigInt(n) {
		class = "new $.BigInteger"
	}
	return call(class, field, object(withFlag(spec, "nonzero", n.Nonzero)...))
}

func floatType(n *layout.Node, field string) string {
	class := "new $.Float"
	spec := []string{"size: " + integer(n.TypeBits())}
	if n.Kind != layout.Float || n.Bounded {
		spec = append(spec, "min: "+float(n.Min), "max: "+float(n.Max))
	}
	if n.Kind != layout.Float {
		class = "new $.Grid"
		points := []string{integer(n.Origin + n.Lo), integer(n.Origin + n.Hi())}
		if n.Origin != 0 {
			points = append(points, integer(n.Origin))
		}
		spec = append(spec, "step: "+pair(float(n.StepNum), float(n.StepDen)), "points: "+array(points...))
	}
	return call(class, field, object(withFloatTags(withFlag(spec, "wraps", n.IsAngle()), n)...))
}

func withFloatTags(spec []string, n *layout.Node) []string {
	return withFlag(withFlag(spec, "snap", n.Snap), "nonzero", n.Nonzero)
}

func quatSpec(n *layout.Node) string {
	var axes []byte
	var names []string
	for _, component := range n.Fields {
		axes = append(axes, component.Axis)
		names = append(names, quote(component.Selector))
	}
	spec := []string{
		"size: " + integer(n.TypeBits()),
		"bits: " + integer(n.Bits),
		"axes: " + quote(string(axes)),
		"names: " + array(names...),
	}
	return object(withFloatTags(spec, n)...)
}

// serialQuat returns the object for a quaternion inside a blob, with the functions that take its value apart and put
// it together.
func (m *module) serialQuat(n *layout.Node, field string) string {
	var places []string
	for _, component := range n.Fields {
		places = append(places, "value"+strings.ToLower(component.Selector))
	}
	next := 0
	var build func(shape *layout.Node) string
	build = func(shape *layout.Node) string {
		var parts []string
		switch shape.Kind {
		case layout.Struct:
			for _, f := range shape.Fields {
				parts = append(parts, propertyName(f)+": "+build(f))
			}
			return object(parts...)
		case layout.Array:
			for range shape.Len {
				parts = append(parts, build(shape.Elem))
			}
			return array(parts...)
		default:
			next++
			return "numbers" + array(integer(next-1))
		}
	}
	args := []string{field, quatSpec(n), arrow("value", array(places...)), arrow("numbers", build(clientgen.Shape(n)))}
	return list("new $.SerialQuat<"+m.typeOf(n)+">(", args, ")")
}
