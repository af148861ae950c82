package load

import (
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"
)

// trace finds the declarations that the layouts of some structs depend on, in one build. It follows names
// through the syntax and uses no types, so it can look at any build without loading that build.
type trace struct {
	*dependencies
	// includes reports whether the traced build meets a condition.
	includes func(constraint.Expr) bool
	// reached holds the declarations that the layouts depend on.
	reached map[*declaration]bool
	// conditions lists the distinct build constraints of the files that hold the reached declarations.
	conditions []constraint.Expr
	// broken is true if the build lacks a name or declares it twice, and so does not compile.
	broken bool
}

func (deps *dependencies) newTrace(includes func(constraint.Expr) bool) *trace {
	return &trace{dependencies: deps, includes: includes, reached: map[*declaration]bool{}}
}

// followName finds the declaration of a name in the traced build, and visits that declaration.
func (t *trace) followName(f *packageIndex, name string) {
	declarations := f.named[name]
	included := 0
	for _, d := range declarations {
		if t.includes(d.source.condition) {
			included++
			t.visit(d)
		}
	}
	t.broken = t.broken || len(declarations) > 0 && included != 1
}

// visit marks d as reached, and follows the names that d uses. It does nothing if the build leaves d out.
func (t *trace) visit(d *declaration) {
	if t.reached[d] || !t.includes(d.source.condition) {
		return
	}
	t.reached[d] = true
	t.addCondition(d.source.condition)
	if spec, ok := d.node.(*ast.TypeSpec); ok {
		for _, other := range d.home.extending[spec.Name.Name] {
			t.visit(other)
		}
	}
	t.follow(d, d.node)
}

func (t *trace) addCondition(condition constraint.Expr) {
	same := func(known constraint.Expr) bool { return known.String() == condition.String() }
	if condition != nil && !slices.ContainsFunc(t.conditions, same) {
		t.conditions = append(t.conditions, condition)
	}
}

// follow traces the names that a part of a declaration uses.
func (t *trace) follow(d *declaration, root ast.Node) {
	if root == nil {
		return
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			t.followField(d, node)
			return false
		case *ast.CallExpr:
			if dependsOnWordSize(node) {
				t.addWordSizeConditions()
			}
		case *ast.SelectorExpr:
			if pkg, ok := node.X.(*ast.Ident); ok {
				for _, f := range t.imported(d.source.syntax, pkg.Name) {
					t.followName(f, node.Sel.Name)
				}
			}
			t.follow(d, node.X)
			return false
		case *ast.Ident:
			for _, f := range append(t.imported(d.source.syntax, "."), d.home) {
				t.followName(f, node.Name)
			}
		}
		return true
	})
}

// followField follows the whole type of a field that is sent. For a local field it follows only the
// lengths of arrays. Generated code repeats a local field's type, and writes those lengths as numbers.
func (t *trace) followField(d *declaration, field *ast.Field) {
	exported := len(field.Names) == 0 || slices.ContainsFunc(field.Names, (*ast.Ident).IsExported)
	if exported && (field.Tag == nil || !strings.Contains(field.Tag.Value, `net:"-"`)) {
		t.follow(d, field.Type)
		return
	}
	for node := range ast.Preorder(field.Type) {
		if array, ok := node.(*ast.ArrayType); ok && array.Len != nil {
			t.follow(d, array.Len)
		}
	}
}

// dependsOnWordSize reports whether a call may give different constants on 32-bit and 64-bit platforms, as in
// ^uint(0) and unsafe.Sizeof(x).
func dependsOnWordSize(call *ast.CallExpr) bool {
	return slices.ContainsFunc(identifiersIn(call.Fun), func(name string) bool {
		return name == "uint" || name == "uintptr" || name == "unsafe"
	})
}

// addWordSizeConditions makes sure that both a 32-bit and a 64-bit platform are among the builds to check.
func (t *trace) addWordSizeConditions() {
	for _, arch := range []string{"386", "amd64"} {
		condition := &constraint.TagExpr{Tag: arch}
		if t.includes(condition) {
			t.addCondition(condition)
		}
	}
}
