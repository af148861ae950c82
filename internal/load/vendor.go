package load

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/netgen-go/netgen/schema"
)

const vendorCommand = "go mod vendor (or go work vendor, in a workspace)"

var errNotVendored = errors.New("it is not vendored")

// notVendored reports whether the module has a vendor folder that lacks pkg.
func notVendored(pkg *packages.Package) bool {
	return pkg != nil && slices.ContainsFunc(pkg.Errors, func(err packages.Error) bool {
		return strings.Contains(err.Msg, "-mod=vendor")
	})
}

// checkVendored warns of each of the source's imports that is not vendored, because a field's type may
// come from that import.
func (p *Package) checkVendored(pkg *packages.Package) {
	for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
		if notVendored(pkg.Imports[path]) {
			p.Warnings = append(p.Warnings, Diagnostic{Message: "warning: " + pkg.PkgPath + " " + vendorAdvice(path)})
		}
	}
}

// CheckVendored warns if the code for model imports a part of the runtime that the vendor folder lacks.
func (p *Package) CheckVendored(model *schema.Package) []Diagnostic {
	// Package world imports package protocol, so checking for world covers both.
	if !model.HasProtocol() || !notVendored(p.imports[worldPath]) {
		return nil
	}
	path := filepath.Join(p.Dir, schema.GeneratedFile)
	return []Diagnostic{AtTop(path, "warning: this file "+vendorAdvice(worldPath))}
}

func vendorAdvice(path string) string {
	return "imports " + path + ", which is not in the vendor folder; run " + vendorCommand
}
