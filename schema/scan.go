package schema

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"io"
	"slices"
	"strings"
)

// scan finds the directives in a file and attaches each to its declaration.
func (c *checker) scan(file *ast.File) {
	if c.constrained(file) {
		c.pkg.Constrained = append(c.pkg.Constrained, file)
	}
	hosts := commentHosts(file)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !IsDirective(comment) || c.inTestFile(comment.Pos()) && DeclaresStruct(comment) {
				continue
			}
			d, errs := parseDirective(comment.Text)
			for _, err := range errs {
				c.report(comment.Pos(), "%v", err)
			}
			if d != nil {
				d.comment = comment
				c.attach(d, hosts[group], len(errs) == 0)
			}
		}
	}
}

// commentHosts maps each comment that can hold a directive to what it documents.
func commentHosts(file *ast.File) map[*ast.CommentGroup]ast.Node {
	hosts := map[*ast.CommentGroup]ast.Node{}
	for _, group := range file.Comments {
		if group.Pos() < file.Package {
			hosts[group] = file
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			hosts[decl.Doc] = decl
		case *ast.GenDecl:
			if len(decl.Specs) == 1 {
				hosts[decl.Doc] = decl.Specs[0]
			}
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					hosts[spec.Doc] = spec
				case *ast.ImportSpec:
					hosts[spec.Doc], hosts[spec.Comment] = spec, spec
				}
			}
		}
	}
	return hosts
}

func targetOf(host ast.Node) Target {
	switch host.(type) {
	case *ast.File:
		return OnPackage
	case *ast.FuncDecl:
		return OnFunction
	case *ast.ImportSpec:
		return OnImport
	case *ast.TypeSpec:
		return OnStruct
	default:
		return ""
	}
}

func (c *checker) attach(d *directive, host ast.Node, parsed bool) {
	pos, name := d.comment.Pos(), directivePrefix+d.spec.Name
	if targetOf(host) != d.spec.Target {
		place := "directly above a top-level " + string(d.spec.Target)
		switch d.spec.Target {
		case OnPackage:
			place = "above the package clause"
		case OnImport:
			place = "on an import line"
		case OnStruct:
			place += " (one type, with no blank line between; fields take a `net:\"...\"` tag)"
		}
		c.report(pos, "%s has no effect here: it goes %s", name, place)
		return
	}
	switch host := host.(type) {
	case *ast.File:
		if parsed {
			c.setLayer(d, pos)
		}
	case *ast.FuncDecl:
		c.pkg.Predicted = append(c.pkg.Predicted, host)
	case *ast.ImportSpec:
		c.pkg.Debts = append(c.pkg.Debts, Debt{Import: host, Comment: d.comment, Reason: d.text})
	case *ast.TypeSpec:
		if first := c.Types.Scope().Lookup(host.Name.Name); first != nil && first.Pos() != host.Name.Pos() {
			c.report(host.Name.Pos(), "%s is already declared in %s; rename one of them", first.Name(), c.fileName(first.Pos()))
			return
		}
		s := c.declare(host.Name.Name, host.Name.Pos())
		if s == nil {
			return
		}
		if s.directives[d.spec.Name] != nil {
			c.report(pos, "%s has %s twice; put all its arguments on one line", s.Name, name)
			return
		}
		s.directives[d.spec.Name] = d
	}
}

func (c *checker) setLayer(d *directive, pos token.Pos) {
	if len(d.args) != 1 {
		c.report(pos, "//net:layer takes one of gameplay, contracts or adapter")
		return
	}
	for layer := range d.args {
		if c.pkg.Layer != "" && c.pkg.Layer != layer {
			c.report(pos, "another file puts this package in the %s layer; a package is in one", c.pkg.Layer)
			return
		}
		c.pkg.Layer = layer
	}
}

// constrained reports whether a file has a build constraint, in a comment or in its name.
func (c *checker) constrained(file *ast.File) bool {
	for _, group := range file.Comments {
		if group.Pos() < file.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) }) {
			return true
		}
	}
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	everywhere, _ := nowhere.MatchFile("", c.fileName(file.Package))
	return !everywhere
}
