package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/schema"
)

// guardWriter writes the code that needs Go types: the structs of inline fields, and the guards against stale code.
// A guard is a copy of a type's declaration, which
// is used in such a way that the generated file stops compiling when the type changes.
type guardWriter struct {
	*generator
	// source has the Go types, which the layout model lacks.
	source *schema.Package
}

// declareGuards declares a guard for every named type that a layout was made from.
func (g guardWriter) declareGuards() {
	seen := map[string]bool{}
	for _, s := range g.source.Structs {
		for _, t := range s.Reached {
			name := types.TypeString(t, nil)
			if seen[name] || !g.nameable(t) {
				continue
			}
			seen[name] = true
			guard := g.guard(t)
			if len(guard) == 0 {
				continue
			}
			shortName := types.TypeString(t, func(*types.Package) string { return "" })
			comment := "If this does not compile, " + shortName + " has changed: run go generate."
			g.declare(comment, jen.Custom(jen.Options{Separator: "\n"}, guard...))
		}
	}
}

// guard returns the declarations that stop compiling when t changes. There may be none.
func (g guardWriter) guard(t types.Type) block {
	fields, isStruct := t.Underlying().(*types.Struct)
	canCopy := g.nameable(t.Underlying()) && !g.variesByPlatform(t)
	switch {
	case canCopy && isStruct:
		// var _ = wire.RunGoGenerate[struct{ ... }](T{})
		function := g.wire("RunGoGenerate").Index(g.structCode(fields))
		return block{jen.Var().Id("_").Op("=").Add(function).Call(g.typeCode(t).Values())}
	case canCopy:
		// var _ = (*Underlying)((*T)(nil))
		toUnderlying := jen.Parens(jen.Op("*").Add(g.typeCode(t.Underlying())))
		nilPointer := jen.Parens(jen.Op("*").Add(g.typeCode(t))).Call(jen.Nil())
		return block{jen.Var().Id("_").Op("=").Add(toUnderlying).Call(nilPointer)}
	case isStruct:
		return g.fieldGuards(t, fields)
	default:
		return nil
	}
}

// fieldGuards returns one guard for the type of each field that is sent. It is used when the generated file
// cannot repeat the struct's whole declaration.
func (g guardWriter) fieldGuards(t types.Type, fields *types.Struct) block {
	var guards block
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if !field.Exported() || strings.Contains(fields.Tag(i), `net:"-"`) || !g.nameable(field.Type()) {
			continue
		}
		// var _ *FieldType = &(&T{}).Field
		pointerType := jen.Op("*").Add(g.typeCode(field.Type()))
		address := jen.Op("&").Parens(jen.Op("&").Add(g.typeCode(t)).Values()).Dot(field.Name())
		guards = append(guards, jen.Var().Id("_").Add(pointerType).Op("=").Add(address))
	}
	return guards
}

// variesByPlatform reports whether t is declared in a file that has a build constraint. Another build
// may then declare t with different local fields.
func (g guardWriter) variesByPlatform(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && slices.ContainsFunc(g.source.Constrained, func(file *ast.File) bool {
		return file.FileStart <= named.Obj().Pos() && named.Obj().Pos() < file.FileEnd
	})
}

// structCode returns a struct type with one field on each line, tags included.
func (g guardWriter) structCode(fields *types.Struct) *jen.Statement {
	var list block
	for i := range fields.NumFields() {
		field := fields.Field(i)
		code := jen.Null()
		if !field.Embedded() {
			code.Id(field.Name())
		}
		code.Add(g.typeCode(field.Type()))
		if tag := fields.Tag(i); tag != "" {
			code.Add(stringLiteral(tag))
		}
		list = append(list, code)
	}
	return jen.Struct(list...)
}

// typeCode writes a type as go/types prints it, and imports the packages that it mentions.
func (g guardWriter) typeCode(t types.Type) *jen.Statement {
	// The marker stands for the name of each other package. No type contains it, because tags are printed quoted.
	const marker = "\x00"
	var packages []*types.Package
	text := types.TypeString(t, func(p *types.Package) string {
		if p == g.source.Types {
			return ""
		}
		packages = append(packages, p)
		return marker
	})

	endsName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	parts := strings.Split(text, marker+".")
	code := jen.Id(parts[0])
	for i, part := range parts[1:] {
		end := strings.IndexFunc(part+" ", endsName)
		code.Add(g.qual(packages[i].Path(), packages[i].Name(), part[:end])).Id(part[end:])
	}
	return code
}

// nameable reports whether the generated file is allowed to mention every name in t.
func (g guardWriter) nameable(t types.Type) bool {
	var parts []types.Type
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid
	case interface { // a named type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if !g.visible(t.Obj()) || !g.importable(t.Obj().Pkg()) || strings.HasPrefix(t.Obj().Name(), "_Ctype_") {
			return false
		}
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	case *types.Signature:
		parts = []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		return membersNameable(g, slices.Collect(t.Fields()))
	case *types.Interface:
		if !membersNameable(g, slices.Collect(t.ExplicitMethods())) {
			return false
		}
		parts = slices.Collect(t.EmbeddedTypes())
	default:
		return false
	}
	return !slices.ContainsFunc(parts, func(part types.Type) bool { return !g.nameable(part) })
}

func membersNameable[T types.Object](g guardWriter, members []T) bool {
	return !slices.ContainsFunc(members, func(m T) bool { return !g.visible(m) || !g.nameable(m.Type()) })
}

func (g guardWriter) visible(object types.Object) bool {
	return object.Pkg() == nil || object.Pkg() == g.source.Types || token.IsExported(object.Name())
}

// importable reports whether the go command's rules for vendor and internal directories let the
// generated file import pkg.
func (g guardWriter) importable(pkg *types.Package) bool {
	if pkg == nil || pkg == g.source.Types {
		return true
	}
	path := "/" + pkg.Path() + "/"
	if strings.HasPrefix(path, "/vendor/") {
		return false
	}
	internal := strings.LastIndex(path, "/internal/")
	if internal < 0 {
		return true
	}
	// If "internal" starts the path, the package is internal to the standard library and cannot be imported.
	return internal > 0 && strings.HasPrefix("/"+g.source.Types.Path()+"/", path[:internal+1])
}
