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

func (s *scanner) mapOf(loop *ast.RangeStmt) *types.Map {
	if t := s.TypesInfo.TypeOf(loop.X); t != nil {
		m, _ := t.Underlying().(*types.Map)
		return m
	}
	return nil
}

// ordersByMap reports whether a loop can tell in what order a map gives its entries.
func (s *scanner) ordersByMap(loop *ast.RangeStmt) bool {
	return loop.Key != nil && s.mapOf(loop) != nil
}

// collectsToSort recognises a loop that only appends to a slice, which the next statement sorts.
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
	return isCall && sorts(typeutil.Callee(s.TypesInfo, sort)) && len(sort.Args) > 0 && types.ExprString(sort.Args[0]) == types.ExprString(collect.Lhs[0])
}

// sortKeys returns the fix that ranges over a map's sorted keys, where that is mechanical.
func (s *scanner) sortKeys(loop *ast.RangeStmt) []analysis.SuggestedFix {
	basic, _ := s.mapOf(loop).Key().Underlying().(*types.Basic)
	key, named := loop.Key.(*ast.Ident)
	if basic == nil || basic.Info()&types.IsOrdered == 0 || !named || loop.Tok != token.DEFINE || !isPlain(loop.X) {
		return nil
	}
	name, m := key.Name, types.ExprString(loop.X)
	if name == "_" {
		if name = "key"; s.visible(name, loop) != nil {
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
		switch object := s.visible(path, loop).(type) {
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
	if end := s.file.Name.End(); imports != nil {
		edits = slices.Insert(edits, 0, analysis.TextEdit{Pos: end, End: end, NewText: imports})
	}
	return []analysis.SuggestedFix{{Message: "Range over the sorted keys", TextEdits: edits}}
}

// visible returns what a name means at a loop, or nil.
func (s *scanner) visible(name string, loop *ast.RangeStmt) types.Object {
	_, object := s.TypesInfo.Scopes[loop].LookupParent(name, loop.Pos())
	return object
}

// isPlain reports whether an expression can be evaluated twice.
func isPlain(e ast.Expr) bool {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return isPlain(selector.X)
	}
	_, ok := e.(*ast.Ident)
	return ok
}
