package predicted

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer checks predicted functions.
var Analyzer = &analysis.Analyzer{
	Name:             "predicted",
	Doc:              "report what would make a //net:predicted function differ when it runs again",
	Requires:         []*analysis.Analyzer{model.Analyzer},
	FactTypes:        []analysis.Fact{(*unrepeatable)(nil), (*unpredicted)(nil)},
	RunDespiteErrors: true,
	Run:              run,
}

// hazard is one thing that does not repeat.
type hazard struct {
	Rule rule
	What string   // such as "calls time.Now"
	Via  []string // the functions on the way to it
}

// unrepeatable is the fact of a function that has hazards: the first of each rule.
type unrepeatable struct{ Hazards []hazard }

func (*unrepeatable) AFact() {}

func (u *unrepeatable) String() string { return u.Hazards[0].What }

// unpredicted is the fact of a channel's type that is not rolled back.
type unpredicted struct{ Channel string }

func (*unpredicted) AFact() {}

func (u *unpredicted) String() string { return "unpredicted" }

// function is what one function does when it is not sure to be on the server.
type function struct {
	object  *types.Func
	hazards []site
	callees []*types.Func // in this package
}

type site struct {
	hazard
	pos   token.Pos
	fixes []analysis.SuggestedFix
}

func run(pass *analysis.Pass) (any, error) {
	pkg := model.Of(pass)
	for _, s := range pkg.Structs {
		if s.Channel != nil && s.Channel.Policy.Prediction != protocol.PredictionReconcile {
			pass.ExportObjectFact(s.Object, &unpredicted{s.Channel.Name})
		}
	}
	// These are known by name: inside, they use maps and clocks in ways that do not show.
	if model.ModuleOf(pass) == "" || model.Within(pass.Pkg.Path(), schema.Module+"/runtime") && len(pkg.Predicted) == 0 {
		return nil, nil
	}
	functions := scanFunctions(pass)
	exportFacts(pass, functions)
	reported := map[*function]bool{}
	for _, decl := range pkg.Predicted {
		if object, ok := pass.TypesInfo.Defs[decl.Name].(*types.Func); ok {
			report(pass, functions, object, reported)
		}
	}
	return nil, nil
}

func scanFunctions(pass *analysis.Pass) map[*types.Func]*function {
	functions := map[*types.Func]*function{}
	for _, file := range pass.Files {
		if model.IsGenerated(pass, file.FileStart) {
			continue
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil {
				if object, ok := pass.TypesInfo.Defs[decl.Name].(*types.Func); ok {
					functions[object] = scan(pass, file, object, decl.Body)
				}
			}
		}
	}
	return functions
}

// reachable visits the functions that start calls, nearest first, each with the way to it.
func reachable(functions map[*types.Func]*function, start *types.Func, visit func(f *function, via []string)) {
	ways := map[*types.Func][]string{start: {start.Name()}}
	for queue := []*types.Func{start}; len(queue) > 0; queue = queue[1:] {
		f := functions[queue[0]]
		if f == nil {
			continue
		}
		visit(f, ways[f.object])
		for _, callee := range f.callees {
			if ways[callee] == nil {
				ways[callee], queue = append(slices.Clip(ways[f.object]), callee.Name()), append(queue, callee)
			}
		}
	}
}

// exportFacts spreads each rule's hazards from callees to callers, in time linear in the calls.
func exportFacts(pass *analysis.Pass, functions map[*types.Func]*function) {
	var ordered []*function
	for _, f := range functions {
		ordered = append(ordered, f)
	}
	slices.SortFunc(ordered, func(a, b *function) int { return int(a.object.Pos() - b.object.Pos()) })
	callers, facts := map[*types.Func][]*function{}, map[*function]*unrepeatable{}
	type spread struct {
		to *function
		hazard
	}
	var queue []spread
	for _, f := range ordered {
		for _, callee := range f.callees {
			callers[callee] = append(callers[callee], f)
		}
		for _, s := range f.hazards {
			queue = append(queue, spread{f, s.hazard})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		f, h := queue[0].to, queue[0].hazard
		if facts[f] == nil {
			facts[f] = &unrepeatable{}
		}
		if slices.ContainsFunc(facts[f].Hazards, func(other hazard) bool { return other.Rule == h.Rule }) {
			continue
		}
		h.Via = append([]string{pass.Pkg.Name() + "." + f.object.Name()}, h.Via...)
		facts[f].Hazards = append(facts[f].Hazards, h)
		for _, caller := range callers[f.object] {
			queue = append(queue, spread{caller, h})
		}
	}
	for f, fact := range facts {
		if f.object.Exported() {
			pass.ExportObjectFact(f.object, fact)
		}
	}
}

func report(pass *analysis.Pass, functions map[*types.Func]*function, predicted *types.Func, reported map[*function]bool) {
	reachable(functions, predicted, func(f *function, via []string) {
		if reported[f] {
			return
		}
		reported[f] = true
		for _, s := range f.hazards {
			way := ""
			if all := slices.Concat(via, s.Via); len(all) > 1 {
				way = " (" + strings.Join(all, " -> ") + ")"
			}
			pass.Report(analysis.Diagnostic{
				Pos: s.pos, SuggestedFixes: s.fixes,
				Message: fmt.Sprintf("%s is predicted and %s%s: %s, or guard it with w.IsServer()", predicted.Name(), s.What, way, s.Rule.advice()),
			})
		}
	})
}
