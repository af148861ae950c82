package stale

import (
	"go/ast"
	"go/types"
	"path/filepath"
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
		// The generator would refuse this package, and other analyzers say why.
		return nil, nil
	}
	file := generatedFile(pass)
	if len(pkg.Structs) == 0 {
		checkUnneeded(pass, pkg, file)
	} else {
		checkUpToDate(pass, pkg, file)
	}
	return nil, nil
}

// generatedFile returns the package's net_gen.go, or nil if this build has none.
func generatedFile(pass *analysis.Pass) *ast.File {
	for _, file := range pass.Files {
		if model.IsGenerated(pass, file.FileStart) {
			return file
		}
	}
	return nil
}

// checkUnneeded reports a generated file in a package that sends nothing in this build.
func checkUnneeded(pass *analysis.Pass, pkg *model.Result, file *ast.File) {
	_, writtenByNetgen := fingerprintIn(file)
	switch {
	case !writtenByNetgen:
	case len(pkg.ExcludedStructs) > 0:
		pass.Reportf(file.Name.Pos(),
			"%s is in this build, which leaves out %s; run go generate with the tags or the platform that include it",
			schema.GeneratedFile, pkg.ExcludedStructs[0])
	default:
		pass.Reportf(file.Name.Pos(),
			"%s is no longer needed, and would keep old channels in the protocol; run go generate",
			schema.GeneratedFile)
	}
}

// checkUpToDate reports a generated file that is missing from this build, or that does not match the structs.
func checkUpToDate(pass *analysis.Pass, pkg *model.Result, file *ast.File) {
	recorded, _ := fingerprintIn(file)
	excluded := slices.ContainsFunc(pass.IgnoredFiles, func(name string) bool {
		return filepath.Base(name) == schema.GeneratedFile
	})
	failsToCompile := slices.ContainsFunc(pass.TypeErrors, func(err types.Error) bool {
		return model.IsGenerated(pass, err.Pos)
	})

	first := pkg.Structs[0]
	switch {
	case excluded:
		pass.Reportf(first.Object.Pos(),
			"the build constraint of %s leaves it out of this build, so %s has no code to send it; run go generate",
			schema.GeneratedFile, first.Name)
	case file == nil:
		pass.Reportf(first.Object.Pos(), "%s is missing, so %s has no code to send it; run go generate",
			schema.GeneratedFile, first.Name)
	case recorded != pkg.Fingerprint() || failsToCompile:
		pass.Reportf(first.Object.Pos(), "%s is behind this package's declarations, "+
			"so it would send an older layout or not compile; run go generate", schema.GeneratedFile)
	}
}

// fingerprintIn returns the hash of the declarations that the generator recorded in a file. The file may be nil.
func fingerprintIn(file *ast.File) (fingerprint string, found bool) {
	if file == nil {
		return "", false
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			fingerprint, found = strings.CutPrefix(comment.Text, schema.FingerprintPrefix)
			if found {
				return fingerprint, true
			}
		}
	}
	return "", false
}
