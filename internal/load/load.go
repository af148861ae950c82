// Package load finds and type-checks the packages that netgen works on. It ignores their generated
// files, so that stale output never blocks a new run.
package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/netgen-go/netgen/schema"
)

// Package is a package that has directives, or that has a file which netgen wrote.
type Package struct {
	schema.Source
	Dir string
	// Errors lists the problems that make the source unfit to check, such as syntax errors.
	Errors []Diagnostic
	// Warnings has an entry for each directive in a file that this build leaves out, and for each import that is
	// not vendored.
	Warnings []Diagnostic
	// Reserved lists the package-level names in the files that this build leaves out.
	Reserved []string
	// Downloaded is true if the package is in the module cache, which must not be written to.
	Downloaded bool

	// loader can load the package again in another build.
	loader loader
	// imports holds the package itself and all of its dependencies.
	imports importer
	// sources lists the package's files in every build, without its tests and the files that netgen writes.
	sources []source
	// tests lists the test files that share the package's scope.
	tests []*ast.File
}

// loader holds the settings for loading packages that are the same in every build.
type loader struct {
	// dir is the directory in which the go command runs.
	dir string
	// moduleCache is the value of GOMODCACHE.
	moduleCache string
}

const (
	wirePath     = schema.Module + "/runtime/wire"
	protocolPath = schema.Module + "/runtime/protocol"
	worldPath    = schema.Module + "/runtime/world"
)

// Diagnostic is a message about a place in a file.
type Diagnostic struct {
	Position token.Position
	Message  string
}

// AtTop returns a diagnostic about a whole file, which is placed at the file's first line.
func AtTop(path, message string) Diagnostic {
	return Diagnostic{token.Position{Filename: path, Line: 1, Column: 1}, message}
}

// Packages loads the packages that patterns match, from the directory dir.
func Packages(ctx context.Context, dir string, patterns ...string) ([]*Package, error) {
	config := &packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedName | packages.NeedFiles}
	targets, err := find(config, patterns)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	command := exec.CommandContext(ctx, "go", "env", "GOMODCACHE")
	command.Dir = dir
	moduleCache, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	return loader{dir, strings.TrimSpace(string(moduleCache))}.load(config, targets)
}

// load type-checks the targets, in the build that config chooses.
func (l loader) load(config *packages.Config, targets []*packages.Package) ([]*Package, error) {
	config.Dir = l.dir
	config.Fset = token.NewFileSet()
	config.Overlay = map[string][]byte{}
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedImports |
		packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax
	// Generated code imports these packages, even if the source does not.
	roots := []string{wirePath, protocolPath, worldPath}
	// An overlay hides each old generated file. The go command allows no overlay in the module cache, so
	// a generated file in the cache is replaced by an empty one when it is parsed.
	emptied := map[string][]byte{}
	for _, target := range targets {
		roots = append(roots, target.PkgPath)
		output := filepath.Join(target.Dir, schema.GeneratedFile)
		if l.downloaded(target.Dir) {
			emptied[output] = []byte("package " + target.Name)
		} else {
			config.Overlay[output] = []byte("//go:build ignore\n\npackage ignore\n")
		}
	}
	config.ParseFile = func(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
		if empty, ok := emptied[name]; ok {
			text = empty
		}
		return parseDeclarations(fset, name, text)
	}
	loaded, err := packages.Load(config, roots...)
	if err != nil {
		return nil, fmt.Errorf("load packages: %w", err)
	}
	all := importer{}
	for pkg := range packages.Postorder(loaded) {
		all[pkg.PkgPath] = pkg
	}
	if wire := all[wirePath]; wire == nil || len(wire.GoFiles) == 0 {
		advice := "go get -tool " + schema.Module + "/cmd/netgen"
		if notVendored(wire) {
			advice += ", and then " + vendorCommand
		}
		return nil, errors.New("this module does not depend on the netgen runtime; run: " + advice)
	}
	var result []*Package
	for _, target := range targets {
		pkg, err := l.newPackage(config.Fset, target.Dir, all[target.PkgPath], all)
		if err != nil {
			return nil, err
		}
		result = append(result, pkg)
	}
	return result, nil
}

func (l loader) downloaded(dir string) bool {
	within, err := filepath.Rel(l.moduleCache, dir)
	return err == nil && filepath.IsLocal(within)
}

// find lists the matching packages that have a directive or a generated file.
func find(config *packages.Config, patterns []string) ([]*packages.Package, error) {
	if at := slices.IndexFunc(patterns, func(p string) bool { return strings.HasSuffix(p, ".go") }); at >= 0 {
		return nil, fmt.Errorf("%s: netgen takes packages, such as . or ./..., and not files", patterns[at])
	}
	listed, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("list packages: %w", err)
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("%s matches no packages; run netgen inside a Go module", strings.Join(patterns, " "))
	}
	var targets []*packages.Package
	var errs []error
	for _, pkg := range listed {
		if len(pkg.GoFiles)+len(pkg.IgnoredFiles) == 0 && len(pkg.Errors) > 0 {
			errs = append(errs, errors.New(pkg.Errors[0].Msg))
			continue
		}
		relevant, err := usesNetgen(pkg.Dir)
		errs = append(errs, err)
		if relevant {
			targets = append(targets, pkg)
		}
	}
	slices.SortFunc(targets, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	return targets, errors.Join(errs...)
}

// usesNetgen reports whether a folder has a directive, or a file that netgen writes.
func usesNetgen(dir string) (bool, error) {
	files, err := goFiles(dir)
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			return false, err
		}
		base := filepath.Base(name)
		if base == schema.GeneratedFile || base == schema.LockFile || bytes.Contains(text, []byte("//net:")) {
			return true, nil
		}
	}
	return false, err
}

// goFiles lists the files that the go command could build in some configuration.
func goFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && strings.HasSuffix(name, ".go") && name[0] != '.' && name[0] != '_' {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, err
}

// parseDeclarations parses a file and drops its function bodies. No layout depends on a function body,
// and the bodies are most of the work of type-checking.
func parseDeclarations(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				fn.Body = nil
			}
		}
	}
	return file, err
}

func (l loader) newPackage(fset *token.FileSet, dir string, pkg *packages.Package, all importer) (*Package, error) {
	p := &Package{
		Source:     schema.Source{Fset: fset, Files: pkg.Syntax, Types: pkg.Types, TypeErrors: pkg.TypeErrors},
		Dir:        dir,
		Downloaded: l.downloaded(dir),
		loader:     l,
		imports:    all,
	}
	p.ImportedFiles = func(path string) []*ast.File {
		if imported := all[path]; imported != nil {
			return imported.Syntax
		}
		return nil
	}
	for _, err := range pkg.Errors {
		if err.Kind != packages.ParseError {
			continue
		}
		diagnostic := DiagnosticOf(err)
		if filepath.Base(diagnostic.Position.Filename) == schema.LockFile {
			// Only the first error is reported, because a lock file that is not Go at all has an error at every byte.
			diagnostic.Message = damagedLock(diagnostic.Message)
			p.Errors = []Diagnostic{diagnostic}
			break
		}
		p.Errors = append(p.Errors, diagnostic)
	}
	for _, file := range pkg.Syntax {
		first := pkg.Syntax[0].Name
		if file.Name.Name != first.Name && len(p.Errors) == 0 {
			message := fmt.Sprintf("package %s shares a directory with package %s, in %s",
				file.Name, first, filepath.Base(fset.Position(first.Pos()).Filename))
			p.Errors = append(p.Errors, Diagnostic{fset.Position(file.Name.Pos()), message})
		}
	}
	p.checkVendored(pkg)
	return p, p.readFolder(pkg)
}

// DiagnosticOf converts an error from loading a package.
func DiagnosticOf(err packages.Error) Diagnostic { return Diagnostic{parsePosition(err.Pos), err.Msg} }

// parsePosition reads "file:line:column".
func parsePosition(text string) token.Position {
	var position token.Position
	if end := strings.LastIndex(text, ".go:"); end >= 0 {
		position.Filename = text[:end+len(".go")]
		// The line or the column may be missing, and then stays 0.
		_, _ = fmt.Sscanf(text[end:], ".go:%d:%d", &position.Line, &position.Column)
	}
	return position
}

// importer is a [types.Importer] over the packages that are already loaded. Its keys are import paths.
type importer map[string]*packages.Package

func (i importer) Import(path string) (*types.Package, error) {
	pkg := i[path]
	if notVendored(pkg) {
		return nil, errNotVendored
	}
	if pkg != nil && pkg.Types != nil {
		return pkg.Types, nil
	}
	return nil, fmt.Errorf("package %s is not loaded", path)
}
