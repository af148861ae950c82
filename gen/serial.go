package gen

import (
	"math"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file generates the serial form, in which the parts of a value follow one another with no
// baseline. A blob holds the serial form. The exact form is the serial form without quantising.

// write returns the statements that write a value in the serial form.
func (g *generator) write(n *layout.Node, at place) block {
	p := jen.Id("p")
	if n.Conversion != nil {
		return g.readingConverted(p, n.Conversion, at, g.write(n.Unconverted(), at.converted()))
	}
	w := jen.Id("w")
	limit := num(n.Len)
	field := jen.Lit(at.path)
	switch n.Kind {
	case layout.Struct:
		return at.eachField(n, g.write)
	case layout.Array:
		return at.eachElement(n, limit, g.write)
	case layout.Slice:
		count := g.wire("WriteSlice").Call(p, w, at.v.code(), limit, field)
		return at.eachElement(n, count, padEmptyElement(g.write, call("w", "Bool", jen.False())))
	case layout.Map:
		return g.writeMap(n, at)
	case layout.Pointer:
		present := at.v.code().Op("!=").Nil()
		return block{jen.If(call("w", "Bool", present), present).Block(g.write(n.Elem, at.pointee())...)}
	case layout.Union:
		return g.writeUnion(n, at)
	case layout.String:
		return block{call("p", "Text", w, fieldAs("string", n, at.v), limit, field)}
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

// eachEntry returns a loop over a map. Its body is the key and value statements from [place.visitEntry],
// followed by the statements in then.
func (g *generator) eachEntry(at place, entries jen.Code, key, value block, then ...jen.Code) jen.Code {
	var head *jen.Statement
	switch {
	case len(key) > 0 && len(value) > 0:
		head = jen.Id(at.loopVariable("key") + ", " + at.loopVariable("value")).Op(":=")
	case len(key) > 0:
		head = jen.Id(at.loopVariable("key")).Op(":=")
	case len(value) > 0:
		head = jen.Id("_, " + at.loopVariable("value")).Op(":=")
	default:
		head = jen.Null()
	}
	return jen.For(head.Range().Add(g.wire("Entries").Call(entries))).Block(slices.Concat(key, value, then)...)
}

func (g *generator) writeMap(n *layout.Node, at place) block {
	key, value := at.visitEntry(n, g.write)
	begin := g.wire("WriteMap").Call(jen.Id("p"), jen.Id("w"), at.v.code(), num(n.Len), jen.Lit(at.path))
	return block{jen.Block(
		define("entries, mark", begin),
		g.eachEntry(at, jen.Id("entries"), key, value, call("p", "EndEntry", jen.Id("w"))),
		call("p", "SortEntries", jen.Id("w"), jen.Id("mark")),
	)}
}

// padEmptyElement wraps visit so that an element which takes no bits is followed by one bit of padding. The
// parameter bit is the statement that writes or reads the padding. Every element then takes at least one bit, so
// a hostile count cannot claim more elements than the input has bits.
func padEmptyElement(visit visitor, bit jen.Code) visitor {
	return func(n *layout.Node, at place) block {
		if n.MinBits() == 0 {
			return append(visit(n, at), bit)
		}
		return visit(n, at)
	}
}

// read returns the statements that read a value in the serial form.
func (g *generator) read(n *layout.Node, at place) block {
	if n.Conversion != nil {
		return g.readConverted(n.Conversion, at, g.read(n.Unconverted(), at.converted()))
	}
	r := jen.Id("r")
	limit := num(n.Len)
	field := jen.Lit(at.path)
	switch n.Kind {
	case layout.Struct:
		return at.eachField(n, g.read)
	case layout.Array:
		return at.eachElement(n, limit, g.read)
	case layout.Slice:
		count := g.wire("ReadSlice").Call(r, at.v.addr(), limit, num(max(n.Elem.MinBits(), 1)), field)
		return at.eachElement(n, count, padEmptyElement(g.read, call("r", "Bool")))
	case layout.Map:
		return g.readMap(n, at)
	case layout.Pointer:
		return block{jen.If(g.wire("ReadPointer").Call(r, at.v.addr())).Block(g.read(n.Elem, at.pointee())...)}
	case layout.Union:
		return g.readUnion(n, at)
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
		return g.within(n, call("r", "Int"), path)
	case n.Lo == 0 && fillsItsBits(n):
		return call("r", "Bits", num(n.LaneBits()))
	default:
		return call("r", "Ranged", num(n.Lo), num(n.Span), num(n.LaneBits()), jen.Lit(path), g.rangeError(n))
	}
}

// fillsItsBits reports whether every pattern of a lane's bits is valid.
func fillsItsBits(n *layout.Node) bool { return n.Span&(n.Span+1) == 0 }

func (g *generator) readMap(n *layout.Node, at place) block {
	key := at.loopVariable("key")
	value := at.loopVariable("value")
	body := block{define(key+", "+value, g.wire("NewEntry").Call(at.v.code()))}
	body = append(body, g.read(n.Key, at.inLoop(operand(key), "[key]"))...)
	body = append(body, g.read(n.Elem, at.inLoop(operand(value), "[]"))...)
	body = append(body, g.wire("AddEntry").Call(jen.Id("r"), at.v.code(), jen.Id(key), operand(value).addr()))
	limit := n.Len
	if n.Key.MinBits() == 0 {
		// A key that takes no bits has only one possible value, so the map can have only one entry.
		limit = 1
	}
	entryBits := n.Key.MinBits() + n.Elem.MinBits()
	count := g.wire("ReadMap").Call(jen.Id("r"), at.v.addr(), num(limit), num(entryBits), jen.Lit(at.path))
	return block{jen.For(jen.Range().Add(count)).Block(body...)}
}
