package predicted

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/types/typeutil"
)

// impliesServer reports whether a condition that evaluates to outcome proves that the code is running on the server.
func (s *scanner) impliesServer(condition ast.Expr, outcome bool) bool {
	switch e := s.resolve(condition).(type) {
	case *ast.CallExpr:
		return outcome && isFunc(typeutil.Callee(s.TypesInfo, e), worldPath, "IsServer")
	case *ast.UnaryExpr:
		return e.Op == token.NOT && s.impliesServer(e.X, !outcome)
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return false
		}
		left := s.impliesServer(e.X, outcome)
		right := s.impliesServer(e.Y, outcome)
		// If && is true or || is false, both operands have that outcome, so either one is proof enough.
		if outcome == (e.Op == token.LAND) {
			return left || right
		}
		return left && right
	default:
		return false
	}
}

// statements walks a list of statements. It stops after a guard such as "if !w.IsServer() { return }", because no
// client runs the statements that follow the guard.
func (s *scanner) statements(list []ast.Stmt) {
	for i, statement := range list {
		if loop, ok := statement.(*ast.RangeStmt); ok && s.collectsToSort(loop, list[i+1:]) {
			s.walk(loop.X)
			s.walk(loop.Body)
			continue
		}
		s.walk(statement)
		if exit, ok := statement.(*ast.IfStmt); ok && s.impliesServer(exit.Cond, false) && endsInExit(exit.Body) {
			return
		}
	}
}

// endsInExit reports whether a block ends in a return, a break, a continue or a fallthrough.
func endsInExit(body *ast.BlockStmt) bool {
	if len(body.List) == 0 {
		return false
	}
	switch last := body.List[len(body.List)-1].(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return last.Tok != token.GOTO
	default:
		return false
	}
}

// ifStatement walks the branches of an if statement that a client can take.
func (s *scanner) ifStatement(node *ast.IfStmt) {
	s.walk(node.Init)
	s.walk(node.Cond)
	if !s.impliesServer(node.Cond, true) {
		s.walk(node.Body)
	}
	if !s.impliesServer(node.Cond, false) {
		s.walk(node.Else)
	}
}

// switchStatement walks the cases of a switch statement that a client can reach.
func (s *scanner) switchStatement(node *ast.SwitchStmt) {
	s.walk(node.Init)
	s.walk(node.Tag)
	for _, statement := range node.Body.List {
		clause := statement.(*ast.CaseClause)
		for _, condition := range clause.List {
			s.walk(condition)
		}
		decides := node.Tag == nil && len(clause.List) == 1
		if !decides || !s.impliesServer(clause.List[0], true) {
			s.statements(clause.Body)
		}
		if decides && s.impliesServer(clause.List[0], false) {
			return
		}
	}
}
