package main

import (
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
		model := pkg.model
		if model.Locked.Major == 0 && len(model.Structs) == 0 {
			continue
		}
		if model.Locked.Major == 0 || pkg.broken {
			model.StartMajor()
		}
		source, err := gen.Lock(model)
		if err == nil {
			err = plan.add(filepath.Join(pkg.Dir, schema.LockFile), source)
		}
		if err == nil {
			// The version is in the generated file too.
			err = plan.generate(pkg)
		}
		if err != nil {
			return err
		}
		summary = append(summary, fmt.Sprintf("%s is locked at %s", model.Types.Path(), model.Version))
	}
	if len(summary) == 0 {
		return errors.New("nothing to lock: no struct here has a //net: directive")
	}
	if err := plan.carryOut(e); err != nil {
		return err
	}
	for _, line := range summary {
		fmt.Fprintln(e.stdout, line)
	}
	return nil
}
