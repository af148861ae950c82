package gen

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/schema"
)

// internalName returns the name of one of a struct's generated helpers, which a game's code never refers to.
func internalName(s *model.Struct, suffix string) *jen.Statement {
	return jen.Id(schema.InternalPrefix + s.Name + suffix)
}

// layoutAddress returns the address of the wire.Layout variable of the named struct.
func layoutAddress(structName string) *jen.Statement {
	return jen.Op("&").Id(schema.InternalPrefix + structName + "_layout")
}

// wireParam returns a parameter that points to a type of package wire.
func (g *generator) wireParam(name, typ string) *jen.Statement {
	return jen.Id(name).Op("*").Add(g.wire(typ))
}

// structParam returns the code for parameters of type pointer to s. names is one name, or a list such as "a, b".
func structParam(names string, s *model.Struct) *jen.Statement {
	return jen.Id(names).Op("*").Id(s.Name)
}

// declareFunc starts one of the struct's internal functions. The caller adds the results and the body.
func (g *generator) declareFunc(s *model.Struct, suffix string, params ...jen.Code) *jen.Statement {
	fn := jen.Func().Add(internalName(s, suffix)).Params(params...)
	g.declare("", fn)
	return fn
}

// declareCodec declares everything that encodes, decodes, checks and compares one struct.
func (g *generator) declareCodec(s *model.Struct) {
	g.declareCodecVariable(s)
	g.declareLayout(s)
	g.declareWireFunctions(s)
	if s.Validated {
		body := g.check(s.Root, wholeValue())
		g.declareFunc(s, "_check", g.wireParam("p", "Packer"), structParam("v", s)).Block(body...)
	}
	if needsSame(s) {
		g.declareSame(s)
	}
	if needsTrack(s) {
		g.declareTrack(s)
	}
	if detach := g.detach(s.Root, wholeValue()); len(detach) > 0 {
		g.declareFunc(s, "_detach", structParam("v", s)).Block(detach...)
	}
	if s.Smoothed() {
		g.declareShiftAndApart(s)
	}
	if s.Command != nil {
		g.declareTextForm(s)
	}
}

// needsSame reports whether the struct's wire.Layout has a Same function.
func needsSame(s *model.Struct) bool { return s.Channel != nil && isPlain(s) }

// isPlain is [wire.Shape.IsPlain] for the struct's layout.
func isPlain(s *model.Struct) bool { return s.Plan.Blobs == 0 && !s.Root.Converts() }

// declareCodecVariable declares the wire.Codec that users call, under a comment that lists the fields.
func (g *generator) declareCodecVariable(s *model.Struct) {
	name := s.Name + "Codec"
	g.file.Line().Comment(name + " is the wire.Codec of " + s.Name + ".")
	for i, row := range s.Root.FieldRows() {
		if i == 0 {
			g.file.Comment("//")
		}
		text := row.String()
		if row.ConvertedFrom != "" {
			text += " (from " + row.ConvertedFrom + ")"
		}
		for _, line := range cutAfterCommas(text) {
			g.file.Comment("//\t" + line)
		}
	}
	if !isPlain(s) {
		g.file.Var().Id(name).Add(g.wire("Codec").Types(jen.Id(s.Name))).Op("=").Add(layoutAddress(s.Name))
		return
	}

	// A delta starts with one bit that says whether anything changed.
	deltaBits := 1 + s.Plan.MaxBits()
	exactBits := s.Root.Exact().MaxBits() + wire.MaxReserve
	lanes := jen.Index(num(s.Plan.Words)).Uint32()
	buffer := jen.Index(num(max(deltaBits, exactBits)/8 + 1 + wire.Slack)).Byte()
	codecType := g.wire("FixedCodec").Types(jen.Id(s.Name), lanes, buffer)
	g.file.Var().Id(name).Op("=").Add(codecType, lines("{", "}", keyed("Layout", layoutAddress(s.Name))))
}

// declareWireFunctions declares the six functions that every wire.Layout has.
func (g *generator) declareWireFunctions(s *model.Struct) {
	p := g.wireParam("p", "Packer")
	w := g.wireParam("w", "Writer")
	r := g.wireParam("r", "Reader")
	state := g.wireParam("s", "State")
	base := g.wireParam("base", "Baseline")
	view := jen.Id("view").Add(g.wire("View"))
	v := structParam("v", s)

	g.declareFunc(s, "_pack", p, state, v).Block(g.packBody(s.Plan)...)
	g.declareFunc(s, "_unpack", v, state, view).Error().Block(g.unpackBody(s)...)

	encode := deltaBody(s.Plan, "cur", "w", g.encodeBody)
	g.declareFunc(s, "_encode", w, g.wireParam("cur", "State"), base, view).Block(encode...)
	decode := deltaBody(s.Plan, "out", "r", g.decodeBody)
	g.declareFunc(s, "_decode", r, g.wireParam("out", "State"), base, view).Block(decode...)

	g.declareFunc(s, "_writeExact", p, w, v, view).Block(exactBody(s.Plan, g.write, g.packConverted)...)
	g.declareFunc(s, "_readExact", r, v, view).Block(exactBody(s.Plan, g.read, g.readExactConverted)...)
}

// declareLayout declares the wire.Layout through which the runtime calls the struct's functions.
func (g *generator) declareLayout(s *model.Struct) {
	function := func(field, suffix string) jen.Code { return keyed(field, internalName(s, suffix)) }
	plan := s.Plan
	sizes := fmt.Sprintf("Lanes: %d, Blobs: %d, PublicLanes: %d, PublicBlobs: %d, MaxBits: %d",
		plan.Words, plan.Blobs, plan.PublicWords, plan.PublicBlobs, plan.MaxBits())
	if s.Root.Converts() {
		sizes += ", Converts: true"
	}
	if found, _ := s.Root.Find("", (*layout.Node).HasGamesConversion); found != nil {
		sizes += ", Refuses: true"
	}
	if s.Root.HasSmooth() {
		sizes += ", UsesFar: true"
	}
	shape := g.wire("Shape").Add(lines("{", "}",
		jen.Id(sizes),
		jen.List(function("Encode", "_encode"), function("Decode", "_decode")),
		keyed("Fields", description(s)),
	))

	fields := block{
		keyed("Shape", shape),
		jen.List(function("Pack", "_pack"), function("Unpack", "_unpack")),
		jen.List(function("WriteExact", "_writeExact"), function("ReadExact", "_readExact")),
	}
	if s.Validated {
		fields = append(fields, function("Check", "_check"))
	}
	if s.Smoothed() {
		fields = append(fields, jen.List(function("Shift", "_shift"), function("Apart", "_apart")))
	}
	if needsSame(s) {
		fields = append(fields, function("Same", "_same"))
	}
	if needsTrack(s) {
		fields = append(fields, function("Track", "_track"))
	}
	if len(g.detach(s.Root, wholeValue())) > 0 {
		fields = append(fields, function("Detach", "_detach"))
	}
	literal := g.wire("Layout").Types(jen.Id(s.Name)).Add(lines("{", "}", fields...))
	g.declare("", jen.Var().Add(internalName(s, "_layout")).Op("=").Add(literal))
}

// description returns the struct's layout as a JSON string constant, cut into pieces that each fit on a line.
func description(s *model.Struct) jen.Code {
	root := *s.Root
	root.Name = s.Name
	code := jen.Null()
	for i, piece := range cutAfterCommas(root.Text()) {
		if i > 0 {
			code.Op("+").Line()
		}
		code.Add(stringLiteral(piece))
	}
	return code
}

// stringLiteral returns a raw string literal, or a quoted one if the text cannot be written raw.
func stringLiteral(text string) *jen.Statement {
	if strconv.CanBackquote(text) {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
}
