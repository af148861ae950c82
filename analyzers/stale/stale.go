package stale

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer checks that generated code is up to date.
var Analyzer = &analysis.Analyzer{
	Name:             "stale",
	Doc:              "report a net_gen.go that is missing or behind its declarations",
	Requires:         []*analysis.Analyzer{model.Analyzer},
	RunDespiteErrors: true,
	Run:              run,
}

func run(pass *analysis.Pass) (any, error) {
	pkg := model.Of(pass)
	if len(pkg.Problems) > 0 {
		return nil, nil // the generator would refuse, and other analyzers say why
	}
	var file *ast.File
	if at := slices.IndexFunc(pass.Files, func(f *ast.File) bool { return model.IsGenerated(pass, f.FileStart) }); at >= 0 {
		file = pass.Files[at]
	}
	recorded, ours := fingerprintIn(file)
	switch {
	case len(pkg.Structs) == 0 && ours:
		pass.Reportf(file.Name.Pos(), "%s is no longer needed, and would keep old channels in the protocol; run go generate", schema.GeneratedFile)
	case len(pkg.Structs) == 0:
	case file == nil:
		pass.Reportf(pkg.Structs[0].Object.Pos(), "%s is missing, so %s has no code to send it; run go generate", schema.GeneratedFile, pkg.Structs[0].Name)
	case recorded != pkg.Fingerprint() || slices.ContainsFunc(pass.TypeErrors, func(err types.Error) bool { return model.IsGenerated(pass, err.Pos) }):
		pass.Reportf(pkg.Structs[0].Object.Pos(), "%s is behind this package's declarations, so it would send an older layout or not compile; run go generate", schema.GeneratedFile)
	}
	return nil, nil
}

func fingerprintIn(file *ast.File) (fingerprint string, found bool) {
	if file == nil {
		return "", false
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if fingerprint, found = strings.CutPrefix(comment.Text, schema.FingerprintPrefix); found {
				return fingerprint, true
			}
		}
	}
	return "", false
}
