package main

import (
	"context"
	"fmt"
	"go/format"
	"path/filepath"
	"strings"
	"sync"

	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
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
		if err := plan.generate(e.ctx, pkg); err != nil {
			return err
		}
	}
	return plan.finish(e)
}

// plan collects the edits for all packages before any is made, so that a mistake in one package changes no files.
type plan struct {
	// checkOnly is true if no file may be changed. A file that is out of date is then reported as a mistake.
	checkOnly bool
	edits     []edit
	// mistakes lists the errors found so far. If there are any, no edit is made.
	mistakes []load.Diagnostic
	warnings []load.Diagnostic
}

func (p *plan) refuse(path, message string) {
	p.mistakes = append(p.mistakes, load.AtTop(path, message))
}

func (p *plan) warn(path, message string) {
	p.warnings = append(p.warnings, load.AtTop(path, "warning: "+message))
}

// generate plans the edit to one package's net_gen.go.
func (p *plan) generate(ctx context.Context, pkg checked) error {
	change, err := newEdit(filepath.Join(pkg.Dir, schema.GeneratedFile), nil)
	if err != nil {
		return err
	}
	previous := readPreviousOutput(change.before)
	if p.keepsForOtherBuilds(pkg.schema, change.path, previous) {
		return nil
	}
	if len(pkg.schema.Structs) == 0 {
		p.add(pkg, change)
		return nil
	}
	draft, err := newDraft(ctx, pkg, previous)
	if err != nil {
		return err
	}
	// Type-checking and formatting the generated code are both slow, so they run at the same time.
	var verifying sync.WaitGroup
	if !p.checkOnly {
		verifying.Go(func() { p.mistakes = append(p.mistakes, pkg.Verify(draft.source)...) })
	}
	output, err := format.Source(draft.source)
	verifying.Wait()
	if err != nil {
		return fmt.Errorf("format %s: %w", change.path, err)
	}
	change.after = withConstraint(draft.condition, output)
	p.warnings = append(p.warnings, pkg.CheckVendored(pkg.schema)...)
	for _, message := range draft.warnings {
		p.warn(change.path, message)
	}
	for _, message := range draft.brokenBuilds {
		if change.isNoOp() {
			// This is only a warning, because the existing file already breaks that build, which perhaps nobody uses.
			p.warn(change.path, message)
		} else {
			p.refuse(change.path, message)
		}
	}
	if len(draft.brokenBuilds) == 0 {
		p.add(pkg, change)
	}
	return nil
}

// keepsForOtherBuilds reports whether the existing net_gen.go must stay, because it has code for structs
// that the current build leaves out. If so, it also adds a warning or a mistake.
func (p *plan) keepsForOtherBuilds(model *schema.Package, path string, previous previousOutput) bool {
	const advice = "run netgen in a build that has it, by setting GOFLAGS=-tags=..., GOOS or CGO_ENABLED"
	lost := previous.covers(model.ExcludedStructs)
	switch {
	case len(model.Structs) > 0 && len(lost) > 0:
		p.refuse(path, fmt.Sprintf("this file has code for %s, which build constraints leave out of this build; "+
			"%s, or delete this file to drop that code",
			strings.Join(lost, ", "), advice))
	case len(model.Structs) == 0 && len(model.ExcludedStructs) > 0 && (len(lost) > 0 || previous.condition != nil):
		p.warn(path,
			fmt.Sprintf("this file is kept as it is and is not checked, "+
				"since build constraints leave %s out of this build; %s",
				model.ExcludedStructs[0], advice))
	default:
		return false
	}
	return true
}

// add adds an edit to the plan, or records why the edit must not be made.
func (p *plan) add(pkg checked, change edit) {
	switch {
	case change.isNoOp():
	case change.replacesHandWritten():
		if change.after != nil {
			p.refuse(change.path, "netgen did not write this file and will not replace it; rename it")
		}
	case pkg.Downloaded:
		p.refuse(change.path,
			change.staleness()+", and netgen does not write in the module cache; run it in a checkout of that module")
	case p.checkOnly:
		p.refuse(change.path, change.staleness()+"; run go generate")
	default:
		p.edits = append(p.edits, change)
	}
}

// finish prints the warnings and the mistakes. If there are no mistakes, it makes the edits.
func (p *plan) finish(e *env) error {
	e.print(p.warnings)
	if err := e.fail(p.mistakes); err != nil {
		return err
	}
	return apply(p.edits)
}
