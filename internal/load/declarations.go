package load

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"golang.org/x/tools/go/packages"
)

// declaration is a top-level type, variable, function or method, or a group of constants.
type declaration struct {
	// names lists the names that the declaration adds to the package's scope.
	names []string
	// extends lists the names of types whose layout the declaration may change. A MarshalBinary method changes
	// the layout of its receiver, and a constant changes the layout of its enum type.
	extends []string
	// node is the syntax that a layout can depend on. It is nil for a function.
	node ast.Node

	// home holds all the declarations of the package that this declaration is in.
	home *packageIndex
	// source is the file that has the declaration.
	source source
}

func declarationsIn(file *ast.File) []*declaration {
	var found []*declaration
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				found = append(found, &declaration{names: []string{decl.Name.Name}})
			} else if decl.Name.Name == "MarshalBinary" || decl.Name.Name == "UnmarshalBinary" {
				found = append(found, &declaration{extends: identifiersIn(decl.Recv)})
			}
		case *ast.GenDecl:
			found = append(found, declarationsOf(decl)...)
		}
	}
	return found
}

func declarationsOf(decl *ast.GenDecl) []*declaration {
	var found []*declaration
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			found = append(found, &declaration{names: []string{spec.Name.Name}, node: spec})
		case *ast.ValueSpec:
			d := &declaration{node: spec}
			for _, name := range spec.Names {
				if name.Name != "_" {
					d.names = append(d.names, name.Name)
				}
			}
			found = append(found, d)
		}
	}
	if decl.Tok != token.CONST {
		return found
	}
	// A group of constants counts as one declaration, because a constant may repeat the previous expression.
	group := &declaration{node: decl, extends: identifiersIn(decl)}
	for _, d := range found {
		group.names = append(group.names, d.names...)
	}
	return []*declaration{group}
}

func identifiersIn(root ast.Node) []string {
	var names []string
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok {
			names = append(names, name.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// packageIndex holds the declarations of one package, from the files of every build.
type packageIndex struct {
	// named maps a name to its declarations. A build that compiles includes at most one of them.
	named map[string][]*declaration
	// extending maps a type's name to the declarations that may change the type's layout.
	extending map[string][]*declaration
}

func newPackageIndex(sources []source) *packageIndex {
	f := &packageIndex{named: map[string][]*declaration{}, extending: map[string][]*declaration{}}
	for _, s := range sources {
		for _, d := range declarationsIn(s.syntax) {
			d.home = f
			d.source = s
			for _, name := range d.names {
				f.named[name] = append(f.named[name], d)
			}
			for _, name := range d.extends {
				f.extending[name] = append(f.extending[name], d)
			}
		}
	}
	return f
}

// dependencies builds a [packageIndex] for each imported package, the first time that the index is needed.
type dependencies struct {
	fset    *token.FileSet
	imports importer
	// indexes holds the packages that have been indexed so far.
	indexes map[*packages.Package]*packageIndex
	// err is the first failure to read a package's files.
	err error
}

// imported returns the index of each package that a file imports under the given name, which may be a dot.
func (deps *dependencies) imported(file *ast.File, name string) []*packageIndex {
	var found []*packageIndex
	for _, spec := range file.Imports {
		// A path that cannot be unquoted gives "", which matches no package.
		path, _ := strconv.Unquote(spec.Path.Value)
		pkg := deps.imports[path]
		if pkg == nil || pkg.Dir == "" {
			continue
		}
		localName := pkg.Name
		if spec.Name != nil {
			localName = spec.Name.Name
		}
		if localName == name {
			found = append(found, deps.indexOf(pkg))
		}
	}
	return found
}

func (deps *dependencies) indexOf(pkg *packages.Package) *packageIndex {
	if deps.indexes[pkg] == nil {
		sources, err := readSources(deps.fset, pkg.Dir, pkg.Syntax)
		if deps.err == nil {
			deps.err = err
		}
		sources = slices.DeleteFunc(sources, func(s source) bool { return !s.belongsTo(pkg.Name) })
		deps.indexes[pkg] = newPackageIndex(sources)
	}
	return deps.indexes[pkg]
}
