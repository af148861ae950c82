package layering

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer checks imports. Its result is the package's [Debts].
var Analyzer = &analysis.Analyzer{
	Name:             "layering",
	Doc:              "report gameplay and contracts that import networking, and contracts that import gameplay",
	Requires:         []*analysis.Analyzer{model.Analyzer},
	FactTypes:        []analysis.Fact{(*reach)(nil)},
	ResultType:       reflect.TypeFor[Debts](),
	RunDespiteErrors: true,
	Run:              run,
}

// Debts is the imports that //net:debt excuses, and that need it.
type Debts []schema.Debt

// The layers.
const (
	gameplay  = "gameplay"
	contracts = "contracts"
)

// reach is what importing a package brings with it. Each chain is of import paths, from the package itself.
type reach struct {
	Module               string
	Networking, Gameplay []string
}

func (*reach) AFact() {}

func (r *reach) String() string {
	return "reaches " + strings.Join(r.Networking, " -> ") + "; " + strings.Join(r.Gameplay, " -> ")
}

func run(pass *analysis.Pass) (any, error) {
	pkg, own := model.Of(pass), reach{Module: model.ModuleOf(pass)}
	layer := layerOf(pass, pkg)
	if layer == gameplay {
		own.Gameplay = []string{pass.Pkg.Path()}
	}
	var needed Debts
	for _, file := range pass.Files {
		if model.IsTest(pass, file) || model.IsGenerated(pass, file.FileStart) {
			continue
		}
		for _, spec := range file.Imports {
			brought := bringsIn(pass, spec)
			problem := judge(layer, pass.Pkg, brought)
			if at := slices.IndexFunc(pkg.Debts, func(d schema.Debt) bool { return d.Import == spec }); at >= 0 && problem != "" {
				// An excused import stops here, or everything above it would need excusing too.
				needed = append(needed, pkg.Debts[at])
				continue
			}
			if problem != "" {
				pass.Report(analysis.Diagnostic{Pos: spec.Pos(), End: spec.End(), Message: problem})
			}
			own.Networking, own.Gameplay = shorter(own.Networking, pass.Pkg, brought.Networking), shorter(own.Gameplay, pass.Pkg, brought.Gameplay)
		}
	}
	for _, debt := range pkg.Debts {
		if !slices.Contains(needed, debt) {
			pass.Report(analysis.Diagnostic{
				Pos: debt.Comment.Pos(), Message: "this //net:debt is no longer needed, and would hide the next mistake on this import; remove it",
				SuggestedFixes: model.Replace("Remove it", debt.Comment.Pos(), debt.Comment.End(), ""),
			})
		}
	}
	if own.Module != "" && pass.Pkg.Name() != "main" && len(own.Networking)+len(own.Gameplay) > 0 {
		pass.ExportPackageFact(&own)
	}
	return needed, nil
}

// layerOf returns "" for a package that no rule applies to.
func layerOf(pass *analysis.Pass, pkg *model.Result) string {
	switch {
	case pass.Pkg.Name() == "main":
		return ""
	case pkg.Layer != "":
		return pkg.Layer
	case len(pkg.Structs)+len(pkg.Predicted)+len(pkg.Debts) > 0:
		return gameplay
	}
	for _, file := range pass.Files {
		if !model.IsTest(pass, file) && slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return pathOf(spec) == runtime+"/world" }) {
			return gameplay
		}
	}
	return ""
}

func pathOf(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

func bringsIn(pass *analysis.Pass, spec *ast.ImportSpec) (brought reach) {
	if path := pathOf(spec); isNetworking(path) {
		return reach{Networking: []string{path}}
	}
	name := pass.TypesInfo.PkgNameOf(spec)
	if name == nil || !pass.ImportPackageFact(name.Imported(), &brought) || brought.Module == model.ModuleOf(pass) {
		return brought
	}
	// What another module imports is its own business, but it can itself be gameplay.
	if len(brought.Gameplay) == 1 {
		return reach{Gameplay: brought.Gameplay}
	}
	return reach{}
}

// shorter returns the shorter of a package's chain so far and the one through an import.
func shorter(chain []string, from *types.Package, through []string) []string {
	if len(through) == 0 || len(chain) > 0 && len(chain) <= len(through)+1 {
		return chain
	}
	return append([]string{from.Path()}, through...)
}

func judge(layer string, pkg *types.Package, brought reach) string {
	chain := func(rest []string) string { return pkg.Name() + " -> " + strings.Join(rest, " -> ") }
	switch {
	case (layer == gameplay || layer == contracts) && len(brought.Networking) > 0:
		return layer + " imports networking (" + chain(brought.Networking) + "), so it would not run the same in single player, on a server and in a client; " +
			"move that code to package main or to a //net:layer adapter package, or excuse the import with //net:debt and a reason"
	case layer == contracts && len(brought.Gameplay) > 0:
		return "contracts imports gameplay (" + chain(brought.Gameplay) + "), so whatever shares these types would link the game's rules; " +
			"move what they share into contracts, or excuse the import with //net:debt and a reason"
	default:
		return ""
	}
}
