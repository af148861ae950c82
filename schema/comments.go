package schema

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file copies the comments of types, fields and constants into a layout, for clients in other languages.

func (c *checker) documentType(n *layout.Node, object *types.TypeName) {
	n.Source.TypeDoc = c.docOf(object)
	if object.Pkg() != nil {
		n.Source.TypePackage = object.Pkg().Path()
	}
}

func (c *checker) documentField(n *layout.Node, field *types.Var, at site) {
	position := c.Fset.Position(at.pos)
	n.Source.Doc = c.docOf(field)
	n.Source.File = position.Filename
	n.Source.Line = position.Line
	n.Source.Column = position.Column
}

// docOf returns the comment of a type, a field or a constant, without any directives. It returns "" if there is none.
func (c *checker) docOf(object types.Object) string {
	pkg := object.Pkg()
	if c.docs == nil {
		c.docs = map[*types.Package]map[token.Pos]string{}
	}
	if c.docs[pkg] == nil {
		c.docs[pkg] = commentsByName(c.filesOf(pkg))
	}
	return c.docs[pkg][object.Pos()]
}

func (c *checker) filesOf(pkg *types.Package) []*ast.File {
	switch {
	case pkg == c.Types:
		return c.Files
	case pkg == nil || c.ImportedFiles == nil:
		return nil
	default:
		return c.ImportedFiles(pkg.Path())
	}
}

// commentsByName returns the comments of the top-level types and constants and of their fields, by the position of
// the name. A comment at the end of a line counts if there is none above.
func commentsByName(files []*ast.File) map[token.Pos]string {
	comments := map[token.Pos]string{}
	record := func(names []*ast.Ident, above, beside *ast.CommentGroup) {
		for _, name := range names {
			comments[name.Pos()] = strings.TrimSpace(cmp.Or(above, beside).Text())
		}
	}
	for _, file := range files {
		// ungrouped is the comment of the current declaration, unless that has parentheses.
		var ungrouped *ast.CommentGroup
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				return false
			case *ast.GenDecl:
				ungrouped = nil
				if !node.Lparen.IsValid() {
					ungrouped = node.Doc
				}
				return node.Tok == token.TYPE || node.Tok == token.CONST
			case *ast.TypeSpec:
				record([]*ast.Ident{node.Name}, cmp.Or(node.Doc, ungrouped), node.Comment)
			case *ast.ValueSpec:
				record(node.Names, cmp.Or(node.Doc, ungrouped), node.Comment)
			case *ast.Field:
				record(fieldNames(node), node.Doc, node.Comment)
			}
			return true
		})
	}
	return comments
}

// fieldNames returns the names of a field. An embedded field is named by one of the identifiers in its type.
func fieldNames(field *ast.Field) []*ast.Ident {
	if len(field.Names) > 0 {
		return field.Names
	}
	var names []*ast.Ident
	for node := range ast.Preorder(field.Type) {
		if name, isName := node.(*ast.Ident); isName {
			names = append(names, name)
		}
	}
	return names
}
