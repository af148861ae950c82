package predicted

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

// mapOf returns the type of the map that a loop ranges over, or nil if the loop is not over a map.
func (s *scanner) mapOf(loop *ast.RangeStmt) *types.Map {
	if t := s.TypesInfo.TypeOf(loop.X); t != nil {
		m, _ := t.Underlying().(*types.Map)
		return m
	}
	return nil
}

// dependsOnMapOrder reports whether a loop can observe the order in which a map gives its entries.
func (s *scanner) dependsOnMapOrder(loop *ast.RangeStmt) bool {
	return loop.Key != nil && s.mapOf(loop) != nil
}

// collectsToSort reports whether a loop only appends to a slice, and the statement after the loop sorts that slice.
func (s *scanner) collectsToSort(loop *ast.RangeStmt, rest []ast.Stmt) bool {
	if len(loop.Body.List) != 1 || len(rest) == 0 {
		return false
	}
	collect, isAssign := loop.Body.List[0].(*ast.AssignStmt)
	next, isExpr := rest[0].(*ast.ExprStmt)
	if !isAssign || !isExpr {
		return false
	}
	sort, isCall := next.X.(*ast.CallExpr)
	if !isCall || !sorts(typeutil.Callee(s.TypesInfo, sort)) || len(sort.Args) == 0 {
		return false
	}
	return types.ExprString(sort.Args[0]) == types.ExprString(collect.Lhs[0])
}

// sortKeys returns a fix that makes a loop range over the map's sorted keys. It returns nil if the
// rewrite would need a person's judgement.
func (s *scanner) sortKeys(loop *ast.RangeStmt) []analysis.SuggestedFix {
	basic, _ := s.mapOf(loop).Key().Underlying().(*types.Basic)
	key, named := loop.Key.(*ast.Ident)
	if basic == nil || basic.Info()&types.IsOrdered == 0 || !named || loop.Tok != token.DEFINE || !isPlain(loop.X) {
		return nil
	}
	name := key.Name
	m := types.ExprString(loop.X)
	if name == "_" {
		name = "key"
		if s.lookUp(name, loop) != nil {
			return nil
		}
	}
	head := fmt.Sprintf("for _, %s := range slices.Sorted(maps.Keys(%s)) {", name, m)
	if value, ok := loop.Value.(*ast.Ident); ok && value.Name != "_" {
		head += fmt.Sprintf("\n%s := %s[%s]", value.Name, m, name)
	}
	edits := []analysis.TextEdit{{Pos: loop.Pos(), End: loop.Body.Lbrace + 1, NewText: []byte(head)}}
	var imports []byte
	for _, path := range []string{"maps", "slices"} {
		switch object := s.lookUp(path, loop).(type) {
		case nil:
			imports = fmt.Appendf(imports, "\n\nimport %s", strconv.Quote(path))
		case *types.PkgName:
			if object.Imported().Path() != path {
				return nil
			}
		default:
			return nil
		}
	}
	if imports != nil {
		end := s.file.Name.End()
		edits = slices.Insert(edits, 0, analysis.TextEdit{Pos: end, End: end, NewText: imports})
	}
	return []analysis.SuggestedFix{{Message: "Range over the sorted keys", TextEdits: edits}}
}

// lookUp returns the object that a name refers to at the start of a loop, or nil.
func (s *scanner) lookUp(name string, loop *ast.RangeStmt) types.Object {
	_, object := s.TypesInfo.Scopes[loop].LookupParent(name, loop.Pos())
	return object
}

// isPlain reports whether an expression is only a name or a chain of selectors, and so is safe to evaluate twice.
func isPlain(e ast.Expr) bool {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return isPlain(selector.X)
	}
	_, ok := e.(*ast.Ident)
	return ok
}
