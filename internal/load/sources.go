package load

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/netgen-go/netgen/internal/builds"
	"github.com/netgen-go/netgen/schema"
)

// source is a Go file in a package's folder. The current build may leave it out.
type source struct {
	path   string
	syntax *ast.File
	// condition is the file's build constraint, or nil if every build includes the file.
	condition constraint.Expr
	// err is the file's syntax error, if it has one. syntax then holds as much as could be parsed.
	err error
}

func (s source) isTest() bool { return strings.HasSuffix(s.path, "_test.go") }

func (s source) isLock() bool { return filepath.Base(s.path) == schema.LockFile }

// belongsTo reports whether some build compiles the file as part of the named package.
func (s source) belongsTo(name string) bool {
	return s.syntax.Name.Name == name && !s.isTest() && !builds.Ignored(s.condition)
}

// readSources returns every Go file in a package's folder except net_gen.go. It reuses the files in parsed.
func readSources(fset *token.FileSet, dir string, parsed []*ast.File) ([]source, error) {
	paths, err := goFiles(dir)
	if err != nil {
		return nil, err
	}
	syntax := map[string]*ast.File{}
	for _, file := range parsed {
		syntax[fset.PositionFor(file.FileStart, false).Filename] = file
	}
	var sources []source
	for _, path := range paths {
		if filepath.Base(path) == schema.GeneratedFile {
			continue
		}
		s := source{path: path, syntax: syntax[path]}
		if s.syntax == nil {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			s.syntax, s.err = parseDeclarations(fset, path, text)
		}
		s.condition = builds.Constraint(path, s.syntax)
		sources = append(sources, s)
	}
	return sources, nil
}

// readFolder reads the package's tests, and its files that only other builds include. Generated code
// must not clash with the names in those files, and a directive in them gets a warning.
func (p *Package) readFolder(pkg *packages.Package) error {
	sources, err := readSources(p.Fset, p.Dir, pkg.Syntax)
	if err != nil {
		return err
	}
	name := pkg.Name
	annotatedHere := map[string]bool{}
	for _, s := range sources {
		// If this build has none of the files, the go command does not know the package's name.
		if s.belongsTo(s.syntax.Name.Name) {
			name = cmp.Or(name, s.syntax.Name.Name)
		}
		if slices.Contains(pkg.GoFiles, s.path) {
			for _, typeName := range structDirectives(s.syntax) {
				annotatedHere[typeName] = true
			}
		}
	}
	for _, s := range sources {
		if s.belongsTo(name) && !s.isLock() {
			p.sources = append(p.sources, s)
		}
		if slices.Contains(pkg.GoFiles, s.path) {
			continue
		}
		p.addExcluded(s, name, annotatedHere)
		// The go command lists a damaged file as neither built nor ignored. Without this error, netgen would
		// take the file's structs to be gone, and would remove their code.
		if !slices.Contains(pkg.IgnoredFiles, s.path) && !s.isTest() && !s.isLock() {
			p.Errors = append(p.Errors, AtTop(s.path,
				"the go command cannot read this file's build constraint or its package clause; go build says why"))
		}
	}
	return nil
}

// addExcluded records a file that the current build leaves out. annotatedHere holds the names of the
// structs that have a directive in the current build.
func (p *Package) addExcluded(s source, packageName string, annotatedHere map[string]bool) {
	switch {
	case s.isLock() && s.err != nil:
		p.Errors = append(p.Errors, AtTop(s.path, damagedLock(s.err.Error())))
	case s.isLock() || s.belongsTo(packageName):
		// The lock file applies to every build, whatever its build constraint says.
		p.Excluded = append(p.Excluded, s.syntax)
	case s.isTest() && s.syntax.Name.Name == packageName && !builds.Ignored(s.condition):
		p.tests = append(p.tests, s.syntax)
	}
	if s.syntax.Name.Name == packageName {
		p.Reserved = append(p.Reserved, declaredNames(s.syntax)...)
	}
	typeNames := structDirectives(s.syntax)
	for _, group := range s.syntax.Comments {
		for _, comment := range group.List {
			// One struct may be declared, with its directive, once for each platform.
			if schema.DeclaresStruct(comment) && !annotatedHere[typeNames[comment]] {
				p.Warnings = append(p.Warnings, Diagnostic{
					Position: p.Fset.Position(comment.Pos()),
					Message: "warning: this directive is ignored, " +
						"as it is in a test or a file that build constraints leave out",
				})
			}
		}
	}
}

func damagedLock(cause string) string {
	return schema.LockFile + " is damaged: " + cause + "; restore it from version control"
}

// structDirectives maps each directive that is on a type to the type's name.
func structDirectives(file *ast.File) map[*ast.Comment]string {
	found := map[*ast.Comment]string{}
	for _, decl := range file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.TYPE {
			continue
		}
		for _, spec := range decl.Specs {
			spec := spec.(*ast.TypeSpec)
			doc := cmp.Or(spec.Doc, decl.Doc, &ast.CommentGroup{})
			for _, comment := range doc.List {
				if schema.DeclaresStruct(comment) {
					found[comment] = spec.Name.Name
				}
			}
		}
	}
	return found
}

func declaredNames(file *ast.File) []string {
	var names []string
	for _, d := range declarationsIn(file) {
		names = append(names, d.names...)
	}
	return names
}

// LockConstraint returns the build constraint that the lock file needs, or nil. Only the lock file of a package
// main needs a constraint, because a build that included nothing but the lock file would have no main function.
func (p *Package) LockConstraint() constraint.Expr {
	if p.Types.Name() != "main" {
		return nil
	}
	var conditions []constraint.Expr
	for _, s := range p.sources {
		conditions = append(conditions, s.condition)
	}
	return builds.Or(conditions...)
}
