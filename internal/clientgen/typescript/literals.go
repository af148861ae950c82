package typescript

import (
	"math"
	"slices"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// zeroKind says which of three empty values a literal stands for.
type zeroKind int

const (
	// goZero is Go's zero value.
	goZero zeroKind = iota
	// sendableZero is goZero, except that each enum has its first constant. An enum need not declare zero.
	sendableZero
	// laneZero is the value whose lanes are all zero, which the unused elements of an inline slice have.
	laneZero
)

// literal returns an expression that makes a new empty value.
func (m *module) literal(n *layout.Node, kind zeroKind) string {
	shape := clientgen.Shape(n)
	switch shape.Kind {
	case layout.Struct:
		var properties []string
		for _, field := range shape.Fields {
			properties = append(properties, propertyName(field)+": "+m.literal(field, kind))
		}
		return object(properties...)
	case layout.Array:
		element := m.literal(shape.Elem, kind)
		if shape.Len <= maxTuple {
			return array(slices.Repeat([]string{element}, shape.Len)...)
		}
		if element == "0" && m.typeOf(shape.Elem) == "number" {
			return call("$.zeros", integer(shape.Len))
		}
		return call("$.arrayOf<"+m.typeOf(shape.Elem)+">", integer(shape.Len), thunk(element))
	case layout.Bool:
		return "false"
	case layout.String:
		return `""`
	case layout.Custom:
		if shape.Source.TypePackage == "time" {
			return "$.dateToTime()"
		}
		return "new " + m.global("Uint8Array") + "(0)"
	case layout.Enum:
		return m.enumLiteral(shape, kind)
	case layout.Int:
		if kind == laneZero {
			return constantLiteral(shape, shape.FormatInt(shape.Origin))
		}
		return constantLiteral(shape, "0")
	case layout.Float, layout.Grid, layout.Angle:
		if kind == laneZero {
			return float(floatOrigin(shape))
		}
		return "0"
	default:
		return "null"
	}
}

func (m *module) enumLiteral(n *layout.Node, kind zeroKind) string {
	zero := "0"
	if n.Type == "string" {
		zero = `""`
	}
	if first := n.Constants[0].Value; kind != goZero || first == zero {
		return constantLiteral(n, first)
	}
	return constantLiteral(n, zero) + " as " + m.typeOf(n)
}

// floatOrigin returns the value of a float whose lane is zero.
func floatOrigin(n *layout.Node) float64 {
	switch {
	case n.Kind == layout.Float && n.Type == "float32":
		return float64(math.Float32frombits(uint32(n.Origin)))
	case n.Kind == layout.Float:
		return math.Float64frombits(uint64(n.Origin))
	case n.Type == "float32":
		return float64(float32(float64(n.Origin) * n.Step()))
	default:
		return float64(n.Origin) * n.StepNum / n.StepDen
	}
}
