package gen

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file generates the code for a vector whose fields have the tag smooth. It uses the same variables as delta.go.

// changes returns a wire.Triple of each lane's value in the array named a minus its value in the array named b.
func (g *generator) changes(vector []layout.Lane, a, b string) jen.Code {
	var fields block
	for i, lane := range vector {
		change := g.difference(lane, a, b)
		if !lane.Leaf.Wide() {
			change = g.wire("Signed").Call(change)
		}
		fields = append(fields, keyed(tripleField(i), change))
	}
	return g.wire("Triple").Values(fields...)
}

func tripleField(lane int) string { return strings.ToUpper(axes(3)[lane]) }

// forecast returns the statements that declare the variable forecast.
func (g *generator) forecast(vector []layout.Lane) block {
	return block{
		define("near", g.changes(vector, "n", "o")),
		define("far", g.changes(vector, "n", "f")),
		define("forecast", call("base", "Forecast", jen.Id("near"), jen.Id("far"))),
	}
}

func (g *generator) encodeSmooth(vector []layout.Lane) block {
	out := append(g.forecast(vector), define("change", g.changes(vector, "l", "n")))
	if first := vector[0].Leaf; first.Kind == layout.Quat {
		largest := jen.List(word("l", first.Word), word("n", first.Word))
		return append(out, call("w", "PutSmoothQuat", jen.Id("forecast"), jen.Id("change"), largest))
	}
	return append(out, call("w", "PutSmooth", jen.Id("forecast"), num(len(vector)), jen.Id("change")))
}

func (g *generator) decodeSmooth(vector []layout.Lane) block {
	out := g.forecast(vector)
	if first := vector[0].Leaf; first.Kind == layout.Quat {
		out = append(out,
			define("change, largest", call("r", "SmoothQuat", jen.Id("forecast"), word("n", first.Word))),
			word("l", first.Word).Op("=").Id("largest"),
		)
	} else {
		out = append(out, define("change", call("r", "Smooth", jen.Id("forecast"), num(len(vector)))))
	}
	for i, lane := range vector {
		change := jen.Id("change").Dot(tripleField(i))
		if !lane.Leaf.Wide() {
			change = convert("uint32", change)
		}
		out = append(out, g.moveLane(lane, change))
	}
	return append(out, g.checkVector(vector)...)
}
