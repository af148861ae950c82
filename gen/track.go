package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
)

// This file generates the function that finds which blobs of a channel have changed: see wire.Tracker. In the generated
// code, v is the game's value and last is the runtime's private copy of it.

// needsTrack reports whether the struct's wire.Layout has a Track function.
func needsTrack(s *model.Struct) bool { return s.Channel != nil && s.Plan.Blobs > 0 }

func (g *generator) declareTrack(s *model.Struct) {
	var body block
	for _, section := range s.Plan.Sections {
		body = append(body, g.trackBody(&section.Body, "*last", wholeValue(), true)...)
	}
	g.declareFunc(s, "_track", g.wireParam("t", "Tracker"), structParam("last, v", s)).Block(body...)
}

// trackBody compares each blob of a body, in the order in which they are packed. If isReachable is false, the body is
// a part of a converted value, and so has no fields that could be compared.
func (g *generator) trackBody(body *layout.Body, last operand, at place, isReachable bool) block {
	var out block
	for _, leaf := range body.Leaves {
		leafAt := place{v: at.v.at(leaf.Access), depth: at.depth}
		canReach := isReachable && len(leaf.Within) == 0
		switch {
		case leaf.ElementBlobs > 0:
			out = append(out, g.trackLongArray(leaf, last.at(leaf.Access), leafAt, canReach))
		case !leaf.IsBlob():
		case canReach && isComparable(leaf.Node):
			out = append(out, g.track(leaf.Node, last.at(leaf.Access), leafAt)...)
			out = append(out, call("t", "EndBlob"))
		default:
			out = append(out, noteChange(), call("t", "EndBlob"))
		}
	}
	return out
}

func (g *generator) trackLongArray(leaf *layout.Leaf, last operand, at place, isReachable bool) jen.Code {
	i := at.loopVariable("i")
	index := "[" + i + "]"
	body := g.trackBody(leaf.Element, last.at(index), at.inLoop(at.v.at(index), ""), isReachable)
	// This form of loop uses its variable even if the body does not.
	return jen.For(define(i, num(0)), jen.Id(i).Op("<").Add(num(leaf.Len)), jen.Id(i).Op("++")).Block(body...)
}

func loopOver(count jen.Code, i string, body block) jen.Code {
	return jen.For(jen.Id(i).Op(":=").Range().Add(count)).Block(body...)
}

func noteChange() jen.Code { return jen.Id("t.Changed").Op("=").True() }

// isComparable reports whether two values of a blob can be compared without encoding them. That is not so for a value
// that only the game's own code can look inside, or for a map whose keys can be equal and yet be encoded differently.
func isComparable(n *layout.Node) bool {
	isFloat := func(part *layout.Node) bool { return part.Type == "float32" || part.Type == "float64" }
	opaque, _ := n.Find("", func(part *layout.Node) bool {
		floatInKey, _ := part.Key.Find("", isFloat)
		isCustom := part.Kind == layout.Custom && part.TypeName != "time.Time"
		return isCustom || part.Conversion != nil || floatInKey != nil || part.Key.Converts()
	})
	return opaque == nil
}

// track returns the statements that compare a part of a blob with its copy.
func (g *generator) track(n *layout.Node, last operand, at place) block {
	step := func(name string) *jen.Statement { return g.wire(name).Call(jen.Id("t"), last.addr(), at.v.code()) }
	i := at.loopVariable("i")
	switch n.Kind {
	case layout.Struct, layout.Quat:
		var out block
		for _, field := range n.Fields {
			out = append(out, g.track(field, last.at(field.Selector), at.field(field))...)
		}
		return out
	case layout.Array:
		if n.Leaves() == 0 {
			return nil
		}
		index := "[" + i + "]"
		return block{loopOver(num(n.Len), i, g.track(n.Elem, last.at(index), at.inLoop(at.v.at(index), "")))}
	case layout.Slice:
		body := g.track(n.Elem, last.index(i), at.inLoop(at.v.index(i), ""))
		if len(body) == 0 {
			return block{step("TrackSlice")}
		}
		return block{loopOver(step("TrackSlice"), i, body)}
	case layout.Map:
		return block{g.trackMap(n, step("TrackMap"), at)}
	case layout.Pointer:
		return guarded(step("TrackPointer"), g.track(n.Elem, "*"+last, at.pointee()))
	case layout.Union:
		return block{g.trackUnion(n, last, at)}
	case layout.Bytes:
		return block{step("TrackBytes")}
	case layout.Float, layout.Grid, layout.Angle:
		return block{step("TrackFloat")}
	default:
		return block{step("Track")}
	}
}

func (g *generator) trackMap(n *layout.Node, pairs jen.Code, at place) jen.Code {
	last := at.loopVariable("last")
	value := at.loopVariable("value")
	body := g.track(n.Elem, operand("*"+last), at.inLoop(operand("*"+value), ""))
	if len(body) == 0 {
		return jen.For(jen.Range().Add(pairs)).Block()
	}
	return jen.For(jen.Id(last + ", " + value).Op(":=").Range().Add(pairs)).Block(body...)
}

func (g *generator) trackUnion(n *layout.Node, last operand, at place) jen.Code {
	held := at.loopVariable("member")
	lastHeld := at.loopVariable("last")
	ifNil := jen.If(last.code().Op("!=").Nil()).Block(last.code().Op("=").Nil(), noteChange())
	cases := block{jen.Case(jen.Nil()).Block(ifNil)}
	for _, member := range n.Fields {
		heldType := g.memberType(member)
		layoutOfHeld := member
		if member.ByPointer {
			heldType = jen.Op("*").Add(heldType)
			layoutOfHeld = &layout.Node{Kind: layout.Pointer, Elem: member}
		}
		begin := define(lastHeld, g.wire("TrackMember").Types(heldType).Call(jen.Id("t"), last.code()))
		compare := g.track(layoutOfHeld, operand(lastHeld), at.member(member, operand(held)))
		store := jen.If(jen.Id("t.Changed")).Block(last.code().Op("=").Id(lastHeld))
		cases = append(cases, jen.Case(heldType).Block(slices.Concat(block{begin}, compare, block{store})...))
	}
	// Packing refuses any other type. The assignment also ensures that the variable is used.
	cases = append(cases, jen.Default().Block(jen.Id("t.Changed").Op("=").Id(held).Op("!=").Nil()))
	return jen.Switch(define(held, at.v.at(".(type)").code())).Block(cases...)
}
