package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer checks a package against the released layout that its net_lock.go records.
var Analyzer = &analysis.Analyzer{
	Name:             "order",
	Doc:              "report major changes against the layout in net_lock.go",
	Requires:         []*analysis.Analyzer{model.Analyzer},
	RunDespiteErrors: true,
	Run:              run,
}

func run(pass *analysis.Pass) (any, error) {
	for _, problem := range model.Of(pass).Problems {
		if problem.Breaking {
			pass.Report(analysis.Diagnostic{
				Pos:            problem.Pos,
				Message:        problem.Message,
				SuggestedFixes: reorder(pass, problem),
			})
		}
	}
	return nil, nil
}

// reorder returns a fix that restores the released order of a struct's sent fields. The sent fields swap places
// with one another, so fields that are not sent stay where they are.
func reorder(pass *analysis.Pass, problem schema.Problem) []analysis.SuggestedFix {
	file := model.FileOf(pass, problem.Pos)
	if file == nil || problem.Order == nil {
		return nil
	}
	tokens := pass.Fset.File(file.FileStart)
	source, err := pass.ReadFile(tokens.Name())
	if err != nil {
		return nil
	}
	isLocal := func(f *ast.Field) bool { return !slices.Contains(problem.Order, nameOf(f)) }
	fields := slices.DeleteFunc(siblings(file, problem.Pos), isLocal)
	// Fields that share a declaration or a line cannot simply be swapped.
	if len(fields) != len(problem.Order) || tokens.Line(fields[0].Pos()) == tokens.Line(fields[len(fields)-1].Pos()) {
		return nil
	}
	fix := analysis.SuggestedFix{Message: "Restore the released order, with new fields last"}
	for i, name := range problem.Order {
		wanted := fields[slices.IndexFunc(fields, func(f *ast.Field) bool { return nameOf(f) == name })]
		if wanted != fields[i] {
			pos, end := extent(fields[i])
			from, to := extent(wanted)
			text := source[tokens.Offset(from):tokens.Offset(to)]
			fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: pos, End: end, NewText: text})
		}
	}
	return []analysis.SuggestedFix{fix}
}

// siblings returns the fields of the outermost struct around pos.
func siblings(file *ast.File, pos token.Pos) []*ast.Field {
	for node := range ast.Preorder(file) {
		if s, ok := node.(*ast.StructType); ok && s.Pos() <= pos && pos < s.End() {
			return slices.Clone(s.Fields.List)
		}
	}
	return nil
}

// nameOf returns a field's name, or "" for a declaration of several fields.
func nameOf(field *ast.Field) string {
	switch len(field.Names) {
	case 0:
		if selector, ok := field.Type.(*ast.SelectorExpr); ok {
			return selector.Sel.Name
		}
		return types.ExprString(field.Type)
	case 1:
		return field.Names[0].Name
	default:
		return ""
	}
}

// extent returns the range of a field's source, including its comments.
func extent(field *ast.Field) (pos, end token.Pos) {
	pos = field.Pos()
	end = field.End()
	if field.Doc != nil {
		pos = field.Doc.Pos()
	}
	if field.Comment != nil {
		end = field.Comment.End()
	}
	return pos, end
}
