// Package builds works out which builds include a Go file. A build is a platform, a cgo setting and a
// set of tags.
//
// A nil [constraint.Expr] stands for a file that every build includes.
package builds

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Constraint returns the condition for a file to be built, from its name, its comments and any use of cgo.
func Constraint(path string, file *ast.File) constraint.Expr {
	parts := append(nameConstraints(path), commentConstraint(file))
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		parts = append(parts, &constraint.TagExpr{Tag: "cgo"})
	}
	return And(parts...)
}

// commentConstraint reads a file's //go:build line. If there is none it reads the older +build lines, as
// the go command does.
func commentConstraint(file *ast.File) constraint.Expr {
	var older []constraint.Expr
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			if err != nil {
				continue
			}
			if constraint.IsGoBuild(comment.Text) {
				return expr
			}
			older = append(older, expr)
		}
	}
	return And(older...)
}

// nameConstraints reads the suffixes of a name such as poll_linux_arm.go.
func nameConstraints(path string) []constraint.Expr {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	words := strings.Split(stem, "_")[1:]
	last := len(words) - 1
	switch {
	case last >= 1 && isOS(words[last-1]) && isPlatform(words[last]) && !isOS(words[last]):
		return []constraint.Expr{&constraint.TagExpr{Tag: words[last-1]}, &constraint.TagExpr{Tag: words[last]}}
	case last >= 0 && isPlatform(words[last]):
		return []constraint.Expr{&constraint.TagExpr{Tag: words[last]}}
	default:
		return nil
	}
}

// isPlatform reports whether a word is a GOOS or a GOARCH. Package go/build does not export its lists, so
// this asks whether the word, as the suffix of a file's name, would exclude the file.
func isPlatform(word string) bool {
	return !strings.Contains(word, "_") && !matches(build.Context{}, "file_"+word+".go", "")
}

// isOS reports whether a word is a GOOS.
func isOS(word string) bool {
	return !strings.Contains(word, "_") && !matches(build.Context{GOARCH: "amd64"}, "file_"+word+"_amd64.go", "")
}

// matches reports whether a context would build a file that has the given name and starts with header.
func matches(context build.Context, name, header string) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(header + "\n\npackage p")), nil
	}
	match, _ := context.MatchFile("", name) // reading a string cannot fail
	return match
}

// And returns the condition that all of exprs hold.
func And(exprs ...constraint.Expr) constraint.Expr {
	return join(exprs, func(x, y constraint.Expr) constraint.Expr { return &constraint.AndExpr{X: x, Y: y} })
}

// Or returns the condition that at least one of exprs holds. exprs must not be empty.
func Or(exprs ...constraint.Expr) constraint.Expr {
	if slices.Contains(exprs, nil) {
		return nil
	}
	return join(exprs, func(x, y constraint.Expr) constraint.Expr { return &constraint.OrExpr{X: x, Y: y} })
}

// join combines conditions with an operator, and leaves out the nil and the repeated conditions.
func join(exprs []constraint.Expr, operator func(x, y constraint.Expr) constraint.Expr) constraint.Expr {
	var joined constraint.Expr
	seen := map[string]bool{}
	for _, expr := range exprs {
		if expr == nil || seen[expr.String()] {
			continue
		}
		seen[expr.String()] = true
		if joined == nil {
			joined = expr
		} else {
			joined = operator(joined, expr)
		}
	}
	return joined
}

// ignoreTag is the tag that, by convention, no build sets.
const ignoreTag = "ignore"

// Ignored reports whether a condition requires the ignore tag, which means that no build includes the file.
func Ignored(expr constraint.Expr) bool {
	switch expr := expr.(type) {
	case *constraint.TagExpr:
		return expr.Tag == ignoreTag
	case *constraint.AndExpr:
		return Ignored(expr.X) || Ignored(expr.Y)
	case *constraint.OrExpr:
		return Ignored(expr.X) && Ignored(expr.Y)
	default:
		return false
	}
}
