package main

import (
	"go/token"
	"path/filepath"

	"github.com/netgen-go/netgen/gen"
	"github.com/netgen-go/netgen/schema"
	"github.com/netgen-go/netgen/schema/load"
)

type generateCommand struct {
	Check bool `help:"Write nothing, and fail if a net_gen.go is missing or out of date."`
	packageArgs
}

func (c *generateCommand) Run(e *env) error {
	pkgs, err := e.check(c.Packages)
	if err != nil {
		return err
	}
	var edits []edit
	var mistakes []load.Diagnostic
	for _, pkg := range pkgs {
		change, err := generate(pkg)
		if err != nil {
			return err
		}
		complain := func(message string) {
			mistakes = append(mistakes, load.Diagnostic{Position: token.Position{Filename: change.path, Line: 1, Column: 1}, Message: message})
		}
		switch {
		case change.isNoOp():
		case change.replacesHandWritten():
			if change.after != nil {
				complain("netgen did not write this file and will not replace it; rename it")
			}
		case c.Check:
			complain(change.staleness() + "; run go generate")
		default:
			if change.after != nil {
				mistakes = append(mistakes, pkg.Verify(change.after)...)
			}
			edits = append(edits, change)
		}
	}
	if err := e.fail(mistakes); err != nil {
		return err
	}
	return apply(edits)
}

func generate(pkg checked) (edit, error) {
	var output []byte
	if len(pkg.model.Structs) > 0 {
		var err error
		if output, err = gen.Generate(pkg.model, pkg.Reserved); err != nil {
			return edit{}, err
		}
	}
	return newEdit(filepath.Join(pkg.Dir, schema.GeneratedFile), output)
}
