package conventions

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A reader expects the header of an if or a switch to hold a condition, and easily overlooks other work there.
// So a header may declare variables for its condition to test, and may do nothing else.
func TestAnIfOrSwitchHeaderOnlyDeclaresWhatItTests(t *testing.T) {
	positions := token.NewFileSet()
	for _, file := range parseHandWrittenFiles(t, positions) {
		for _, statement := range hiddenStatements(file) {
			t.Errorf("%s: move this statement out of the header, to a line of its own",
				positions.Position(statement.Pos()))
		}
	}
}

func TestTheHeaderCheckTellsGoodFormsFromBad(t *testing.T) {
	allowed := []string{
		"if ok {}",
		"if err := f(); err != nil {}",
		"if _, err := f(); err != nil {}",
		"if v, ok := m[k]; ok { use(v) }",
		"if v := f(); g(v.field) {}",
		"if v := f(); g(func() bool { return v }) {}",
		"switch v := f(); v {}",
		"switch v := f(); { case other: case v > 0: }",
		"switch v := x.(type) {}",
		"switch v := f(); v.(type) {}",
		"switch v := f(); w := v.(type) {}",
	}
	forbidden := []string{
		"if f(); ok {}",
		"if err = f(); err != nil {}",
		"if n += 2; n > 9 {}",
		"if n++; n > 9 {}",
		"if c <- 1; ok {}",
		"if <-c; ok {}",
		"if v := f(); ok { use(v) }",
		"if v := f(); other.v {}",
		"if v := f(); g(T{v: 1}) {}",
		"if a, b := f(), g(); a { use(b) }",
		"if ok {} else if f(); ok {}",
		"_ = func() { if f(); ok {} }",
		"switch f(); x {}",
		"switch x = f(); x {}",
		"switch v := f(); x { case 1: use(v) }",
		"switch v := f(); { case ok: use(v) }",
		"switch f(); x.(type) {}",
		"switch v := f(); x.(type) {}",
	}
	for _, source := range allowed {
		if len(hiddenStatements(parseStatement(t, source))) != 0 {
			t.Errorf("the check refuses: %s", source)
		}
	}
	for _, source := range forbidden {
		if len(hiddenStatements(parseStatement(t, source))) != 1 {
			t.Errorf("the check does not find the one hidden statement in: %s", source)
		}
	}
}

// hiddenStatements returns the statements in a file's if and switch headers that break the rule.
func hiddenStatements(file *ast.File) (hidden []ast.Stmt) {
	for node := range ast.Preorder(file) {
		statement, conditions := splitHeader(node)
		if statement != nil && !declaresOnlyWhatIsTested(statement, conditions) {
			hidden = append(hidden, statement)
		}
	}
	return hidden
}

// splitHeader returns the statement before the semicolon in the header of an if or a switch, and the code that
// decides which branch runs. The statement is nil if the node is of another kind, or its header has no statement.
func splitHeader(node ast.Node) (statement ast.Stmt, conditions []ast.Node) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Node{node.Cond}
	case *ast.TypeSwitchStmt:
		return node.Init, []ast.Node{node.Assign}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			return node.Init, []ast.Node{node.Tag}
		}
		// A switch with no tag has its conditions in its cases.
		for _, clause := range node.Body.List {
			for _, condition := range clause.(*ast.CaseClause).List {
				conditions = append(conditions, condition)
			}
		}
		return node.Init, conditions
	}
	return nil, nil
}

// declaresOnlyWhatIsTested reports whether a statement is a short variable declaration in which the conditions
// test every value. An expression with several results, as in "v, ok := m[k]", counts as one value,
// because its variables cannot be declared apart. The conditions must then test at least one of them.
func declaresOnlyWhatIsTested(statement ast.Stmt, conditions []ast.Node) bool {
	declaration, ok := statement.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE {
		return false
	}
	tested := 0
	for _, variable := range declaration.Lhs {
		name := variable.(*ast.Ident).Name
		if slices.ContainsFunc(conditions, func(condition ast.Node) bool { return usesVariable(condition, name) }) {
			tested++
		}
	}
	return tested >= len(declaration.Rhs)
}

// usesVariable reports whether code mentions a variable. A struct field with the same name does not count.
func usesVariable(code ast.Node, name string) bool {
	fieldNames := map[ast.Node]bool{}
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			fieldNames[node.Sel] = true
		case *ast.KeyValueExpr:
			fieldNames[node.Key] = true
		case *ast.Ident:
			if node.Name == name && !fieldNames[node] {
				return true
			}
		}
	}
	return false
}

// parseHandWrittenFiles parses the repository's Go files, in every module and for every platform.
// It leaves out generated files, and testdata folders, whose files are inputs to tests and may be frozen or broken.
func parseHandWrittenFiles(t *testing.T, positions *token.FileSet) (files []*ast.File) {
	t.Helper()
	err := filepath.WalkDir(repositoryRoot, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()) {
			return filepath.SkipDir
		}
		if entry.IsDir() || !strings.HasSuffix(path, ".go") {
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if !ast.IsGenerated(file) {
			files = append(files, file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(files) == 0 {
		t.Fatal("no Go files were found")
	}
	return files
}

// parseStatement returns a file whose only function holds the given statement.
func parseStatement(t *testing.T, statement string) *ast.File {
	t.Helper()
	source := "package p\nfunc _() {\n" + statement + "\n}"
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}
