package gen

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/schema"
)

// enumName returns the prefix of the two functions that convert an enum to and from its lane. Enums
// that have the same constants share their functions.
func (g *generator) enumName(n *layout.Node) string {
	index := slices.IndexFunc(g.enums, func(known *layout.Node) bool {
		return known.Type == n.Type && slices.Equal(known.Constants, n.Constants)
	})
	if index < 0 {
		index = len(g.enums)
		g.enums = append(g.enums, n)
	}
	return schema.InternalPrefix + "_enum" + strconv.Itoa(index+1)
}

// declareEnumFunctions declares the functions for every name that [generator.enumName] has returned.
func (g *generator) declareEnumFunctions() {
	for _, n := range g.enums {
		name := g.enumName(n)
		typ := jen.Id(n.SizedType())
		var cases, values block
		for lane, constant := range n.Constants {
			cases = append(cases, jen.Case(jen.Id(constant.Value)).Block(jen.Return(num(lane)).Comment(constant.Name)))
			values = append(values, jen.Id(constant.Value))
		}

		params := block{g.wireParam("p", "Packer"), jen.Id("v").Add(typ), jen.Id("field").String()}
		g.declare("", jen.Func().Id(name+"_lane").Params(params...).Uint32().Block(
			jen.Switch(jen.Id("v")).Block(cases...),
			call("p", "Refuse", jen.Id("field"), g.wire("ErrEnum")),
			jen.Return(jen.Lit(0)),
		))
		g.declare("", jen.Func().Id(name+"_value").Params(jen.Id("lane").Int()).Add(typ).Block(
			jen.Return(jen.Index(jen.Op("...")).Add(typ).Values(values...).Index(jen.Id("lane"))),
		))
	}
}
