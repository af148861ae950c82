package typescript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// This file maps Go's types to TypeScript's.

// maxTuple is the length up to which an array is a tuple, and is written out element by element.
const maxTuple = 4

// isBigInt reports whether an integer or an enum of integers is a bigint, and not a number.
func isBigInt(n *layout.Node) bool {
	if n.Kind == layout.Enum {
		isTooLarge := func(c layout.Constant) bool { return !fitsNumber(c.Value) }
		return n.Type != "string" && slices.ContainsFunc(n.Constants, isTooLarge)
	}
	if n.Kind != layout.Int {
		return false
	}
	lo, hi := n.IntBounds()
	// The runtime holds IDs, peers and ticks as numbers, so a field must too.
	isCounter := n.Source.TypePackage == netgenModule+"/runtime/protocol"
	return !fitsNumber(lo) || !fitsNumber(hi) && !isCounter
}

// leafType returns the type of a shape that has no parts and is not an enum.
func leafType(n *layout.Node) string {
	switch {
	case n.Kind == layout.Bool:
		return "boolean"
	case n.Kind == layout.String:
		return "string"
	case n.Kind == layout.Bytes:
		return "Uint8Array | null"
	case n.Kind == layout.Custom:
		return "Uint8Array"
	case isBigInt(n):
		return "bigint"
	default:
		return "number"
	}
}

// global returns the way to name one of JavaScript's globals, which a type of the game's may hide.
func (m *module) global(name string) string {
	if m.scope[name] {
		return "globalThis." + name
	}
	return name
}

func (m *module) typeOf(n *layout.Node) string {
	shape := clientgen.Shape(n)
	declaration := m.types.Lookup(shape)
	switch {
	case declaration != nil && shape.Kind == layout.Union:
		return declaration.Name + " | null"
	case declaration != nil:
		return declaration.Name
	}
	switch shape.Kind {
	case layout.Struct:
		return block(m.properties(shape))
	case layout.Array:
		if shape.Len <= maxTuple {
			return array(slices.Repeat([]string{m.typeOf(shape.Elem)}, shape.Len)...)
		}
		return m.arrayType(shape.Elem)
	case layout.Slice:
		return m.arrayType(shape.Elem) + " | null"
	case layout.Map:
		return m.global("Map") + "<" + m.typeOf(shape.Key) + ", " + m.typeOf(shape.Elem) + "> | null"
	case layout.Pointer:
		if isBoxed(shape) {
			return "{ value: " + m.typeOf(shape.Elem) + " } | null"
		}
		return m.typeOf(shape.Elem) + " | null"
	case layout.Union:
		return strings.Join(append(m.members(shape), "null"), " | ")
	default:
		return strings.Replace(leafType(shape), "Uint8Array", m.global("Uint8Array"), 1)
	}
}

// isBoxed reports whether a pointer's target is wrapped in an object, so that a nil target differs from a nil pointer.
func isBoxed(pointer *layout.Node) bool { return clientgen.CanBeNil(pointer.Elem) }

func (m *module) arrayType(element *layout.Node) string {
	if clientgen.CanBeNil(clientgen.Shape(element)) {
		return "(" + m.typeOf(element) + ")[]"
	}
	return m.typeOf(element) + "[]"
}

func propertyName(field *layout.Node) string { return clientgen.CamelCase(field.Name) }

// properties returns the members of a struct's interface, and reports each field that cannot be one.
func (m *module) properties(shape *layout.Node) (lines []string) {
	goNames := map[string]string{}
	for _, field := range shape.Fields {
		name := propertyName(field)
		switch {
		case name == "__proto__":
			m.report(clientgen.NewProblem(field, "__proto__ cannot be a property in TypeScript; rename it"))
		case goNames[name] != "":
			m.report(clientgen.NewProblem(field, "the fields %s and %s would both be %s in TypeScript; rename one",
				goNames[name], field.Name, name))
		}
		goNames[name] = field.Name
		lines = append(lines, documented(field.Source.Doc, name+": "+m.typeOf(field)+";"))
	}
	return lines
}

// report records a problem, unless it is known already. An unnamed struct is visited once for each use of its type.
func (m *module) report(problem clientgen.Problem) {
	isSame := func(p clientgen.Problem) bool {
		return p.Message == problem.Message && p.At.File == problem.At.File && p.At.Line == problem.At.Line
	}
	if !slices.ContainsFunc(m.problems, isSame) {
		m.problems = append(m.problems, problem)
	}
}

func (m *module) members(union *layout.Node) (members []string) {
	for _, member := range union.Fields {
		members = append(members, "{ kind: "+quote(member.Name)+"; value: "+m.typeOf(member)+" }")
	}
	return members
}

func (m *module) declareType(declaration *clientgen.Declaration) string {
	name := declaration.Name
	shape := declaration.Shape
	comment := shape.Source.TypeDoc
	switch shape.Kind {
	case layout.Union:
		members := indent("| " + strings.Join(m.members(shape), "\n| "))
		return documented(comment, "export type "+name+" =\n"+members+";")
	case layout.Enum:
		var lines []string
		for _, constant := range shape.Constants {
			key := constant.Name
			if key == "__proto__" {
				// Without brackets, this key would set the object's prototype.
				key = array(quote(key))
			}
			line := key + ": " + constantLiteral(shape, constant.Value) + ","
			lines = append(lines, documented(shape.Source.ConstantDocs[constant.Name], line))
		}
		return documented(comment, "export const "+name+" = "+block(lines)+" as const;") + "\n" +
			documented(comment, "export type "+name+" = (typeof "+name+")[keyof typeof "+name+"];")
	default:
		return documented(comment, "export interface "+name+" "+block(m.properties(shape)))
	}
}

// constantLiteral translates the Go literal of an integer, or of a constant of an enum.
func constantLiteral(n *layout.Node, goLiteral string) string {
	if text, err := strconv.Unquote(goLiteral); err == nil {
		return quote(text)
	}
	if isBigInt(n) {
		return goLiteral + "n"
	}
	return goLiteral
}
