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
	pkgs, err := e.check(c.Packages, false)
	if err != nil {
		return err
	}
	plan := plan{checkOnly: c.Check}
	for _, pkg := range pkgs {
		if err := plan.generate(pkg); err != nil {
			return err
		}
	}
	return plan.carryOut(e)
}

// plan collects edits, so that none is made unless all can be.
type plan struct {
	checkOnly bool
	edits     []edit
	mistakes  []load.Diagnostic
}

func (p *plan) generate(pkg checked) error {
	var output []byte
	if len(pkg.model.Structs) > 0 {
		var err error
		if output, err = gen.Generate(pkg.model, pkg.Reserved); err != nil {
			return err
		}
	}
	return p.add(pkg, filepath.Join(pkg.Dir, schema.GeneratedFile), output)
}

func (p *plan) add(pkg checked, path string, contents []byte) error {
	change, err := newEdit(path, contents)
	complain := func(message string) {
		p.mistakes = append(p.mistakes, load.Diagnostic{Position: token.Position{Filename: path, Line: 1, Column: 1}, Message: message})
	}
	switch {
	case err != nil || change.isNoOp():
	case change.replacesHandWritten():
		if contents != nil {
			complain("netgen did not write this file and will not replace it; rename it")
		}
	case p.checkOnly:
		complain(change.staleness() + "; run go generate")
	default:
		if contents != nil && filepath.Base(path) == schema.GeneratedFile {
			p.mistakes = append(p.mistakes, pkg.Verify(contents)...)
		}
		p.edits = append(p.edits, change)
	}
	return err
}

func (p *plan) carryOut(e *env) error {
	if err := e.fail(p.mistakes); err != nil {
		return err
	}
	return apply(p.edits)
}
