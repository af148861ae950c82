package gen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// fieldAs converts a field to a basic type, unless the field already has that type.
func fieldAs(typ string, n *layout.Node, v operand) *jen.Statement {
	if n.Named || n.Type != typ {
		return convert(typ, v.code())
	}
	return v.code()
}

// floatBitsName returns "Float32" or "Float64", which starts the names of two functions in package math.
func floatBitsName(n *layout.Node) string { return "Float" + strconv.Itoa(n.TypeBits()) }

// perUnit returns one over the step of a float.
func perUnit(n *layout.Node) jen.Code { return float(n.StepDen / n.StepNum) }

// laneOf returns the expression that quantises a field. The expression has some integer type.
func (g *generator) laneOf(n *layout.Node, v operand, path string) *jen.Statement {
	p := jen.Id("p")
	field := jen.Lit(path)
	switch n.Kind {
	case layout.Bool:
		return g.wire("Bit").Call(v.code())
	case layout.Enum:
		return jen.Id(g.enumName(n)+"_lane").Call(p, fieldAs(n.SizedType(), n, v), field)
	case layout.Int:
		if !n.Bounded {
			return v.code()
		}
		lo, hi := n.IntBounds()
		clamped := g.wire("Clamp").Call(p, fieldAs(n.SizedType(), n, v), jen.Id(lo), jen.Id(hi), field)
		if n.Origin == 0 {
			return clamped
		}
		return clamped.Op("-").Id(n.FormatInt(n.Origin))
	case layout.Grid:
		lo, hi := num(n.Origin+n.Lo), num(n.Origin+n.Hi())
		point := call("p", "Grid", fieldAs("float64", n, v), perUnit(n), lo, hi, field)
		return minus(point, decimal(n.Origin))
	case layout.Angle:
		point := call("p", "Angle", fieldAs("float64", n, v), perUnit(n), num(n.Origin+n.Lo), num(n.Span+1), field)
		return minus(point, decimal(n.Origin))
	default:
		value := fieldAs(n.Type, n, v)
		if n.Wraps {
			value = g.wire("WrapFloat").Call(p, value, float(n.Min), float(n.Max), field)
		} else if n.Bounded {
			value = g.wire("Clamp").Call(p, value, float(n.Min), float(n.Max), field)
		}
		return minus(g.math(floatBitsName(n)+"bits").Call(value), fmt.Sprint(uint64(n.Origin)))
	}
}

// valueOf is the inverse of [generator.laneOf]. The expression has the type [layout.Node.SizedType].
func (g *generator) valueOf(n *layout.Node, lane *jen.Statement) *jen.Statement {
	switch n.Kind {
	case layout.Bool:
		return lane.Op("!=").Lit(0)
	case layout.Enum:
		return jen.Id(g.enumName(n) + "_value").Call(convert("int", lane))
	case layout.Int:
		value := convert(n.SizedType(), lane)
		if n.Origin == 0 {
			return value
		}
		return value.Op("+").Id(n.FormatInt(n.Origin))
	case layout.Grid, layout.Angle:
		return g.gridValue(n, lane)
	default:
		bits := convert("uint"+strconv.Itoa(n.TypeBits()), lane)
		return g.math(floatBitsName(n) + "frombits").Call(plus(bits, fmt.Sprint(uint64(n.Origin))))
	}
}

// gridValue returns the expression that converts a whole number of steps back into a float.
func (g *generator) gridValue(n *layout.Node, point *jen.Statement) *jen.Statement {
	if n.Origin != 0 {
		point = plus(convert("int64", point), decimal(n.Origin))
	}
	value := convert("float64", point)
	if n.Type == "float32" {
		return convert("float32", value.Op("*").Add(float(n.Step())))
	}
	// Dividing gives the float64 nearest the decimal: 3/10 is 0.3, and 3*0.1 is not.
	if n.StepNum != 1 {
		value.Op("*").Add(float(n.StepNum))
	}
	return value.Op("/").Add(float(n.StepDen))
}

// assign stores the result of [generator.valueOf], or a string, in a field.
func (g *generator) assign(n *layout.Node, v operand, value jen.Code) *jen.Statement {
	switch {
	case n.Named && n.Type == "bool":
		return g.wire("SetBool").Call(v.addr(), value)
	case n.Named && n.Type == "string":
		return g.wire("SetString").Call(v.addr(), value)
	case n.Named:
		return g.wire("SetNumber").Call(v.addr(), value)
	case n.Type != n.SizedType():
		return v.code().Op("=").Add(convert(n.Type, value))
	default:
		return v.code().Op("=").Add(value)
	}
}

// within wraps a decoded lane in the check of its range.
func (g *generator) within(n *layout.Node, lane jen.Code, path string) *jen.Statement {
	return call("r", "Within", lane, num(n.Lo), num(n.Span), jen.Lit(path), g.rangeError(n))
}

// bounded wraps a decoded float in the check of its range.
func (g *generator) bounded(n *layout.Node, value jen.Code, path string) *jen.Statement {
	return g.wire("Bounded").Call(jen.Id("r"), value, float(n.Min), float(n.Max), jen.Lit(n.Wraps), jen.Lit(path))
}

// rangeError returns the error for a lane that is outside its range.
func (g *generator) rangeError(n *layout.Node) *jen.Statement {
	if n.Kind == layout.Enum {
		return g.wire("ErrEnum")
	}
	return g.wire("ErrRange")
}

// quatParts applies use to the components of a quaternion in the order X, Y, Z, W.
func quatParts(n *layout.Node, v operand, use func(*layout.Node, operand) *jen.Statement) block {
	var parts block
	for _, axis := range []byte("XYZW") {
		field := n.Fields[slices.IndexFunc(n.Fields, func(f *layout.Node) bool { return f.Axis == axis })]
		parts = append(parts, use(field, v.at(field.Selector)))
	}
	return parts
}

func quatValues(n *layout.Node, v operand) block {
	return quatParts(n, v, func(component *layout.Node, v operand) *jen.Statement {
		return fieldAs("float64", component, v)
	})
}

func quatAddresses(n *layout.Node, v operand) block {
	return quatParts(n, v, func(_ *layout.Node, v operand) *jen.Statement { return v.addr() })
}
