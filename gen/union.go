package gen

import (
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/schema"
)

// memberType returns the name by which generated functions refer to a member of a union. Their variables could hide an
// unexported name, so such a member gets an alias.
func (g *generator) memberType(member *layout.Node) *jen.Statement {
	if token.IsExported(member.Name) {
		return jen.Id(member.Name)
	}
	return jen.Id(g.aliasOf(member.Name))
}

// aliasOf returns a name for one of the package's unexported types that no generated variable has.
func (g *generator) aliasOf(name string) string {
	if !slices.Contains(g.aliased, name) {
		g.aliased = append(g.aliased, name)
	}
	return schema.InternalPrefix + name + "_type"
}

// declareAliases declares the aliases that [generator.aliasOf] has given out.
func (g *generator) declareAliases() {
	for _, name := range g.aliased {
		g.declare("", jen.Type().Id(g.aliasOf(name)).Op("=").Id(name))
	}
}

// member returns the place of a union's member, which the expression v holds.
func (at place) member(n *layout.Node, v operand) place {
	return place{v: v, path: layout.MemberPath(at.path, n.Name), depth: at.depth + 1}
}

// memberVisitor returns the statements for one member of a union. The member's number counts from 1. The expression
// isPresent is false if the union holds a nil pointer.
type memberVisitor func(member *layout.Node, number int, at place, isPresent jen.Code) block

// eachMember returns a type switch over a union, which refuses a type that the union does not list.
func (g *generator) eachMember(n *layout.Node, at place, ifNil block, visit memberVisitor) block {
	name := at.loopVariable("member")
	cases := block{jen.Case(jen.Nil()).Block(ifNil...)}
	for i, member := range n.Fields {
		heldType, value, isPresent := g.memberType(member), operand(name), jen.True()
		if member.ByPointer {
			heldType = jen.Op("*").Add(heldType)
			value = "*" + value
			isPresent = jen.Id(name).Op("!=").Nil()
		}
		cases = append(cases, jen.Case(heldType).Block(visit(member, i+1, at.member(member, value), isPresent)...))
	}
	refuse := g.wire("RefuseMember").Call(jen.Id("p"), jen.Id(name), jen.Lit(at.path))
	cases = append(cases, jen.Default().Block(refuse))
	return block{jen.Switch(define(name, at.v.at(".(type)").code())).Block(cases...)}
}

func (g *generator) writeUnion(n *layout.Node, union place) block {
	ifNil := block{call("w", "Count", num(0))}
	return g.eachMember(n, union, ifNil, func(member *layout.Node, number int, at place, isPresent jen.Code) block {
		begin := g.wire("WriteMember").Call(jen.Id("p"), jen.Id("w"), num(number), isPresent, jen.Lit(union.path))
		return guarded(begin, g.write(member, at))
	})
}

func (g *generator) checkUnion(n *layout.Node, union place) block {
	return g.eachMember(n, union, nil, func(member *layout.Node, _ int, at place, isPresent jen.Code) block {
		if !member.ByPointer {
			return g.check(member, at)
		}
		return guarded(g.wire("CheckMember").Call(jen.Id("p"), isPresent, jen.Lit(union.path)), g.check(member, at))
	})
}

// guarded returns the code that makes a call, and then runs body if the call has returned true.
func guarded(call jen.Code, body block) block {
	if len(body) == 0 {
		return block{call}
	}
	return block{jen.If(call).Block(body...)}
}

func (g *generator) readUnion(n *layout.Node, at place) block {
	name := operand(at.loopVariable("member"))
	cases := block{jen.Case(num(0)).Block(at.v.code().Op("=").Nil())}
	for i, member := range n.Fields {
		held := name.code()
		if member.ByPointer {
			held = name.addr()
		}
		body := block{jen.Var().Add(name.code(), g.memberType(member))}
		body = append(body, g.read(member, at.member(member, name))...)
		body = append(body, at.v.code().Op("=").Add(held))
		cases = append(cases, jen.Case(num(i+1)).Block(body...))
	}
	number := g.wire("ReadMember").Call(jen.Id("r"), num(len(n.Fields)), jen.Lit(at.path))
	return block{jen.Switch(number).Block(cases...)}
}
