// Package model gives the analyzers the generator's own view of a package.
package model

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/internal/builds"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer runs [schema.Check], and reports nothing itself.
var Analyzer = &analysis.Analyzer{
	Name:             "netgenmodel",
	Doc:              "build the model of a package's //net: directives",
	ResultType:       reflect.TypeFor[*Result](),
	RunDespiteErrors: true,
	Run: func(pass *analysis.Pass) (any, error) {
		excluded, err := parseExcluded(pass)
		if err != nil {
			return nil, err
		}
		pkg, problems := schema.Check(schema.Source{
			Fset:       pass.Fset,
			Files:      pass.Files,
			Types:      pass.Pkg,
			TypeErrors: pass.TypeErrors,
			Excluded:   excluded,
		})
		return &Result{pkg, problems}, nil
	},
}

// parseExcluded parses the package's files that only other builds include. It parses nothing for a package
// that does not use netgen, as most dependencies do not.
func parseExcluded(pass *analysis.Pass) ([]*ast.File, error) {
	if !slices.ContainsFunc(pass.Files, func(file *ast.File) bool { return usesNetgen(pass, file) }) {
		return nil, nil
	}
	var files []*ast.File
	for _, name := range pass.IgnoredFiles {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := pass.ReadFile(name)
		if err != nil {
			return nil, err
		}
		// A syntax error is ignored here, because a build that includes the file will report it.
		file, _ := parser.ParseFile(pass.Fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		inPackage := file.Name.Name == pass.Pkg.Name() && !builds.Ignored(builds.Constraint(name, file))
		if inPackage || filepath.Base(name) == schema.LockFile {
			files = append(files, file)
		}
	}
	return files, nil
}

// usesNetgen reports whether a file has a directive, or is one that netgen writes.
func usesNetgen(pass *analysis.Pass, file *ast.File) bool {
	name := FileName(pass, file.FileStart)
	hasDirective := func(group *ast.CommentGroup) bool { return slices.ContainsFunc(group.List, schema.IsDirective) }
	return name == schema.GeneratedFile || name == schema.LockFile || slices.ContainsFunc(file.Comments, hasDirective)
}

// Result is a package's model and its mistakes.
type Result struct {
	*schema.Package
	Problems []schema.Problem
}

// Of returns the [Result] for the package of a pass. The pass's analyzer must list [Analyzer] in its Requires.
func Of(pass *analysis.Pass) *Result { return pass.ResultOf[Analyzer].(*Result) }

// FileName returns the base name of the file that pos is in.
func FileName(pass *analysis.Pass, pos token.Pos) string {
	return filepath.Base(pass.Fset.PositionFor(pos, false).Filename)
}

// IsTest reports whether a file is a test.
func IsTest(pass *analysis.Pass, file *ast.File) bool {
	return strings.HasSuffix(FileName(pass, file.FileStart), "_test.go")
}

// IsGenerated reports whether pos is in netgen's output.
func IsGenerated(pass *analysis.Pass, pos token.Pos) bool {
	return FileName(pass, pos) == schema.GeneratedFile
}

// FileOf returns the file that pos is in, or nil.
func FileOf(pass *analysis.Pass, pos token.Pos) *ast.File {
	for _, file := range pass.Files {
		if file.FileStart <= pos && pos <= file.FileEnd {
			return file
		}
	}
	return nil
}

// ModuleOf returns the path of the pass's module, which is empty for the standard library.
func ModuleOf(pass *analysis.Pass) string {
	if pass.Module == nil || pass.Module.Path == "std" || pass.Module.Path == "cmd" {
		return ""
	}
	return pass.Module.Path
}

// Within reports whether an import path is root or is below it.
func Within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

// Replace returns a fix that replaces one stretch of source.
func Replace(message string, pos, end token.Pos, text string) []analysis.SuggestedFix {
	edit := analysis.TextEdit{Pos: pos, End: end, NewText: []byte(text)}
	return []analysis.SuggestedFix{{Message: message, TextEdits: []analysis.TextEdit{edit}}}
}
