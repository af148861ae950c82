package load

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/schema"
)

// maxVerifyErrors is the most errors that Verify returns. One cause, such as a redeclared builtin, can give hundreds.
const maxVerifyErrors = 5

// Verify type-checks output as the package's generated file, and returns the errors in that file. The
// package's tests are checked with it, because a test may declare a name that clashes with the output.
func (p *Package) Verify(output []byte) []Diagnostic {
	name := filepath.Join(p.Dir, schema.GeneratedFile)
	file, err := parser.ParseFile(p.Fset, name, output, parser.SkipObjectResolution)
	if err != nil {
		return []Diagnostic{AtTop(name, err.Error())}
	}
	var found []Diagnostic
	// reported is true if the type checker's previous error was added to found.
	reported := false
	config := types.Config{Importer: p.imports, Error: func(err error) {
		typeErr, _ := errors.AsType[types.Error](err)
		// An error that starts with a tab continues the previous error. It locates the other declaration of a name.
		if detail, ok := strings.CutPrefix(typeErr.Msg, "\t"); ok {
			if reported {
				otherFile := filepath.Base(p.Fset.Position(typeErr.Pos).Filename)
				found[len(found)-1].Message += "; " + detail + " in " + otherFile
			}
			return
		}
		inOutput := file.FileStart <= typeErr.Pos && typeErr.Pos <= file.FileEnd
		// An import that is not vendored is no error here. go mod vendor copies a package only once a file
		// imports it, so the generated file must be written first.
		reported = inOutput && len(found) < maxVerifyErrors && !strings.Contains(typeErr.Msg, errNotVendored.Error())
		if reported {
			message := "the generated code would not compile, so it was not written: " + typeErr.Msg
			found = append(found, AtTop(name, message))
		}
	}}
	// Every error has already gone to config.Error.
	_, _ = config.Check(p.Types.Path(), p.Fset, slices.Concat(p.Files, p.tests, []*ast.File{file}), nil)
	return found
}
