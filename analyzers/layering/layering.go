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
	FactTypes:        []analysis.Fact{(*importChains)(nil)},
	ResultType:       reflect.TypeFor[Debts](),
	RunDespiteErrors: true,
	Run:              run,
}

// Debts lists the imports that break a rule and that //net:debt excuses.
type Debts []schema.Debt

// The layers.
const (
	gameplay  = "gameplay"
	contracts = "contracts"
)

// importChains is an analysis fact that records how a package's imports lead to networking or to gameplay. A
// chain is a list of import paths that starts with the package itself, in which each package imports the next.
type importChains struct {
	// Module is the path of the package's module.
	Module string
	// Networking is the shortest chain to a networking package, or nil.
	Networking []string
	// Gameplay is the shortest chain to a gameplay package, or nil.
	Gameplay []string
}

func (*importChains) AFact() {}

func (r *importChains) String() string {
	return "reaches " + strings.Join(r.Networking, " -> ") + "; " + strings.Join(r.Gameplay, " -> ")
}

func run(pass *analysis.Pass) (any, error) {
	pkg := model.Of(pass)
	own := importChains{Module: model.ModuleOf(pass)}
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
			imported := chainsThrough(pass, spec)
			problem := describeViolation(layer, pass.Pkg, imported)
			debt := slices.IndexFunc(pkg.Debts, func(d schema.Debt) bool { return d.Import == spec })
			if debt >= 0 && problem != "" {
				// An excused import adds no chain. Otherwise every importer of this package would need an excuse too.
				needed = append(needed, pkg.Debts[debt])
				continue
			}
			if problem != "" {
				pass.Report(analysis.Diagnostic{Pos: spec.Pos(), End: spec.End(), Message: problem})
			}
			own.Networking = shorterChain(own.Networking, pass.Pkg, imported.Networking)
			own.Gameplay = shorterChain(own.Gameplay, pass.Pkg, imported.Gameplay)
		}
	}
	for _, debt := range pkg.Debts {
		if !slices.Contains(needed, debt) {
			pass.Report(analysis.Diagnostic{
				Pos: debt.Comment.Pos(),
				Message: "this //net:debt is no longer needed, and would hide the next mistake on this import; " +
					"remove it",
				SuggestedFixes: model.Replace("Remove it", debt.Comment.Pos(), debt.Comment.End(), ""),
			})
		}
	}
	if own.Module != "" && pass.Pkg.Name() != "main" && len(own.Networking)+len(own.Gameplay) > 0 {
		pass.ExportPackageFact(&own)
	}
	return needed, nil
}

// layerOf returns the package's layer, or "" if no rule applies to the package.
func layerOf(pass *analysis.Pass, pkg *model.Result) string {
	switch {
	case pass.Pkg.Name() == "main":
		return ""
	case pkg.Layer != "":
		return pkg.Layer
	case len(pkg.Structs)+len(pkg.Predicted)+len(pkg.Debts) > 0:
		return gameplay
	}
	isWorld := func(spec *ast.ImportSpec) bool { return pathOf(spec) == runtime+"/world" }
	for _, file := range pass.Files {
		if !model.IsTest(pass, file) && slices.ContainsFunc(file.Imports, isWorld) {
			return gameplay
		}
	}
	return ""
}

func pathOf(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// chainsThrough returns the chains that start at an imported package.
func chainsThrough(pass *analysis.Pass, spec *ast.ImportSpec) (imported importChains) {
	if path := pathOf(spec); isNetworking(path) {
		return importChains{Networking: []string{path}}
	}
	name := pass.TypesInfo.PkgNameOf(spec)
	if name == nil || !pass.ImportPackageFact(name.Imported(), &imported) || imported.Module == model.ModuleOf(pass) {
		return imported
	}
	// The imports of another module's package are not followed, but the package may itself be gameplay.
	if len(imported.Gameplay) == 1 {
		return importChains{Gameplay: imported.Gameplay}
	}
	return importChains{}
}

// shorterChain returns the shorter of two import chains: the chain parameter, or a new chain made of the package
// "from" followed by "through". An empty chain or an empty "through" means that there is no such chain.
func shorterChain(chain []string, from *types.Package, through []string) []string {
	if len(through) == 0 || len(chain) > 0 && len(chain) <= len(through)+1 {
		return chain
	}
	return append([]string{from.Path()}, through...)
}

// describeViolation returns the message for an import that a layer must not have, or "" if the import is allowed.
func describeViolation(layer string, pkg *types.Package, imported importChains) string {
	chain := func(rest []string) string { return pkg.Name() + " -> " + strings.Join(rest, " -> ") }
	switch {
	case (layer == gameplay || layer == contracts) && len(imported.Networking) > 0:
		return layer + " imports networking (" + chain(imported.Networking) +
			"), so it would not run the same in single player, on a server and in a client; " +
			"move that code to package main or to a //net:layer adapter package, " +
			"or excuse the import with //net:debt and a reason"
	case layer == contracts && len(imported.Gameplay) > 0:
		return "contracts imports gameplay (" + chain(imported.Gameplay) +
			"), so whatever shares these types would link the game's rules; " +
			"move what they share into contracts, or excuse the import with //net:debt and a reason"
	default:
		return ""
	}
}
