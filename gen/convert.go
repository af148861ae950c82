package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// A converted value is handled in a block of its own, in which the variable v points at the converted form. The code
// for that form is then the same as if the field had its type.

// converted returns the place of the converted form of the value at this place, inside its block.
func (at place) converted() place { return place{v: "*v", path: at.path, depth: at.depth} }

// forward returns a pointer to the converted form of a value. The packer may be nil.
func (g *generator) forward(packer jen.Code, c *layout.Conversion, v operand, path string) *jen.Statement {
	return jen.New(g.wire("Convert").Call(packer, jen.Id(c.To), v.code(), jen.Lit(path)))
}

// readingConverted wraps code that reads the converted form of the value at a place. The packer may be nil.
func (g *generator) readingConverted(packer jen.Code, c *layout.Conversion, at place, code block) block {
	if len(code) == 0 {
		return nil
	}
	return block{jen.Block(slices.Concat(block{define("v", g.forward(packer, c, at.v, at.path))}, code)...)}
}

// writingConverted wraps code that fills in the converted form of the value at a place. The statement finish converts
// the form back, into the variable dst.
func (g *generator) writingConverted(c *layout.Conversion, at place, code block, finish jen.Code) block {
	begin := define("dst, v", jen.List(at.v.addr(), jen.New(g.wire("ZeroFor").Call(jen.Id(c.To)))))
	return block{jen.Block(slices.Concat(block{begin}, code, block{finish})...)}
}

// back returns the arguments that convert the variable v back into the variable dst.
func back(c *layout.Conversion) *jen.Statement {
	return jen.List(jen.Id("dst"), jen.Id(c.Back), jen.Id("*v"))
}

// readConverted wraps code that reads the converted form of the value at a place from the variable r.
func (g *generator) readConverted(c *layout.Conversion, at place, code block) block {
	return g.writingConverted(c, at, code, g.wire("ReadConverted").Call(jen.Id("r"), back(c), jen.Lit(at.path)))
}

// converter wraps the code for the leaves of a converted value.
type converter func(c *layout.Converted, at place, code block) block

func (g *generator) packConverted(c *layout.Converted, at place, code block) block {
	p := jen.Id("p")
	var checkLength block
	if c.Inlined != nil {
		checkLength = block{g.wire("CheckLen").Call(p, jen.Len(at.v.code()), num(c.Inlined.Len), jen.Lit(at.path))}
	}
	return append(checkLength, g.readingConverted(p, c.Conversion, at, code)...)
}

func (g *generator) readExactConverted(c *layout.Converted, at place, code block) block {
	return g.readConverted(c.Conversion, at, code)
}

func (g *generator) unpackConverted(c *layout.Converted, at place, code block) block {
	var from block
	if c.EndWord > c.Word {
		from = append(from, keyed("Lanes", jen.Id("l").Index(num(c.Word), num(c.EndWord))))
	}
	if c.EndBlob > c.Blob {
		from = append(from, keyed("Blobs", jen.Id("blobs").Index(num(c.Blob), num(c.EndBlob))))
	}
	state := g.wire("State").Values(from...)
	finish := g.wire("UnpackConverted").Call(jen.Id("r"), back(c.Conversion), state, jen.Lit(at.path))
	return g.writingConverted(c.Conversion, at, code, finish)
}

func (g *generator) zeroConverted(_ *layout.Converted, at place, _ block) block {
	return block{g.wire("SetZero").Call(at.v.addr())}
}

// shiftConverted blends the converted forms, and keeps the value as it was if the result is refused.
func (g *generator) shiftConverted(n *layout.Node, at place) block {
	code := visitFixed(n.Unconverted(), at.converted(), g.shift)
	if len(code) == 0 {
		return nil
	}
	begin := jen.Id("dst, v, a, b").Op(":=").List(at.v.addr(), g.forwardEach(n, at, "v", "a", "b"))
	finish := jen.Id("_").Op("=").Add(g.wire("ConvertBack").Call(back(n.Conversion)))
	return block{jen.Block(slices.Concat(block{begin}, code, block{finish})...)}
}

func (g *generator) apartConverted(n *layout.Node, at place) block {
	code := visitFixed(n.Unconverted(), at.converted(), g.apart)
	if len(code) == 0 {
		return nil
	}
	return block{jen.Block(slices.Concat(block{define("a, b", g.forwardEach(n, at, "a", "b"))}, code)...)}
}

// forwardEach returns pointers to the converted forms that some variables have at a place.
func (g *generator) forwardEach(n *layout.Node, at place, variables ...operand) *jen.Statement {
	var forms block
	for _, variable := range variables {
		forms = append(forms, g.forward(jen.Nil(), n.Conversion, at.in(variable), at.path))
	}
	return jen.List(forms...)
}
