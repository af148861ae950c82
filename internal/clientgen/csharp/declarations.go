package csharp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// This file declares the structs, the enums and the interfaces of unions.

func (p *goPackage) declareType(t *namedType) string {
	comment := t.shape.Source.TypeDoc
	switch t.shape.Kind {
	case layout.Union:
		return documented(comment, block(p.access+" partial interface "+t.name))
	case layout.Enum:
		return documented(comment, spacedBlock(p.access+" enum "+t.name+" : "+leafType(t.shape), constants(t.shape)...))
	}
	interfaces := slices.Compact(slices.Sorted(slices.Values(t.unions)))
	members := slices.Concat(p.fields(t), p.vectorMembers(t))
	if isComparable(t.shape) {
		interfaces = append(interfaces, "global::System.IEquatable<"+t.name+">")
		members = append(members, equalityMembers(t)...)
	}
	heading := p.access + " partial struct " + t.name
	if len(interfaces) > 0 {
		heading += " : " + strings.Join(interfaces, ", ")
	}
	return documented(comment, spacedBlock(heading, members...))
}

func constants(enum *layout.Node) (members []string) {
	var goNames []string
	for _, constant := range enum.Constants {
		goNames = append(goNames, constant.Name)
	}
	names := claimAll(clientgen.Scope{}, goNames, "")
	for i, value := range constantValues(enum) {
		constant := enum.Constants[i]
		comment := enum.Source.ConstantDocs[constant.Name]
		if enum.Type == "string" {
			comment = strings.TrimSpace(comment + "\nIn Go this is " + constant.Value + ".")
		}
		members = append(members, documented(comment, names[i]+" = "+value+","))
	}
	return members
}

// constantValues returns the number of each constant. In an enum of strings, only the empty string is 0.
func constantValues(enum *layout.Node) (values []string) {
	first := 1
	if enum.Constants[0].Value == `""` {
		first = 0
	}
	for i, constant := range enum.Constants {
		if enum.Type == "string" {
			constant.Value = strconv.Itoa(first + i)
		}
		values = append(values, constant.Value)
	}
	return values
}

// fields declares the fields of a struct. A string is a property, so that it is never null.
func (p *goPackage) fields(t *namedType) (members []string) {
	scope := clientgen.Scope{t.name: true}
	for _, name := range t.members {
		scope[name] = true
	}
	for i, field := range t.shape.Fields {
		name := t.members[i]
		if clientgen.Shape(field).Kind != layout.String {
			members = append(members, documented(field.Source.Doc, "public "+p.typeOf(field)+" "+name+";"))
			continue
		}
		store := scope.Claim("_" + clientgen.CamelCase(name))
		property := fmt.Sprintf(`public string %s { readonly get => %s ?? ""; set => %[2]s = value; }`, name, store)
		members = append(members, documented(field.Source.Doc, property)+"\nprivate string? "+store+";")
	}
	return members
}

// maxComponents is the most fields in a struct that counts as a vector.
const maxComponents = 4

// vectorMembers returns the members that convert a small struct of numbers to and from an engine's own types.
func (p *goPackage) vectorMembers(t *namedType) []string {
	isOther := func(field *layout.Node) bool {
		return !slices.Contains([]layout.Kind{layout.Int, layout.Float, layout.Grid, layout.Angle}, field.Kind)
	}
	if len(t.members) < 2 || len(t.members) > maxComponents || slices.ContainsFunc(t.shape.Fields, isOther) {
		return nil
	}
	scope := clientgen.Scope{}
	var parameters, outputs, stores, loads []string
	for i, member := range t.members {
		name := scope.Claim(escape(clientgen.CamelCase(member)))
		parameters = append(parameters, p.typeOf(t.shape.Fields[i])+" "+name)
		outputs = append(outputs, "out "+parameters[i])
		stores = append(stores, "this."+member+" = "+name+";")
		loads = append(loads, name+" = this."+member+";")
	}
	return append([]string{
		block(call("public "+t.name, parameters...), stores...),
		block(call("public readonly void Deconstruct", outputs...), loads...),
	}, numericsConversions(t)...)
}

// numericsConversions returns the conversions between a struct of float32 axes and the types of System.Numerics.
func numericsConversions(t *namedType) (operators []string) {
	axes := []string{"X", "Y", "Z", "W"}[:len(t.members)]
	var ours, theirs []string
	for i, axis := range axes {
		if !slices.Contains(t.members, axis) || t.shape.Fields[i].Type != "float32" {
			return nil
		}
		ours = append(ours, "v."+t.members[i])
		theirs = append(theirs, "v."+axis)
	}
	others := []string{"global::System.Numerics.Vector" + integer(len(axes))}
	if len(axes) == maxComponents {
		others = append(others, "global::System.Numerics.Quaternion")
	}
	const format = "public static implicit operator %s(%s v) =>\n    %s;"
	for _, other := range others {
		operators = append(operators,
			fmt.Sprintf(format, other, t.name, call("new "+other, theirs...)),
			fmt.Sprintf(format, t.name, other, call("new "+t.name, ours...)))
	}
	return operators
}

// equalityMembers returns an equality that needs no reflection, so that the struct can be a dictionary's key.
func equalityMembers(t *namedType) []string {
	comparisons := []string{"true"}
	hash := []string{"global::System.HashCode hash = default;"}
	for i, member := range t.members {
		comparisons = append(comparisons[:i], "this."+member+".Equals(other."+member+")")
		hash = append(hash, "hash.Add(this."+member+");")
	}
	equals := " " + strings.Join(comparisons, " && ")
	if !fitsOneLine(equals) {
		equals = "\n" + indent(strings.Join(comparisons, "\n&& "))
	}
	return append(
		equalityOperators(t.name),
		"public readonly bool Equals("+t.name+" other) =>"+equals+";",
		block("public override readonly int GetHashCode()", append(hash, "return hash.ToHashCode();")...))
}

// equalityOperators returns the members that follow from a struct's method Equals.
func equalityOperators(name string) []string {
	return []string{
		fmt.Sprintf("public static bool operator ==(%s a, %[1]s b) => a.Equals(b);", name),
		fmt.Sprintf("public static bool operator !=(%s a, %[1]s b) => !a.Equals(b);", name),
		"public override readonly bool Equals(object? obj) => obj is " + name + " other && Equals(other);",
	}
}
