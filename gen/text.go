package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
)

// declareTextForm declares the functions that write and parse a command's pipe-delimited text.
func (g *generator) declareTextForm(s *model.Struct) {
	v := structParam("v", s)
	appendBody := append(visitScalars(s.Root, wholeValue(), g.appendField), jen.Return(jen.Id("buf")))
	g.declareFunc(s, "_appendText", jen.Id("buf").Index().Byte(), v).Index().Byte().Block(appendBody...)

	parseBody := visitScalars(s.Root, wholeValue(), g.parseField)
	g.declareFunc(s, "_parseText", g.wireParam("p", "Packer"), g.wireParam("t", "TextReader"), v).Block(parseBody...)
}

// textHelper chooses the pair of functions in package wire that write and parse a field. It returns
// their common suffix, such as "Int" for AppendInt and ParseInt, and any extra arguments that they take.
func textHelper(n *layout.Node) (string, block) {
	switch n.Type {
	case "bool":
		return "Bool", nil
	case "string":
		return "Word", nil
	case "float32", "float64":
		return "Float", block{num(n.TypeBits())}
	default:
		return "Int", nil
	}
}

func (g *generator) appendField(n *layout.Node, at place) block {
	if c := n.Conversion; c != nil {
		return g.readingConverted(jen.Nil(), c, at, visitScalars(n.Unconverted(), at.converted(), g.appendField))
	}
	suffix, extra := textHelper(n)
	args := append(block{jen.Id("buf"), at.v.code()}, extra...)
	return block{jen.Id("buf").Op("=").Add(g.wire("Append" + suffix).Call(args...))}
}

func (g *generator) parseField(n *layout.Node, at place) block {
	if c := n.Conversion; c != nil {
		finish := g.wire("ParseConverted").Call(jen.Id("p"), back(c), jen.Lit(at.path))
		return g.writingConverted(c, at, visitScalars(n.Unconverted(), at.converted(), g.parseField), finish)
	}
	suffix, extra := textHelper(n)
	args := append(block{jen.Id("t"), at.v.addr()}, extra...)
	args = append(args, jen.Lit(at.path))
	out := block{g.wire("Parse" + suffix).Call(args...)}
	if n.Kind == layout.Enum {
		// The conversion to a lane is used as a check: it refuses a value that is not a declared constant.
		out = append(out, g.laneOf(n, at.v, at.path))
	}
	return out
}
