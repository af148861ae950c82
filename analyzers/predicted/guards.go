package predicted

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/types/typeutil"
)

// meansServer reports whether a condition can have the given outcome only on the server.
func (s *scanner) meansServer(condition ast.Expr, outcome bool) bool {
	switch e := s.resolve(condition).(type) {
	case *ast.CallExpr:
		return outcome && isFunc(typeutil.Callee(s.TypesInfo, e), worldPath, "IsServer")
	case *ast.UnaryExpr:
		return e.Op == token.NOT && s.meansServer(e.X, !outcome)
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return false
		}
		// A true && and a false || tell of both sides. Otherwise either side may be the cause.
		if x, y := s.meansServer(e.X, outcome), s.meansServer(e.Y, outcome); outcome == (e.Op == token.LAND) {
			return x || y
		} else {
			return x && y
		}
	default:
		return false
	}
}

// statements walks a list up to the point where every client has left it.
func (s *scanner) statements(list []ast.Stmt) {
	for i, statement := range list {
		if loop, ok := statement.(*ast.RangeStmt); ok && s.collectsToSort(loop, list[i+1:]) {
			s.walk(loop.X)
			s.walk(loop.Body)
			continue
		}
		s.walk(statement)
		if exit, ok := statement.(*ast.IfStmt); ok && s.meansServer(exit.Cond, false) && leaves(exit.Body) {
			return
		}
	}
}

func leaves(body *ast.BlockStmt) bool {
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

func (s *scanner) ifStatement(node *ast.IfStmt) {
	s.walk(node.Init)
	s.walk(node.Cond)
	if !s.meansServer(node.Cond, true) {
		s.walk(node.Body)
	}
	if !s.meansServer(node.Cond, false) {
		s.walk(node.Else)
	}
}

func (s *scanner) switchStatement(node *ast.SwitchStmt) {
	s.walk(node.Init)
	s.walk(node.Tag)
	for _, statement := range node.Body.List {
		clause := statement.(*ast.CaseClause)
		for _, condition := range clause.List {
			s.walk(condition)
		}
		decides := node.Tag == nil && len(clause.List) == 1
		if !decides || !s.meansServer(clause.List[0], true) {
			s.statements(clause.Body)
		}
		if decides && s.meansServer(clause.List[0], false) {
			return
		}
	}
}
