package predicted

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// checkWrite records a hazard if an assignment's target is part of a channel that clients do not roll back.
func (s *scanner) checkWrite(target ast.Expr) {
	if channel := s.channelUnder(target); channel != "" {
		s.addHazard(target.Pos(), write, "writes the channel "+channel+", which is not predicted")
	}
}

// channelUnder returns the name of the unpredicted channel whose value an expression is a part of. It
// returns "" if there is no such channel.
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
		// The pointer was made with &, so what matters is the expression whose address was taken.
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

// unpredictedChannel returns the name of the channel whose type is t, or "" unless t is an unpredicted channel.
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

// checkCallWrites records a hazard if a call writes to a channel that clients do not roll back. The calls that
// write are delete, clear, copy, and a channel's Set and Remove.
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
			s.addHazard(call.Pos(), write, "writes the channel "+channel+", which is not predicted")
		}
	}
}
