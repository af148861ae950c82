package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// check returns the statements that refuse a value which breaks its tags.
func (g *generator) check(n *layout.Node, at place) block {
	p := jen.Id("p")
	if declared := n.Inlined(); declared != nil {
		return g.check(declared, at)
	}
	if n.Conversion != nil {
		return g.readingConverted(p, n.Conversion, at, g.check(n.Unconverted(), at.converted()))
	}
	field := jen.Lit(at.path)
	var out block
	if zero := isZero(n, at.v); n.Nonzero && zero != nil {
		out = append(out, g.wire("CheckNonzero").Call(p, zero, field))
	}
	switch n.Kind {
	case layout.Struct, layout.Quat:
		return append(out, at.eachField(n, g.check)...)
	case layout.Array:
		return at.eachElement(n, num(n.Len), g.check)
	case layout.Pointer:
		if inner := g.check(n.Elem, at.pointee()); len(inner) > 0 {
			out = append(out, jen.If(at.v.code().Op("!=").Nil()).Block(inner...))
		}
	case layout.Union:
		out = append(out, g.checkUnion(n, at)...)
	case layout.Custom:
		out = append(out, g.wire("CheckCustom").Call(p, at.v.addr(), num(n.Len), jen.Lit(n.Nonzero), field))
	case layout.String, layout.Bytes, layout.Slice, layout.Map:
		out = append(out, g.wire("CheckLen").Call(p, jen.Len(at.v.code()), num(n.Len), field))
		out = append(out, g.checkElements(n, at)...)
	case layout.Enum:
		out = append(out, g.laneOf(n, at.v, at.path))
	case layout.Int:
		if n.Bounded {
			lo, hi := n.IntBounds()
			value := fieldAs(n.SizedType(), n, at.v)
			out = append(out, g.wire("CheckRange").Call(p, value, jen.Id(lo), jen.Id(hi), field))
		}
	case layout.Grid, layout.Float, layout.Angle:
		// An angle outside its range wraps to a valid angle, so an angle need only be finite.
		if n.Kind == layout.Grid || n.Bounded && !n.Wraps {
			return append(out,
				g.wire("CheckRange").Call(p, fieldAs(n.Type, n, at.v), float(n.Min), float(n.Max), field))
		}
		out = append(out, g.wire("CheckFinite").Call(p, fieldAs("float64", n, at.v), field))
	}
	return out
}

// checkElements returns a loop that checks the contents of a map or a slice, if they need checking.
func (g *generator) checkElements(n *layout.Node, at place) block {
	switch {
	case n.Kind == layout.Map:
		if keys, values := at.visitEntry(n, g.check); len(keys)+len(values) > 0 {
			return block{g.eachEntry(at, at.v.code(), keys, values)}
		}
	case n.Kind == layout.Slice && len(g.check(n.Elem, at)) > 0:
		return at.eachElement(n, at.v.code(), g.check)
	}
	return nil
}

// isZero returns the test for whether a leaf is zero or empty. It returns nil for a custom value.
func isZero(n *layout.Node, v operand) *jen.Statement {
	switch {
	case n.Kind == layout.Custom:
		return nil
	case n.Kind == layout.Pointer || n.Kind == layout.Union:
		return v.code().Op("==").Nil()
	case n.IsBlob() || n.Type == "string":
		return jen.Len(v.code()).Op("==").Lit(0)
	case n.Kind == layout.Bool:
		return jen.Op("!").Add(fieldAs("bool", n, v))
	case n.Kind == layout.Quat:
		return jen.Custom(jen.Options{Separator: "&&"}, quatParts(n, v, isZero)...)
	default:
		return v.code().Op("==").Lit(0)
	}
}
