package csharp

import (
	"fmt"
	"strconv"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file writes the objects of the runtime that each know how to send one field.

// fieldTypes returns the objects for a value: one for each field of a struct, and otherwise one. path names the value
// in errors.
func (p *goPackage) fieldTypes(n *layout.Node, path string) (fields []string) {
	switch n.Kind {
	case layout.Struct:
		for _, field := range n.Fields {
			fields = append(fields, p.fieldTypes(field, layout.Child(path, field.Name))...)
		}
		return fields
	case layout.Array:
		args := append([]string{integer(n.Len)}, p.fieldTypes(n.Elem, path+"[]")...)
		return []string{call("new Wire::ArrayField", args...)}
	case layout.Bool:
		return []string{newField("BoolField", n, quote(path))}
	case layout.Enum:
		return []string{enumField(n, path)}
	case layout.Int:
		return []string{integerField(n, path)}
	case layout.Float, layout.Grid, layout.Angle:
		return []string{floatField(n, path)}
	case layout.Quat:
		return []string{quatField(n, path)}
	default:
		return []string{p.blobField(n, path)}
	}
}

// newField returns a call of a constructor, with the tags that apply to several kinds of field.
func newField(class string, n *layout.Node, args ...string) string {
	return call("new Wire::"+class, withFlag(args, "nonzero", n.Nonzero)...)
}

func (p *goPackage) blobField(n *layout.Node, path string) string {
	name := quote(path)
	limit := integer(n.Len)
	switch n.Kind {
	case layout.String:
		return newField("TextField", n, name, limit)
	case layout.Bytes:
		return newField("BytesField", n, name, limit)
	case layout.Custom:
		return newField("CustomField", n, withFlag([]string{name, limit}, "isTime", isTime(n))...)
	case layout.Slice:
		return newField("SliceField<"+p.typeOf(n.Elem)+">", n, name, limit, "minBits: "+integer(n.Elem.MinBits()),
			p.element(n.Elem, path+"[]"))
	case layout.Map:
		return newField("MapField<"+p.typeOf(n.Key)+", "+p.typeOf(n.Elem)+">", n, name, limit,
			p.element(n.Key, path+"[key]"), p.element(n.Elem, path+"[]"))
	case layout.Pointer:
		if isBoxed(n) {
			return newField("PointerField", n, name, p.elementIn(n.Elem, p.targetType(n), "v.Value", path))
		}
		return newField("PointerField", n, name, p.element(n.Elem, path))
	default:
		var members []string
		for _, member := range n.Fields {
			members = append(members, p.element(member, layout.MemberPath(path, member.Name)))
		}
		return newField("UnionField", n, name, newArray("Wire::Element", members...))
	}
}

// element returns the object for a value inside a blob.
func (p *goPackage) element(n *layout.Node, path string) string {
	return p.elementIn(n, p.typeOf(n), "v", path)
}

// elementIn is [goPackage.element] for a value that is at a place in a variable of another type.
func (p *goPackage) elementIn(n *layout.Node, variableType, place, path string) string {
	args := append([]string{p.transfer(n, variableType, place, path)}, p.fieldTypes(n, path)...)
	return call("new Wire::Element<"+variableType+">", args...)
}

func enumField(n *layout.Node, path string) string {
	var numbers, words []string
	for i, value := range constantValues(n) {
		if unsigned, err := strconv.ParseUint(value, 10, 64); err == nil {
			// A slot holds the bits of a ulong in a long.
			value = integer(int64(unsigned))
		}
		numbers = append(numbers, value)
		if word, err := strconv.Unquote(n.Constants[i].Value); err == nil {
			words = append(words, quote(word))
		}
	}
	args := withFlag([]string{quote(path), newArray("long", numbers...)}, "signed", n.Signed())
	if len(words) > 0 {
		args = append(args, "words: "+newArray("string", words...))
	}
	return newField("EnumField", n, args...)
}

func integerField(n *layout.Node, path string) string {
	method := "Wire::IntegerField.Unsigned"
	if n.Signed() {
		method = "Wire::IntegerField.Signed"
	}
	lo, hi := n.IntBounds()
	return call(method, withFlag([]string{quote(path), integer(n.TypeBits()), lo, hi}, "nonzero", n.Nonzero)...)
}

func floatField(n *layout.Node, path string) string {
	class := "FloatField"
	args := []string{quote(path), integer(n.TypeBits())}
	if n.Kind != layout.Float || n.Bounded {
		args = append(args, float(n.Min), float(n.Max))
	}
	if n.Kind != layout.Float {
		class = "GridField"
		args = append(args,
			"step: ("+float(n.StepNum)+", "+float(n.StepDen)+")",
			fmt.Sprintf("points: (%d, %d, %d)", n.Origin+n.Lo, n.Origin+n.Hi(), n.Origin))
	}
	return newField(class, n, withFlag(withFlag(args, "wraps", n.IsAngle()), "snap", n.Snap)...)
}

func quatField(n *layout.Node, path string) string {
	var axes []byte
	var names []string
	for _, component := range n.Fields {
		axes = append(axes, component.Axis)
		names = append(names, quote(component.Selector))
	}
	args := []string{
		quote(path), integer(n.TypeBits()), integer(n.Bits), quote(string(axes)), newArray("string", names...),
	}
	return newField("QuatField", n, withFlag(args, "snap", n.Snap)...)
}
