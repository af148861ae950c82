package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/netgen-go/netgen/gen"
	"github.com/netgen-go/netgen/schema"
)

type lockCommand struct {
	Break bool `help:"Accept changes that older builds cannot play with, as the next major version."`
	packageArgs
}

func (c *lockCommand) Run(e *env) error {
	pkgs, err := e.check(c.Packages, c.Break)
	if err != nil {
		return err
	}
	var plan plan
	var summary []string
	for _, pkg := range pkgs {
		model := pkg.schema
		// Skip a package that sends nothing, if it has no lock or if build constraints leave its structs out.
		// Otherwise the lock would record those structs as removed.
		if len(model.Structs) == 0 && (model.Locked.Major == 0 || len(model.ExcludedStructs) > 0) {
			continue
		}
		if model.Locked.Major == 0 || pkg.breaksLock {
			model.StartMajor()
		}
		if err := plan.lock(e.ctx, pkg); err != nil {
			return err
		}
		summary = append(summary, fmt.Sprintf("%s is locked at %s", model.Types.Path(), model.Version))
	}
	if len(summary) == 0 {
		return errors.New("nothing to lock: no struct in this build has a //net: directive (try ./...)")
	}
	if err := plan.finish(e); err != nil {
		return err
	}
	for _, line := range summary {
		fmt.Fprintln(e.stdout, line)
	}
	return nil
}

func (p *plan) lock(ctx context.Context, pkg checked) error {
	source, err := gen.Lock(pkg.schema)
	if err != nil {
		return err
	}
	change, err := newEdit(filepath.Join(pkg.Dir, schema.LockFile), withConstraint(pkg.LockConstraint(), source))
	if err != nil {
		return err
	}
	p.add(pkg, change)
	// net_gen.go also holds the version, so it must be written again.
	return p.generate(ctx, pkg)
}
