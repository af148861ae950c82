package csharp

import (
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// This file maps Go's types to C#'s.

// maxValuesInPlace is the most values in an array that is a struct. The runtime's file Wire/Slots.cs has it too.
const maxValuesInPlace = 1024

// isHuge reports whether an array is too large to be copied by value, and so is a C# array.
func isHuge(array *layout.Node) bool { return max(array.Leaves(), array.Len) > maxValuesInPlace }

func isTime(n *layout.Node) bool { return n.Kind == layout.Custom && n.Source.TypePackage == "time" }

// leafType returns the type of a shape that has no parts, or the underlying type of an enum.
func leafType(n *layout.Node) string {
	switch {
	case n.Kind == layout.Bytes:
		return "byte[]?"
	case isTime(n):
		return "global::Netgen.Timestamp"
	case n.Kind == layout.Custom:
		return "global::Netgen.CustomValue"
	case n.Kind == layout.String:
		return "string"
	case n.Kind == layout.Bool:
		return "bool"
	case n.Type == "string":
		// The constants of a string enum are numbered.
		return "int"
	case n.Type == "uint64" && n.Kind == layout.Int && n.Source.TypePackage == netgenModule+"/runtime/protocol":
		// The runtime holds IDs, peers and ticks as longs, so a field must too.
		return "long"
	}
	return map[string]string{
		"int8": "sbyte", "int16": "short", "int32": "int", "int64": "long",
		"uint8": "byte", "uint16": "ushort", "uint32": "uint", "uint64": "ulong",
		"float32": "float", "float64": "double",
	}[n.SizedType()]
}

func (p *goPackage) typeOf(n *layout.Node) string {
	shape := clientgen.Shape(n)
	switch shape.Kind {
	case layout.Struct, layout.Enum:
		return p.lookup(shape).name
	case layout.Union:
		if t := p.lookup(shape); t != nil && isInterface(shape) {
			return t.name + "?"
		}
		return "object?"
	case layout.Array:
		if isHuge(shape) {
			return p.elementType(shape) + "[]?"
		}
		return "Array" + integer(shape.Len) + "<" + p.elementType(shape) + ">"
	case layout.Slice:
		return p.typeOf(shape.Elem) + "[]?"
	case layout.Map:
		arguments := p.typeOf(shape.Key) + ", " + p.typeOf(shape.Elem)
		return "global::System.Collections.Generic.Dictionary<" + arguments + ">?"
	case layout.Pointer:
		return p.targetType(shape) + "?"
	default:
		return leafType(shape)
	}
}

// elementType returns the type of an array's element. A string there is null until it has been set.
func (p *goPackage) elementType(array *layout.Node) string {
	if clientgen.Shape(array.Elem).Kind == layout.String {
		return "string?"
	}
	return p.typeOf(array.Elem)
}

// isBoxed reports whether a pointer's target is wrapped, so that a null target differs from a nil pointer.
func isBoxed(pointer *layout.Node) bool {
	target := clientgen.Shape(pointer.Elem)
	return clientgen.CanBeNil(target) || target.Kind == layout.Array && isHuge(target)
}

func (p *goPackage) targetType(pointer *layout.Node) string {
	if isBoxed(pointer) {
		return "global::Netgen.Boxed<" + p.typeOf(pointer.Elem) + ">"
	}
	return p.typeOf(pointer.Elem)
}

// isInterface reports whether every member of a union is a struct in C#, and so can implement an interface.
func isInterface(union *layout.Node) bool {
	isOther := func(member *layout.Node) bool { return clientgen.Shape(member).Kind != layout.Struct }
	return !slices.ContainsFunc(union.Fields, isOther)
}

// isComparable reports whether a value is all in its struct or cannot change, so that it can have an equality.
func isComparable(n *layout.Node) bool {
	shape := clientgen.Shape(n)
	switch shape.Kind {
	case layout.Struct:
		return !slices.ContainsFunc(shape.Fields, func(field *layout.Node) bool { return !isComparable(field) })
	case layout.Array:
		return !isHuge(shape) && isComparable(shape.Elem)
	default:
		return !clientgen.CanBeNil(shape)
	}
}

// identity is equal for two shapes if they are one type in C#.
func (p *goPackage) identity(shape *layout.Node) string {
	if declaration := p.catalogue.Lookup(shape); declaration != nil {
		return declaration.Identity
	}
	parts := []string{string(shape.Kind)}
	for _, field := range shape.Fields {
		parts = append(parts, field.Name+" "+p.typeOf(field))
	}
	for _, constant := range shape.Constants {
		parts = append(parts, constant.Name+" "+constant.Value)
	}
	return strings.Join(parts, ";")
}

func (p *goPackage) lookup(shape *layout.Node) *namedType { return p.types[p.identity(shape)] }

// visitType names the members of a declared type, and declares what those members need.
func (p *goPackage) visitType(t *namedType) {
	p.checkSpelling(t.shape, t.name)
	for _, constant := range t.shape.Constants {
		p.checkSpelling(t.shape, constant.Name)
	}
	if t.shape.Kind != layout.Struct {
		return
	}
	for _, field := range t.shape.Fields {
		p.checkSpelling(field, field.Name)
		p.visit(field, field, t.name+pascalCase(field.Name))
	}
	t.members = memberNames(t)
}

// visit declares the unnamed types in n, which is a part of field. Such a type gets the wanted name, if that is free.
func (p *goPackage) visit(n, field *layout.Node, wanted string) {
	shape := clientgen.Shape(n)
	if shape.Kind == layout.Struct && p.catalogue.Lookup(shape) != nil {
		return
	}
	for _, part := range shape.Fields {
		p.visit(part, field, wanted+pascalCase(part.Name))
	}
	if shape.Key != nil {
		p.visit(shape.Key, field, wanted+"Key")
	}
	if shape.Elem != nil {
		p.visit(shape.Elem, field, wanted)
	}
	switch {
	case shape.Kind == layout.Array && !isHuge(shape):
		p.useArray(shape.Len)
	case shape.Kind == layout.Union:
		p.visitUnion(shape, field)
	case shape.Kind == layout.Map && !isComparable(shape.Key):
		p.report(field, "C# cannot compare the keys of this map; use a smaller key, such as a number or a string")
	case (shape.Kind == layout.Struct || shape.Kind == layout.Enum) && p.lookup(shape) == nil:
		t := &namedType{name: p.scope.Claim(wanted), shape: shape}
		p.types[p.identity(shape)] = t
		p.declared = append(p.declared, t)
		p.visitType(t)
	}
}

// visitUnion makes the members of a union implement its interface.
func (p *goPackage) visitUnion(union, field *layout.Node) {
	memberOfType := map[string]string{}
	for _, member := range union.Fields {
		memberType := p.typeOf(member)
		if strings.HasSuffix(memberType, "?") || memberOfType[memberType] != "" {
			p.report(field, "C# cannot tell the union's member %s from nil or from another member; wrap it in a struct",
				member.Name)
		}
		memberOfType[memberType] = member.Name
		if t := p.lookup(union); t != nil && isInterface(union) {
			implementer := p.lookup(clientgen.Shape(member))
			implementer.unions = append(implementer.unions, t.name)
		}
	}
}

// inheritedNames lists the members that a generated struct has, or may have, apart from its fields.
const inheritedNames = "Deconstruct Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString"

// memberNames returns the name of each field of a struct. A field whose name C# forbids there gets Value after it.
func memberNames(t *namedType) []string {
	scope := clientgen.Scope{t.name: true}
	for name := range strings.FieldsSeq(inheritedNames) {
		scope[name] = true
	}
	var goNames []string
	for _, field := range t.shape.Fields {
		goNames = append(goNames, field.Name)
	}
	return claimAll(scope, goNames, "Value")
}

// claimAll returns the C# name for each Go name. The names that need no change choose first, and a name that is taken
// gets a suffix, a number or both.
func claimAll(scope clientgen.Scope, goNames []string, suffix string) []string {
	names := make([]string, len(goNames))
	for i, name := range goNames {
		if name == pascalCase(name) && !scope[name] {
			names[i] = scope.Claim(name)
		}
	}
	for i, goName := range goNames {
		name := pascalCase(goName)
		if scope[name] {
			name += suffix
		}
		if names[i] == "" {
			names[i] = scope.Claim(name)
		}
	}
	return names
}
