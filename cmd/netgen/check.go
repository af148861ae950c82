package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
)

// packageArgs is the argument that every command shares.
type packageArgs struct {
	Packages []string `arg:"" optional:"" default:"." help:"Package patterns, such as ./... (default: .)."`
}

// checked is a loaded package, together with the result of checking its directives.
type checked struct {
	*load.Package
	schema *schema.Package
	// breaksLock is true if the package has changes that make it incompatible with the release in its lock file.
	breaksLock bool
}

// check loads packages and prints every mistake in them. A change that breaks a lock counts as a mistake
// unless allowBreaks is set.
func (e *env) check(patterns []string, allowBreaks bool) ([]checked, error) {
	loaded, err := load.Packages(e.ctx, e.dir, patterns...)
	if err != nil {
		return nil, err
	}
	var result []checked
	var mistakes []load.Diagnostic
	for _, pkg := range loaded {
		e.print(pkg.Warnings)
		if len(pkg.Errors) > 0 {
			mistakes = append(mistakes, pkg.Errors...)
			continue
		}

		declared, problems := schema.Check(pkg.Source)
		for _, warning := range declared.Warnings {
			position := pkg.Fset.Position(warning.Pos)
			e.print([]load.Diagnostic{{Position: position, Message: "warning: " + warning.Message}})
		}
		for _, problem := range problems {
			if !problem.Breaking || !allowBreaks {
				position := pkg.Fset.Position(problem.Pos)
				mistakes = append(mistakes, load.Diagnostic{Position: position, Message: problem.Message})
			}
		}
		breaksLock := slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Breaking })
		if breaksLock && !allowBreaks {
			const message = "the source differs from this record of the release; " +
				"if the source is as it was, this file is damaged, so restore it from version control"
			mistakes = append(mistakes, load.AtTop(filepath.Join(pkg.Dir, schema.LockFile), message))
		}
		result = append(result, checked{Package: pkg, schema: declared, breaksLock: breaksLock})
	}
	return result, e.fail(mistakes)
}

// fail prints diagnostics and returns an error if there are any.
func (e *env) fail(diagnostics []load.Diagnostic) error {
	e.print(diagnostics)
	if len(diagnostics) > 0 {
		return errReported
	}
	return nil
}

func (e *env) print(diagnostics []load.Diagnostic) {
	for _, d := range diagnostics {
		d.Position.Filename = e.relative(d.Position.Filename)
		fmt.Fprintf(e.stderr, "%s: %s\n", cmp.Or(strings.TrimPrefix(d.Position.String(), "-"), "netgen"), d.Message)
	}
}

// relative shortens a path that is inside the working directory.
func (e *env) relative(path string) string {
	if short, err := filepath.Rel(e.dir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}
