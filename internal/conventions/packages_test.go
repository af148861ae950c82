package conventions

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestEachPublicPackageHasADocCommentAndAnExampleThatRuns(t *testing.T) {
	private := regexp.MustCompile(`/(internal|examples|cmd|docs|golden)(/|$)`)
	pkgs := loadPackages(t, packages.NeedName|packages.NeedFiles)
	pkgs = slices.DeleteFunc(pkgs, func(pkg *packages.Package) bool { return private.MatchString(pkg.PkgPath) })
	if len(pkgs) == 0 {
		t.Fatal("no packages were found")
	}

	for _, pkg := range pkgs {
		files := parseFolder(t, pkg.Dir)
		documentsPackage := func(f *ast.File) bool { return strings.HasPrefix(f.Doc.Text(), "Package "+pkg.Name+" ") }
		if !slices.ContainsFunc(files, documentsPackage) {
			t.Errorf("%s has no doc comment", pkg.PkgPath)
		}
		if !slices.ContainsFunc(doc.Examples(files...), func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("%s has no Example with an output", pkg.PkgPath)
		}
	}
}

// parseFolder parses every Go file in a folder, including tests and files for other platforms.
func parseFolder(t *testing.T, dir string) (files []*ast.File) {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}
