package schema

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
)

// conversion is a function that has //net:convert, with its inverse.
type conversion struct {
	to, back *types.Func
	// from is the type of a field, and sent is the type that travels in its place.
	from, sent types.Type
}

// generatedVariable matches the names of the variables in generated functions. They would hide a function of the
// game's.
var generatedVariable = regexp.MustCompile(`^([a-z]|view|blobs|entries|mark|buf|dst|(i|key|value|member)\d+)$`)

// declareConversion checks a //net:convert, and records it.
func (c *checker) declareConversion(decl *ast.FuncDecl, d *directive) {
	pos := d.comment.Pos()
	to, _ := c.Types.Scope().Lookup(decl.Name.Name).(*types.Func)
	if decl.Recv != nil || to == nil || !hasShape(to, 1) {
		c.report(pos, "%s cannot be a conversion: it must be a plain function of the form func(T) W", decl.Name.Name)
		return
	}
	from, sent := to.Signature().Params().At(0).Type(), to.Signature().Results().At(0).Type()
	if invalid(from) || invalid(sent) {
		c.report(pos, "%s: %s", to.Name(), c.whyInvalid(decl.Pos()))
		return
	}
	if other := c.conversionOf(from); other != nil {
		c.report(pos, "%s and %s (%s) both convert %s; keep one",
			to.Name(), other.to.Name(), c.shortPosition(other.to.Pos()), c.typeName(from))
		return
	}

	// A conversion with a wrong inverse is recorded all the same, so that its fields cause no further problems.
	found := &conversion{to: to, from: from, sent: sent}
	c.conversions = append(c.conversions, found)
	found.back = c.lookUpInverse(found, d.args["back"], pos)
	for _, name := range []string{to.Name(), d.args["back"]} {
		if generatedVariable.MatchString(name) {
			c.report(pos, "generated code has a variable called %s; give this function a longer name", name)
		}
	}
}

// lookUpInverse returns the function that converts back. If there is no such function of the given name, it reports why
// at pos and returns nil.
func (c *checker) lookUpInverse(conv *conversion, name string, pos token.Pos) *types.Func {
	form := fmt.Sprintf("func(%s) (%s, error)", c.typeName(conv.sent), c.typeName(conv.from))
	back, _ := c.Types.Scope().Lookup(name).(*types.Func)
	switch {
	case name == "":
		c.report(pos, "//net:convert needs back=NAME, which names a %s", form)
	case back == nil:
		c.report(pos, "back=%s: this package has no such function; declare it as a %s", name, form)
	case !hasShape(back, 2) || !isInverse(back.Signature(), conv):
		c.report(pos, "back=%s: it must be a %s", name, form)
	default:
		return back
	}
	return nil
}

// hasShape reports whether a function is not generic, and has one parameter and the given number of results.
func hasShape(f *types.Func, results int) bool {
	s := f.Signature()
	return s.TypeParams().Len() == 0 && !s.Variadic() && s.Params().Len() == 1 && s.Results().Len() == results
}

func isInverse(s *types.Signature, conv *conversion) bool {
	return types.Identical(s.Params().At(0).Type(), conv.sent) &&
		types.Identical(s.Results().At(0).Type(), conv.from) &&
		types.Identical(s.Results().At(1).Type(), types.Universe.Lookup("error").Type())
}

// conversionOf returns the conversion of a type, or nil.
func (c *checker) conversionOf(t types.Type) *conversion {
	for _, conv := range c.conversions {
		if types.Identical(conv.from, t) {
			return conv
		}
	}
	return nil
}

// convertedNode lays out a value as the type that its conversion sends.
func (w *walker) convertedNode(conv *conversion, at site) *layout.Node {
	name := w.typeName(conv.from)
	switch {
	case at.inKey:
		return w.refuse(at, "%s is converted, so it cannot be a map key, as two keys could arrive equal", name)
	case slices.Contains(at.converting, conv):
		return w.refuse(at, "%s is converted to %s, which contains %s again", name, w.typeName(conv.sent), name)
	}
	at.converting = append(slices.Clip(at.converting), conv)
	at.foreign = nil
	before := len(w.problems)
	n := w.walk(conv.sent, at)
	if len(w.problems) == before && n.Leaves() == 0 {
		return w.refuse(at, "%s is converted to %s, which holds nothing to send", name, w.typeName(conv.sent))
	}
	if conv.back != nil {
		n.Conversion = &layout.Conversion{
			GoType:       name,
			To:           conv.to.Name(),
			Back:         conv.back.Name(),
			SharesMemory: sharesMemory(conv.from),
			Next:         n.Conversion,
		}
	}
	return n
}

// sharesMemory reports whether a change to a value of a type could also change a copy of that value.
func sharesMemory(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Array:
		return sharesMemory(u.Elem())
	case *types.Struct:
		fields := slices.Collect(u.Fields())
		return slices.ContainsFunc(fields, func(f *types.Var) bool { return sharesMemory(f.Type()) })
	default:
		return true
	}
}

// adviseConversion says how to send a type by converting it. If the site is inside another package's type, that is the
// type to convert.
func (w *walker) adviseConversion(t types.Type, at site) string {
	if at.foreign != nil {
		t = at.foreign
	}
	return "write `//net:convert back=fromWire` above a func toWire(" + w.typeName(t) + ") " +
		"that returns a type which can travel"
}
