package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
)

// declareShiftAndApart declares the function that interpolates a channel, and the function that
// compares a prediction with the server's value.
func (g *generator) declareShiftAndApart(s *model.Struct) {
	shift := visitFixed(s.Root, wholeValue(), g.shift)
	g.declareFunc(s, "_shift", structParam("v, a, b", s), jen.Id("t").Float64()).Block(shift...)

	apart := append(visitFixed(s.Root, wholeValue(), g.apart), jen.Return(jen.False()))
	g.declareFunc(s, "_apart", structParam("a, b", s)).Bool().Block(apart...)
}

// rotation returns a quaternion as a wire.Rotation.
func (g *generator) rotation(n *layout.Node, v operand) jen.Code {
	return g.wire("Rotation").Values(quatValues(n, v)...)
}

// shift returns the statement that adds t times the difference b-a to a leaf, if the leaf can be blended.
func (g *generator) shift(n *layout.Node, at place) block {
	a := at.in("a")
	b := at.in("b")
	t := jen.Id("t")
	switch {
	case n.Inlined() != nil:
		return g.shiftInline(n.Inlined(), at)
	case n.Conversion != nil:
		return g.shiftConverted(n, at)
	case n.Snap:
		return nil
	case n.Kind == layout.Quat:
		components := jen.List(quatAddresses(n, at.v)...)
		return block{g.wire("ShiftQuat").Call(components, g.rotation(n, a), g.rotation(n, b), t)}
	case n.IsAngle():
		return block{g.wire("ShiftAngle").Call(at.v.addr(), a.code(), b.code(), t, float(n.Min), float(n.Max))}
	case n.Kind == layout.Grid || n.Kind == layout.Float:
		return block{g.wire("Shift").Call(at.v.addr(), a.code(), b.code(), t)}
	default:
		return nil
	}
}

// apart returns the statement that returns true if a leaf differs too much between a and b.
func (g *generator) apart(n *layout.Node, at place) block {
	if n.Conversion != nil {
		return g.apartConverted(n, at)
	}
	a := at.in("a")
	b := at.in("b")
	differ := a.code().Op("!=").Add(b.code())
	switch n.Kind {
	case layout.Quat:
		differ = g.wire("QuatsApart").Call(g.rotation(n, a), g.rotation(n, b), num(n.Bits))
	case layout.Grid, layout.Angle, layout.Float:
		var step, period float64
		if n.Kind != layout.Float {
			step = n.Step()
		}
		if n.IsAngle() {
			period = n.Max - n.Min
		}
		differ = g.wire("Apart").Call(fieldAs("float64", n, a), fieldAs("float64", n, b), float(step), float(period))
	}
	return block{jen.If(differ).Block(jen.Return(jen.True()))}
}

// declareSame declares the function that compares two values, which lets the server skip a value that has not changed.
func (g *generator) declareSame(s *model.Struct) {
	body := visitScalars(s.Root, wholeValue(), func(n *layout.Node, at place) block {
		a := at.in("a").code()
		b := at.in("b").code()
		differ := jen.Add(a).Op("!=").Add(b)
		if n.Kind == layout.Float {
			differ = jen.Op("!").Add(g.wire("SameFloat")).Call(a, b)
		}
		return block{jen.If(differ).Block(jen.Return(jen.False()))}
	})
	body = append(body, jen.Return(jen.True()))
	g.declareFunc(s, "_same", structParam("a, b", s)).Bool().Block(body...)
}
