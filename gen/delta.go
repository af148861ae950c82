package gen

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file generates the functions that write and read a delta. In the generated code, l holds the
// lanes that are being sent, n the lanes of the newer baseline, o the lanes of the older baseline, and f the lanes of
// the far baseline. That is an earlier state, about limits.FarSpan snapshots older, which only smooth vectors use.

// hasVectors reports whether the body has any vectors, which are groups of float lanes. Only vectors need the
// older baseline.
func hasVectors(body *layout.Body) bool {
	return hasVector(body, func(*layout.Leaf) bool { return true })
}

func hasSmoothVectors(body *layout.Body) bool {
	return hasVector(body, func(first *layout.Leaf) bool { return first.Smooth })
}

func hasOrdinaryVectors(body *layout.Body) bool {
	return hasVector(body, func(first *layout.Leaf) bool { return !first.Smooth })
}

// hasVector reports whether the body, or any long array in it, has a vector whose first leaf matches.
func hasVector(body *layout.Body, matches func(first *layout.Leaf) bool) bool {
	return slices.ContainsFunc(body.Vectors, func(vector []layout.Lane) bool { return matches(vector[0].Leaf) }) ||
		slices.ContainsFunc(body.Loops, func(loop *layout.Leaf) bool { return hasVector(loop.Element, matches) })
}

// deltaBody returns the body of the encode or the decode function. The argument state is the name of the
// generated function's wire.State parameter, and stream is the name of its writer or reader. laneCode returns the
// statements for the lanes of one section.
func deltaBody(plan *layout.Plan, state, stream string, laneCode func(*layout.Body) block) block {
	lanes := func(slice string) jen.Code { return lanesOf(jen.Id(slice), plan.Words) }
	var out block
	if plan.Words > 0 {
		out = append(out, define("l, n", jen.List(lanes(state+".Lanes"), lanes("base.New"))))
	}
	inAnySection := func(test func(*layout.Body) bool) bool {
		return slices.ContainsFunc(plan.Sections, func(s *layout.Section) bool { return test(&s.Body) })
	}
	switch {
	case inAnySection(hasOrdinaryVectors):
		out = append(out, define("o, slope", jen.List(lanes("base.Old"), jen.Id("base.Slope"))))
	case inAnySection(hasVectors):
		out = append(out, define("o", lanes("base.Old")))
	}
	if inAnySection(hasSmoothVectors) {
		out = append(out, define("f", lanes("base.FarLanes()")))
	}
	for _, section := range plan.Sections {
		out = append(out, inView(section, laneCode(&section.Body))...)
	}
	for _, section := range plan.Sections {
		if section.EndBlob > section.FirstBlob {
			span := jen.Index(num(section.FirstBlob), num(section.EndBlob))
			blobs := call(stream, "Blobs", jen.Id(state+".Blobs").Add(span), jen.Id("base.Blobs").Add(span))
			out = append(out, inView(section, block{blobs})...)
		}
	}
	return out
}

// bindElement returns the statements that point the generated variables l, n, o and f at the lanes of element i of
// a long array.
func bindElement(loop *layout.Leaf) block {
	names := []string{"l", "n"}
	if hasVectors(loop.Element) {
		names = append(names, "o")
	}
	if hasSmoothVectors(loop.Element) {
		names = append(names, "f")
	}
	var out block
	for _, name := range names {
		out = append(out, define(name, lanesOf(elementOf(name, loop.Word, loop.ElementWords), loop.ElementWords)))
	}
	return out
}

// laneComment returns a comment that names the fields that the lanes belong to.
func laneComment(lanes []layout.Lane) *jen.Statement {
	var paths []string
	for _, lane := range lanes {
		paths = append(paths, lane.Leaf.Path)
	}
	paths = slices.Compact(paths)
	list := strings.Join(paths, ", ")
	if len(paths) > 6 || len(paths) > 2 && len(list) > maxTextWidth {
		return jen.Comment(paths[0] + " to " + paths[len(paths)-1])
	}
	return jen.Comment(list)
}

// difference returns the expression a[lane] - b[lane], where a and b are the names of two arrays of lanes. For an
// angle, the expression gives the shorter way round.
func (g *generator) difference(lane layout.Lane, a, b string) *jen.Statement {
	if lane.Leaf.Wide() {
		return g.load(a, lane.Leaf).Op("-").Add(g.load(b, lane.Leaf))
	}
	diff := word(a, lane.Word).Op("-").Add(word(b, lane.Word))
	if lane.Leaf.Kind == layout.Angle {
		return g.wire("Turn").Call(diff, num(lane.Leaf.Span+1))
	}
	return diff
}

// predicted returns the change in a lane that its two baselines predict.
func (g *generator) predicted(lane layout.Lane) *jen.Statement {
	if lane.Leaf.Wide() {
		return call("slope", "Of64", g.difference(lane, "n", "o"))
	}
	return call("slope", "Of", g.difference(lane, "n", "o"))
}

// encodeBody returns the statements that write the lanes of a section, or of one element of a long array.
func (g *generator) encodeBody(body *layout.Body) block {
	var out block
	for _, vector := range body.Vectors {
		out = append(out, laneComment(vector), jen.Block(g.encodeVector(vector)...))
	}
	for _, group := range body.Discrete {
		out = append(out, laneComment(group), g.encodeDiscrete(group))
	}
	for _, loop := range body.Loops {
		out = append(out, g.encodeLongArray(loop)...)
	}
	return out
}

// encodeLongArray returns a loop that writes the changed elements of a long array. Each element is preceded by
// its index minus the index of the previous changed element. A 0 in that place ends the list.
func (g *generator) encodeLongArray(loop *layout.Leaf) block {
	element := append(bindElement(loop),
		jen.If(jen.Id("*l").Op("==").Id("*n")).Block(jen.Continue()),
		call("w", "PutCount", jen.Id("uint64(i-last)")),
		jen.Id("last").Op("=").Id("i"),
	)
	element = append(element, g.encodeBody(loop.Element)...)
	start := define("i, last", jen.List(num(0), num(-1)))
	return block{
		jen.Comment(loop.Path + ": the elements that changed"),
		jen.For(start, jen.Id("i").Op("<").Add(num(loop.Len)), jen.Id("i").Op("++")).Block(element...),
		call("w", "PutCount", num(0)),
	}
}

// encodeVector returns the statements that write each lane's residual: its actual change minus its predicted change.
func (g *generator) encodeVector(vector []layout.Lane) block {
	if vector[0].Leaf.Smooth {
		return g.encodeSmooth(vector)
	}
	var out block
	for i, lane := range vector {
		out = append(out, define(axes(3)[i], g.difference(lane, "l", "n").Op("-").Add(g.predicted(lane))))
	}
	if vector[0].Leaf.Wide() {
		return append(out, call("w", "PutWide", jen.Id(strings.Join(axes(len(vector)), ", "))))
	}
	return append(out, g.putVector(len(vector)))
}

// axes returns the names of the variables that hold the residuals of a vector of n lanes.
func axes(n int) []string { return []string{"x", "y", "z"}[:n] }

// putVector returns the code that writes n residuals, by the fast path if they are small and by the general path
// otherwise. The generated code chooses the path, because a function that held both would be too large to inline.
func (g *generator) putVector(n int) jen.Code {
	reach := jen.Null()
	names := jen.Id(strings.Join(axes(n), ", "))
	for i, name := range axes(n) {
		if i > 0 {
			reach.Op("|")
		}
		reach.Add(g.wire("Reach").Call(jen.Id(name)))
	}
	return jen.If(define("reach", reach), jen.Id("reach").Op("<").Add(g.wire("Short"))).Block(
		call("w", "Put", g.wire("Short"+strconv.Itoa(n)).Call(jen.Id("reach"), names)),
	).Else().Block(call("w", "PutNarrow", names))
}

// readVector reads what the code from [generator.putVector] wrote.
func readVector(n int) block {
	names := strings.Join(axes(n), ", ")
	return block{
		define(names+", short", call("r", "Short"+strconv.Itoa(n), call("r", "Peek"))),
		jen.If(jen.Id("!short")).Block(jen.Id(threeResults(n)).Op("=").Add(call("r", "Narrow", num(n)))),
	}
}

// threeResults returns the left side of an assignment from a call that returns three residuals. Only the first n
// get names, as in "x, y, _".
func threeResults(n int) string { return strings.Join(axes(n), ", ") + strings.Repeat(", _", 3-n) }

// differs returns the test for whether a lane differs from the newer baseline.
func (g *generator) differs(lane layout.Lane) *jen.Statement {
	if lane.Leaf.Wide() {
		return g.load("l", lane.Leaf).Op("!=").Add(g.load("n", lane.Leaf))
	}
	return word("l", lane.Word).Op("!=").Add(word("n", lane.Word))
}

// changedBit returns the test for whether lane i of a discrete group has changed.
func changedBit(i int) *jen.Statement {
	return jen.Id("changed&0x" + strconv.FormatUint(1<<i, 16)).Op("!=").Lit(0)
}

// encodeDiscrete writes which lanes of the group have changed, and then each change.
func (g *generator) encodeDiscrete(group []layout.Lane) jen.Code {
	var out block
	for i, lane := range group {
		bit := convert("uint64", g.wire("Bit").Call(g.differs(lane)))
		if i == 0 {
			out = append(out, define("changed", bit))
		} else {
			out = append(out, jen.Id("changed").Op("|=").Add(bit).Op("<<").Add(num(i)))
		}
	}
	if len(group) == 1 {
		out = append(out, call("w", "Put", jen.Id("changed"), num(1)))
	} else {
		out = append(out, call("w", "Put", g.wire("Mask").Call(jen.Id("changed"), num(len(group)))))
	}
	for i, lane := range group {
		var put jen.Code
		switch {
		case lane.Flips():
			continue
		case lane.Absolute():
			aboveLowest := minus(word("l", lane.Word), decimal(lane.Leaf.Lo))
			put = call("w", "Put", convert("uint64", aboveLowest), num(lane.Bits()))
		case lane.Leaf.Wide():
			put = call("w", "PutWide", g.difference(lane, "l", "n"))
		default:
			put = define("x", g.difference(lane, "l", "n")).Line().Add(g.putVector(1))
		}
		out = append(out, jen.If(changedBit(i)).Block(put))
	}
	return jen.Block(out...)
}

// decodeBody returns the statements that read what the code from [generator.encodeBody] wrote.
func (g *generator) decodeBody(body *layout.Body) block {
	var out block
	for _, vector := range body.Vectors {
		out = append(out, laneComment(vector), g.decodeVector(vector))
	}
	for _, group := range body.Discrete {
		out = append(out, laneComment(group), g.decodeDiscrete(group))
	}
	for _, loop := range body.Loops {
		out = append(out, g.decodeLongArray(loop)...)
	}
	return out
}

// decodeLongArray copies the whole array from the baseline, and then reads the elements that changed.
func (g *generator) decodeLongArray(loop *layout.Leaf) block {
	span := jen.Index(num(loop.Word), num(loop.Word+loop.Len*loop.ElementWords))
	length := num(loop.Len)
	first := define("i", call("r", "Next", num(-1), length))
	next := jen.Id("i").Op("=").Add(call("r", "Next", jen.Id("i"), length))
	element := append(bindElement(loop), g.decodeBody(loop.Element)...)
	return block{
		jen.Comment(loop.Path + ": the elements that changed"),
		g.wire("CopyLanes").Call(jen.Id("l").Add(span), jen.Id("n").Add(span)),
		jen.For(first, jen.Id("i").Op("<").Add(length), next).Block(element...),
	}
}

func (g *generator) decodeVector(vector []layout.Lane) jen.Code {
	if vector[0].Leaf.Smooth {
		return jen.Block(g.decodeSmooth(vector)...)
	}
	out := readVector(len(vector))
	if vector[0].Leaf.Wide() {
		out = block{define(threeResults(len(vector)), call("r", "Wide", num(len(vector))))}
	}
	for i, lane := range vector {
		out = append(out, g.moveLane(lane, g.predicted(lane).Op("+").Id(axes(3)[i])))
	}
	return jen.Block(append(out, g.checkVector(vector)...)...)
}

// moveLane returns the statement that sets a lane to its value in the newer baseline plus a change.
func (g *generator) moveLane(lane layout.Lane, change jen.Code) jen.Code {
	if lane.Leaf.Wide() {
		return g.storeWide(lane.Word, g.load("n", lane.Leaf).Op("+").Add(change))
	}
	moved := word("n", lane.Word).Op("+").Add(change)
	if lane.Leaf.Kind == layout.Angle {
		moved = g.wire("Wrap").Call(moved, num(lane.Leaf.Lo), num(lane.Leaf.Span+1))
	}
	return word("l", lane.Word).Op("=").Add(moved)
}

// checkVector returns the statements that refuse a decoded vector that is out of range.
func (g *generator) checkVector(vector []layout.Lane) block {
	if first := vector[0].Leaf; first.Kind == layout.Quat {
		valid := g.wire("QuatValid").Call(words("l", vector[0].Word, 3), num(first.Bits))
		return block{jen.If(jen.Op("!").Add(valid)).Block(g.refuse(first))}
	}
	var out block
	for _, lane := range vector {
		out = append(out, g.checkLane(lane.Leaf)...)
	}
	return out
}

// refuse returns the statement that fails the read because a leaf is out of range.
func (g *generator) refuse(leaf *layout.Leaf) *jen.Statement {
	return call("r", "Refuse", jen.Lit(leaf.Path), g.rangeError(leaf.Node))
}

// checkLane returns the statement that refuses a decoded lane that is outside its range. It returns nil if every
// value of the lane is valid.
func (g *generator) checkLane(leaf *layout.Leaf) block {
	switch {
	case leaf.Kind == layout.Float && leaf.Bounded:
		return block{g.bounded(leaf.Node, g.valueOf(leaf.Node, g.load("l", leaf)), leaf.Path)}
	case leaf.Span == math.MaxUint64 || leaf.Span == math.MaxUint32 && !leaf.Wide():
		return nil
	case leaf.Wide():
		return block{g.within(leaf.Node, g.load("l", leaf), leaf.Path)}
	default:
		aboveLowest := minus(word("l", leaf.Word), decimal(leaf.Lo))
		return block{jen.If(aboveLowest.Op(">").Add(num(leaf.Span))).Block(g.refuse(leaf))}
	}
}

func (g *generator) decodeDiscrete(group []layout.Lane) jen.Code {
	out := block{define("changed", call("r", "Mask", call("r", "Peek"), num(len(group))))}
	if len(group) == 1 {
		out = block{define("changed", call("r", "Take", num(1)))}
	}
	for i, lane := range group {
		size := lane.Leaf.LaneWords()
		out = append(out,
			words("l", lane.Word, size).Op("=").Add(words("n", lane.Word, size)),
			jen.If(changedBit(i)).Block(g.decodeChange(lane)...),
		)
	}
	return jen.Block(out...)
}

// decodeChange reads the change to one discrete lane, which already holds the baseline's value.
func (g *generator) decodeChange(lane layout.Lane) block {
	target := word("l", lane.Word)
	switch {
	case lane.Flips():
		return block{target.Op("^=").Lit(1)}
	case lane.Absolute():
		target.Op("=").Add(plus(convert("uint32", call("r", "Take", num(lane.Bits()))), decimal(lane.Leaf.Lo)))
		if fillsItsBits(lane.Leaf.Node) {
			return block{target}
		}
	case lane.Leaf.Wide():
		target = g.storeWide(lane.Word, g.load("l", lane.Leaf).Op("+").Add(call("r", "Int")))
	default:
		return slices.Concat(readVector(1), block{target.Op("+=").Add(jen.Id("x"))}, g.checkLane(lane.Leaf))
	}
	return append(block{target}, g.checkLane(lane.Leaf)...)
}
