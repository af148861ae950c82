package predicted

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

// scanner walks the parts of one function that can run on a client.
type scanner struct {
	*analysis.Pass
	*function
	file *ast.File
	// values maps each local variable that is assigned only once to the expression that it is assigned.
	values map[types.Object]ast.Expr
}

func scan(pass *analysis.Pass, file *ast.File, object *types.Func, body *ast.BlockStmt) *function {
	s := &scanner{
		Pass:     pass,
		function: &function{object: object},
		file:     file,
		values:   singleValues(pass.TypesInfo, body),
	}
	s.walk(body)
	return s.function
}

// singleValues maps each local variable that is assigned only once to the expression that it is assigned.
func singleValues(info *types.Info, body *ast.BlockStmt) map[types.Object]ast.Expr {
	values := map[types.Object]ast.Expr{}
	for node := range ast.Preorder(body) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for i, target := range assign.Lhs {
			if name, ok := target.(*ast.Ident); ok && info.Defs[name] != nil && len(assign.Lhs) == len(assign.Rhs) {
				values[info.Defs[name]] = assign.Rhs[i]
			} else if ok {
				delete(values, info.Uses[name])
			}
		}
	}
	return values
}

// resolve returns the expression that e stands for. It removes parentheses, and replaces a variable that is
// assigned only once with the assigned expression.
func (s *scanner) resolve(e ast.Expr) ast.Expr {
	for {
		e = ast.Unparen(e)
		name, _ := e.(*ast.Ident)
		value := s.values[s.TypesInfo.Uses[name]]
		if value == nil || value.Pos() >= e.Pos() {
			return e
		}
		e = value
	}
}

func (s *scanner) addHazard(pos token.Pos, r rule, what string, fixes ...analysis.SuggestedFix) {
	s.hazards = append(s.hazards, hazardSite{hazard{Rule: r, What: what}, pos, fixes})
}

func (s *scanner) walk(node ast.Node) {
	if node != nil {
		ast.Inspect(node, s.visit)
	}
}

func (s *scanner) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BlockStmt:
		s.statements(node.List)
		return false
	case *ast.IfStmt:
		s.ifStatement(node)
		return false
	case *ast.SwitchStmt:
		s.switchStatement(node)
		return false
	case *ast.BinaryExpr:
		if (node.Op == token.LAND || node.Op == token.LOR) && s.impliesServer(node.X, node.Op == token.LAND) {
			s.walk(node.X)
			return false
		}
	case *ast.GoStmt:
		s.addHazard(node.Pos(), goroutine, "starts a goroutine")
	case *ast.RangeStmt:
		if s.dependsOnMapOrder(node) {
			s.addHazard(node.Pos(), mapOrder, "ranges over a map", s.sortKeys(node)...)
		}
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			s.checkWrite(target)
		}
	case *ast.IncDecStmt:
		s.checkWrite(node.X)
	case *ast.CallExpr:
		return s.call(node)
	case *ast.Ident:
		// A function that is passed as a value counts as called.
		if fn, ok := s.TypesInfo.Uses[node].(*types.Func); ok {
			s.useFunction(node.Pos(), fn.Origin())
		}
	}
	return true
}

func (s *scanner) call(call *ast.CallExpr) (descend bool) {
	callee := typeutil.Callee(s.TypesInfo, call)
	s.checkCallWrites(call, callee)
	if !ignoresOrder(callee) {
		return true
	}
	// In a call such as slices.Sorted(maps.Keys(m)), the inner call is harmless, so only m is walked.
	for _, arg := range call.Args {
		inner, isCall := ast.Unparen(arg).(*ast.CallExpr)
		if isCall && len(inner.Args) == 1 && iteratesMap(typeutil.Callee(s.TypesInfo, inner)) {
			arg = inner.Args[0]
		}
		s.walk(arg)
	}
	return false
}

func iteratesMap(fn types.Object) bool { return isFunc(fn, "maps", "All", "Keys", "Values") }

// useFunction records a call to fn, as a hazard or as a callee.
func (s *scanner) useFunction(pos token.Pos, fn *types.Func) {
	var fact unrepeatable
	switch r := ruleOf(fn); {
	case r != none:
		s.addHazard(pos, r, "calls "+fn.Pkg().Name()+"."+fn.Name())
	case fn.Pkg() == s.Pkg:
		s.callees = append(s.callees, fn)
	case fn.Pkg() != nil && s.ImportObjectFact(fn, &fact):
		for _, h := range fact.Hazards {
			s.hazards = append(s.hazards, hazardSite{hazard: h, pos: pos})
		}
	}
}
