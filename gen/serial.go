package gen

import (
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/runtime/protocol/layout"
)

// The serial form is a value's parts one after another, with no baseline. It is
// used inside blobs and, without quantising, as the exact form.

// place is a part of a value, for the serial form.
type place struct {
	v     operand
	path  string
	depth int // of enclosing loops, which numbers their variables
}

func (at place) field(n *layout.Node) place {
	return place{at.v.at(n.Selector), layout.Child(at.path, n.Name), at.depth}
}

func (at place) variable(name string) string { return name + strconv.Itoa(at.depth) }

func (at place) inside(v operand, suffix string) place {
	return place{v, at.path + suffix, at.depth + 1}
}

// eachElement visits count elements of an array or slice.
func (at place) eachElement(n *layout.Node, count *jen.Statement, visit func(*layout.Node, place) block) block {
	i := at.variable("i")
	element := at.v.index(i)
	if n.Kind == layout.Array {
		element = at.v.at("[" + i + "]")
	}
	if body := visit(n.Elem, at.inside(element, "[]")); len(body) > 0 {
		return block{jen.For(jen.Id(i).Op(":=").Range().Add(count)).Block(body...)}
	}
	if n.Kind == layout.Array {
		return nil
	}
	return block{count}
}

func (at place) eachField(n *layout.Node, visit func(*layout.Node, place) block) block {
	var out block
	for _, field := range n.Fields {
		out = append(out, visit(field, at.field(field))...)
	}
	return out
}

func (at place) target() place { return place{"*" + at.v, at.path, at.depth} }

func (g *generator) write(n *layout.Node, at place) block {
	p, w, limit, field := jen.Id("p"), jen.Id("w"), num(n.Len), jen.Lit(at.path)
	switch n.Kind {
	case layout.Struct:
		return at.eachField(n, g.write)
	case layout.Array:
		return at.eachElement(n, limit, g.write)
	case layout.Slice:
		return at.eachElement(n, g.wire("WriteSlice").Call(p, w, at.v.code(), limit, field), g.write)
	case layout.Map:
		return g.writeMap(n, at)
	case layout.Pointer:
		present := at.v.code().Op("!=").Nil()
		return block{jen.If(call("w", "Bool", present), present).Block(g.write(n.Elem, at.target())...)}
	case layout.String:
		return block{call("p", "Text", w, as("string", n, at.v), limit, field)}
	case layout.Bytes:
		return block{call("p", "Bytes", w, at.v.code(), limit, field)}
	case layout.Custom:
		return block{call("p", "Custom", w, at.v.addr(), limit, field)}
	case layout.Quat:
		return block{call("p", "WriteQuat", w, jen.List(quatValues(n, at.v)...), num(n.Bits), field)}
	}
	lane := g.laneOf(n, at.v, at.path)
	switch {
	case n.PackedAsCount():
		return block{call("w", "Int", convert("int64", lane))}
	case n.Lo == 0:
		return block{call("w", "Bits", convert("uint64", lane), num(n.LaneBits()))}
	default:
		return block{call("w", "Ranged", convert("int64", lane), num(n.Lo), num(n.LaneBits()))}
	}
}

func (g *generator) writeMap(n *layout.Node, at place) block {
	key, value := at.variable("key"), at.variable("value")
	writeKey := g.write(n.Key, at.inside(operand(key), "[key]"))
	writeValue := g.write(n.Elem, at.inside(operand(value), "[]"))
	var head *jen.Statement
	switch {
	case len(writeKey) > 0 && len(writeValue) > 0:
		head = jen.List(jen.Id(key), jen.Id(value)).Op(":=")
	case len(writeKey) > 0:
		head = jen.Id(key).Op(":=")
	case len(writeValue) > 0:
		head = jen.List(jen.Id("_"), jen.Id(value)).Op(":=")
	default:
		head = jen.Null()
	}
	return block{jen.Block(
		define("entries, mark", g.wire("WriteMap").Call(jen.Id("p"), jen.Id("w"), at.v.code(), num(n.Len), jen.Lit(at.path))),
		jen.For(head.Range().Id("entries")).Block(append(append(writeKey, writeValue...), call("p", "EndEntry", jen.Id("w")))...),
		call("p", "SortEntries", jen.Id("w"), jen.Id("mark")),
	)}
}

func (g *generator) read(n *layout.Node, at place) block {
	r, limit, field := jen.Id("r"), num(n.Len), jen.Lit(at.path)
	switch n.Kind {
	case layout.Struct:
		return at.eachField(n, g.read)
	case layout.Array:
		return at.eachElement(n, limit, g.read)
	case layout.Slice:
		return at.eachElement(n, g.wire("ReadSlice").Call(r, at.v.addr(), limit, num(n.Elem.MinBits()), field), g.read)
	case layout.Map:
		return g.readMap(n, at)
	case layout.Pointer:
		return block{jen.If(g.wire("ReadPointer").Call(r, at.v.addr())).Block(g.read(n.Elem, at.target())...)}
	case layout.String:
		return block{g.assign(n, at.v, call("r", "Text", limit, field))}
	case layout.Bytes:
		return block{at.v.code().Op("=").Add(call("r", "Bytes", limit, field))}
	case layout.Custom:
		return block{g.wire("ReadCustom").Call(r, at.v.addr(), limit, field)}
	case layout.Quat:
		return block{g.wire("ReadQuat").Call(r, jen.List(quatAddresses(n, at.v)...), num(n.Bits), field)}
	}
	value := g.valueOf(n, g.readLane(n, at.path))
	if n.Kind == layout.Float && n.Bounded {
		value = g.bounded(n, value, at.path)
	}
	return block{g.assign(n, at.v, value)}
}

func (g *generator) readLane(n *layout.Node, path string) *jen.Statement {
	switch {
	case n.PackedAsCount() && n.Span == math.MaxUint64:
		return call("r", "Int")
	case n.PackedAsCount():
		return call("r", "Within", call("r", "Int"), num(n.Lo), num(n.Span), jen.Lit(path), g.cause(n))
	case n.Lo == 0 && fillsItsBits(n):
		return call("r", "Bits", num(n.LaneBits()))
	default:
		return call("r", "Ranged", num(n.Lo), num(n.Span), num(n.LaneBits()), jen.Lit(path), g.cause(n))
	}
}

// fillsItsBits reports whether every pattern of a lane's bits is valid.
func fillsItsBits(n *layout.Node) bool { return n.Span&(n.Span+1) == 0 }

func (g *generator) readMap(n *layout.Node, at place) block {
	key, value := at.variable("key"), at.variable("value")
	body := block{define(key+", "+value, g.wire("NewEntry").Call(at.v.code()))}
	body = append(body, g.read(n.Key, at.inside(operand(key), "[key]"))...)
	body = append(body, g.read(n.Elem, at.inside(operand(value), "[]"))...)
	body = append(body, g.wire("AddEntry").Call(jen.Id("r"), at.v.code(), jen.Id(key), operand(value).addr()))
	count := g.wire("ReadMap").Call(jen.Id("r"), at.v.addr(), num(n.Len), num(n.Key.MinBits()+n.Elem.MinBits()), jen.Lit(at.path))
	return block{jen.For(jen.Range().Add(count)).Block(body...)}
}
