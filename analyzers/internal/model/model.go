// Package model gives the analyzers the generator's own view of a package.
package model

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/schema"
)

// Analyzer runs [schema.Check], and reports nothing itself.
var Analyzer = &analysis.Analyzer{
	Name:             "netgenmodel",
	Doc:              "build the model of a package's //net: directives",
	ResultType:       reflect.TypeFor[*Result](),
	RunDespiteErrors: true,
	Run: func(pass *analysis.Pass) (any, error) {
		pkg, problems := schema.Check(schema.Source{Fset: pass.Fset, Files: pass.Files, Types: pass.Pkg, TypeErrors: pass.TypeErrors})
		return &Result{pkg, problems}, nil
	},
}

// Result is a package's model and its mistakes.
type Result struct {
	*schema.Package
	Problems []schema.Problem
}

// Of returns the result for a pass that requires [Analyzer].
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
	return []analysis.SuggestedFix{{Message: message, TextEdits: []analysis.TextEdit{{Pos: pos, End: end, NewText: []byte(text)}}}}
}
