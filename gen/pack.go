package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
)

// leafVisitor returns the statements for one leaf. For a long array it is called with the leaves of an element,
// and never with the array itself.
type leafVisitor func(leaf *layout.Leaf, at place) block

// leafWalk is one pass over the leaves of a struct.
type leafWalk struct {
	// usesState is true if the code refers to the variables l and blobs.
	usesState bool
	visit     leafVisitor
	convert   converter
}

// over visits the leaves of a body in declaration order.
func (w leafWalk) over(body *layout.Body) block { return w.overLeaves(body.Leaves, 0) }

// overLeaves visits some leaves, and wraps the leaves of each converted value in that value's block. The caller has
// already opened the blocks for the first depth elements of each leaf's Within.
func (w leafWalk) overLeaves(leaves []*layout.Leaf, depth int) (out block) {
	for len(leaves) > 0 {
		if len(leaves[0].Within) == depth {
			out = append(out, w.overLeaf(leaves[0])...)
			leaves = leaves[1:]
			continue
		}
		converted := leaves[0].Within[depth]
		count := 1
		for count < len(leaves) && slices.Contains(leaves[count].Within, converted) {
			count++
		}
		at := place{v: operand("*v").at(converted.Access), path: converted.Path}
		out = append(out, w.convert(converted, at, w.overLeaves(leaves[:count], depth+1))...)
		leaves = leaves[count:]
	}
	return out
}

// overLeaf visits one leaf. For a long array it writes a loop in which the generated variable v points at the current
// element, so that a leaf's code is the same inside and outside a loop. The loop also points the variables l and blobs
// at the element's lanes and blobs, if the code uses them.
func (w leafWalk) overLeaf(leaf *layout.Leaf) block {
	at := place{v: operand("*v").at(leaf.Access), path: leaf.Path}
	if leaf.Element == nil {
		return w.visit(leaf, at)
	}
	loop := block{define("v", at.v.at("[i]").addr())}
	if w.usesState && leaf.ElementWords > 0 {
		loop = append(loop, define("l", lanesOf(elementOf("l", leaf.Word, leaf.ElementWords), leaf.ElementWords)))
	}
	if w.usesState && leaf.ElementBlobs > 0 {
		loop = append(loop, define("blobs", elementOf("blobs", leaf.Blob, leaf.ElementBlobs)))
	}
	loop = append(loop, w.over(leaf.Element)...)
	return block{jen.For(jen.Id("i").Op(":=").Range().Add(num(leaf.Len))).Block(loop...)}
}

// inView wraps code in a test, so that it runs only for a receiver that sees the section.
func inView(section *layout.Section, code block) block {
	var condition *jen.Statement
	knows := call("view", "Knows", num(section.Minor))
	switch {
	case len(code) == 0 || !section.Owner && section.Minor == 0:
		return code
	case section.Minor == 0:
		condition = call("view", "Owner")
	case section.Owner:
		condition = call("view", "Owner").Op("&&").Add(knows)
	default:
		condition = knows
	}
	return block{jen.If(condition).Block(code...)}
}

// exactBody returns the body of the WriteExact or the ReadExact function, which handle the fields that a receiver
// sees without quantising them.
func exactBody(plan *layout.Plan, visit visitor, convert converter) block {
	visitExact := func(leaf *layout.Leaf, at place) block { return visit(leaf.Exact(), at) }
	var out block
	for _, section := range plan.Sections {
		out = append(out, inView(section, leafWalk{visit: visitExact, convert: convert}.over(&section.Body))...)
	}
	return out
}

// bindState returns the statements that declare the variables l and blobs, as short names for s.Lanes and s.Blobs.
func bindState(plan *layout.Plan) block {
	var out block
	if plan.Words > 0 {
		out = append(out, define("l", lanesOf(jen.Id("s.Lanes"), plan.Words)))
	}
	if plan.Blobs > 0 {
		out = append(out, define("blobs", jen.Id("s.Blobs")))
	}
	return out
}

// packBody returns the body of the function that quantises a value into a state.
func (g *generator) packBody(plan *layout.Plan) block {
	out := bindState(plan)
	pack := leafWalk{usesState: true, visit: g.packLeaf, convert: g.packConverted}
	for _, section := range plan.Sections {
		out = append(out, pack.over(&section.Body)...)
	}
	return out
}

func (g *generator) packLeaf(leaf *layout.Leaf, at place) block {
	switch {
	case leaf.IsBlob():
		out := append(block{define("w", call("p", "Begin"))}, g.write(leaf.Node, at)...)
		out = append(out, call("p", "End", jen.Op("&").Add(word("blobs", leaf.Blob))))
		return block{jen.If(call("p", "NextBlob")).Block(out...)}
	case leaf.Kind == layout.Quat:
		lanes := call("p", "Quat", jen.List(quatValues(leaf.Node, at.v)...), num(leaf.Bits), jen.Lit(at.path))
		return block{words("l", leaf.Word, 4).Op("=").Add(lanes)}
	case leaf.Wide():
		return block{g.storeWide(leaf.Word, convert("int64", g.laneOf(leaf.Node, at.v, at.path)))}
	default:
		return block{g.packNarrow(leaf, at)}
	}
}

// packNarrow quantises a field into a lane of 32 bits. A float with a step tries the fast path first. The choice is
// made in the generated code, because an inlined function cannot both hold the fast path and call the general one.
func (g *generator) packNarrow(leaf *layout.Leaf, at place) jen.Code {
	general := word("l", leaf.Word).Op("=").Add(convert("uint32", g.laneOf(leaf.Node, at.v, at.path)))
	hasStep := leaf.Kind == layout.Grid || leaf.Kind == layout.Angle
	if !hasStep || leaf.Origin != 0 {
		return general
	}
	lane := jen.Op("&").Add(word("l", leaf.Word))
	value := fieldAs("float64", leaf.Node, at.v)
	fast := g.wire("TryGrid").Call(lane, value, perUnit(leaf.Node), num(leaf.Lo), num(leaf.Hi()))
	return jen.If(jen.Op("!").Add(fast)).Block(general)
}

// unpackBody returns the body of the function that turns a state back into a value.
func (g *generator) unpackBody(s *model.Struct) block {
	plan := s.Plan
	out := bindState(plan)
	result := jen.Nil()
	if !isPlain(s) {
		out = append(out, define("r", jen.Op("&").Add(g.wire("Reader")).Values()))
		result = call("r", "Finish")
	}
	unpack := leafWalk{usesState: true, visit: g.unpackLeaf, convert: g.unpackConverted}
	zero := leafWalk{visit: g.zeroLeaf, convert: g.zeroConverted}
	for _, section := range plan.Sections {
		out = append(out, inView(section, unpack.over(&section.Body))...)
		if section.Owner {
			zeroFields := zero.over(&section.Body)
			out = append(out, jen.If(jen.Op("!").Add(call("view", "Owner"))).Block(zeroFields...))
		}
	}
	return append(out, jen.Return(result))
}

func (g *generator) zeroLeaf(leaf *layout.Leaf, at place) block {
	if leaf.Kind != layout.Quat {
		return block{g.wire("SetZero").Call(at.v.addr())}
	}
	// Each component is zeroed separately, because the quaternion's struct may also have local fields.
	return quatParts(leaf.Node, at.v, func(_ *layout.Node, v operand) *jen.Statement { return v.code().Op("=").Lit(0) })
}

func (g *generator) unpackLeaf(leaf *layout.Leaf, at place) block {
	switch {
	case leaf.IsBlob():
		hasContent := call("r", "Open", word("blobs", leaf.Blob))
		return append(g.zeroLeaf(leaf, at), jen.If(hasContent).Block(g.read(leaf.Node, at)...))
	case leaf.Kind == layout.Quat:
		components := jen.List(quatAddresses(leaf.Node, at.v)...)
		return block{g.wire("SetQuat").Call(components, words("l", leaf.Word, 4), num(leaf.Bits))}
	default:
		return block{g.assign(leaf.Node, at.v, g.valueOf(leaf.Node, g.load("l", leaf)))}
	}
}

// words returns a list of n elements of the named array of lanes, starting at first.
func words(lanes string, first, n int) *jen.Statement {
	var list block
	for i := range n {
		list = append(list, word(lanes, first+i))
	}
	return jen.List(list...)
}

// load returns a leaf's lane from the named array. The result has a signed type if the lane can be negative.
func (g *generator) load(lanes string, leaf *layout.Leaf) *jen.Statement {
	switch {
	case leaf.Wide():
		return g.wire("Join").Call(words(lanes, leaf.Word, 2))
	case leaf.Lo < 0:
		return convert("int32", word(lanes, leaf.Word))
	default:
		return word(lanes, leaf.Word)
	}
}

// storeWide stores a 64-bit lane in the two words of l that start at first.
func (g *generator) storeWide(first int, lane jen.Code) *jen.Statement {
	return words("l", first, 2).Op("=").Add(g.wire("Split").Call(lane))
}
