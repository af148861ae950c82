package gen

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/schema"
)

// An inline string or slice is handled as a conversion, whose struct and functions this file declares.

// declareInlines declares the struct and the conversion of each inline string and slice.
func (g guardWriter) declareInlines() {
	for _, s := range g.source.Structs {
		for _, inline := range s.Inlines {
			g.declareInline(inline)
		}
	}
}

func (g guardWriter) declareInline(inline schema.Inline) {
	declared := inline.Conversion.Inlined
	items := jen.Id("form.Items[:]")
	elementType := jen.Byte()
	length := convert("uint16", jen.Copy(items, jen.Id("v")))
	rebuild := g.wire("InlineString")
	var padding block
	if slice, isSlice := inline.Type.Underlying().(*types.Slice); isSlice {
		elementType = g.typeCode(slice.Elem())
		length = g.wire("PutInline").Call(items, jen.Id("v"))
		rebuild = g.wire("InlineSlice")
		array := &layout.Node{Kind: layout.Array, Len: declared.Len, Elem: declared.Elem}
		padding = visitFixed(array, place{v: "form.Items"}, g.setToZeroLane)
	}

	// The functions name the value's type through an alias, because their variables could hide the type's own name.
	valueType, form := jen.Id(inline.Name+"_value"), jen.Id("form").Id(inline.Name)
	fields := jen.Struct(jen.Id("Len").Uint16(), jen.Id("Items").Index(num(declared.Len)).Add(elementType))
	g.declare("", jen.Type().Id(inline.Name).Add(fields))
	g.declare("", jen.Type().Add(valueType).Op("=").Add(g.typeCode(inline.Type)))

	store := append(padding, jen.Id("form.Len").Op("=").Add(length), jen.Return(jen.Id("form")))
	g.declare("", jen.Func().Id(inline.Conversion.To).Params(jen.Id("v").Add(valueType)).Params(form).Block(store...))
	load := jen.Return(rebuild.Types(valueType).Call(items, jen.Id("form.Len")))
	g.declare("", jen.Func().Id(inline.Conversion.Back).Params(form).Params(valueType, jen.Error()).Block(load))
}

// setToZeroLane gives an unused element's leaf the value of a zero lane, if that is not the zero value. The leaf then
// costs nothing, and is not reported as out of range.
func (g *generator) setToZeroLane(n *layout.Node, at place) block {
	if n.Conversion != nil || n.Origin == 0 && n.Kind != layout.Enum {
		return nil
	}
	return block{g.assign(n, at.v, g.valueOf(n, g.wire("ZeroLane").Call()))}
}

// shiftInline blends the elements of an inline slice, unless its length is changing.
func (g *generator) shiftInline(declared *layout.Node, at place) block {
	if declared.Kind != layout.Slice {
		return nil
	}
	shiftElement := func(n *layout.Node, at place) block { return visitFixed(n, at, g.shift) }
	loop := at.eachElement(declared, at.v.code(), shiftElement)
	if len(loop) == 0 {
		return nil
	}
	lengthOf := func(variable operand) *jen.Statement { return jen.Len(at.in(variable).code()) }
	sameLength := lengthOf("v").Op("==").Add(lengthOf("a")).Op("&&").Add(lengthOf("a")).Op("==").Add(lengthOf("b"))
	return block{jen.If(sameLength).Block(loop...)}
}

// detach returns the statements that give each inline slice in a value memory of its own.
func (g *generator) detach(n *layout.Node, at place) block {
	declared := n.Inlined()
	switch {
	case declared != nil && declared.Kind == layout.Slice:
		elements := at.eachElement(declared, at.v.code(), g.detach)
		return append(block{g.wire("DetachSlice").Call(at.v.addr())}, elements...)
	case n.Conversion != nil:
		return nil
	case n.Kind == layout.Struct:
		return at.eachField(n, g.detach)
	case n.Kind == layout.Array:
		return at.eachElement(n, num(n.Len), g.detach)
	default:
		return nil
	}
}
