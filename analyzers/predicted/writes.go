package predicted

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// checkWrite notes an assignment to part of a channel's value that is not rolled back.
func (s *scanner) checkWrite(target ast.Expr) {
	if channel := s.channelUnder(target); channel != "" {
		s.note(target.Pos(), write, "writes the channel "+channel+", which is not predicted")
	}
}

// channelUnder follows an expression down to a pointer to an unpredicted channel's value.
func (s *scanner) channelUnder(e ast.Expr) string {
	var operand ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		operand = e.X
	case *ast.IndexExpr:
		operand = e.X
	case *ast.SliceExpr:
		operand = e.X
	case *ast.StarExpr:
		operand = e.X
	default:
		return ""
	}
	pointer, ok := s.TypesInfo.TypeOf(operand).(*types.Pointer)
	if !ok {
		return s.channelUnder(operand)
	}
	switch value := s.resolve(operand).(type) {
	case *ast.UnaryExpr:
		// The address of part of a channel's value, or else of something local.
		if value.Op == token.AND {
			return s.channelUnder(value.X)
		}
	case *ast.CallExpr:
		if s.isBuiltin(value, "new") {
			return ""
		}
	}
	if channel := s.unpredictedChannel(pointer.Elem()); channel != "" {
		return channel
	}
	return s.channelUnder(operand)
}

func (s *scanner) unpredictedChannel(t types.Type) string {
	var fact unpredicted
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && named.Obj().Pkg() != nil {
		s.ImportObjectFact(named.Obj(), &fact)
	}
	return fact.Channel
}

func (s *scanner) isBuiltin(call *ast.CallExpr, names ...string) bool {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	builtin, ok := s.TypesInfo.Uses[name].(*types.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

// checkCallWrites notes the calls that write: delete, clear and copy, and a channel's Set and Remove.
func (s *scanner) checkCallWrites(call *ast.CallExpr, callee types.Object) {
	if s.isBuiltin(call, "delete", "clear", "copy") && len(call.Args) > 0 {
		s.checkWrite(call.Args[0])
	}
	method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok || !isFunc(callee, worldPath, "Set", "Remove") {
		return
	}
	pointer, _ := s.TypesInfo.TypeOf(method.X).(*types.Pointer)
	if pointer == nil {
		return
	}
	if descriptor, ok := pointer.Elem().(*types.Named); ok && descriptor.Obj().Name() == "Channel" {
		if channel := s.unpredictedChannel(descriptor.TypeArgs().At(0)); channel != "" {
			s.note(call.Pos(), write, "writes the channel "+channel+", which is not predicted")
		}
	}
}
