package main

import (
	"encoding/json"
	"errors"

	"github.com/netgen-go/netgen/schema"
	"github.com/netgen-go/netgen/templates"
)

type describeCommand struct {
	JSON bool `help:"Print JSON and not Markdown."`
	packageArgs
}

func (c *describeCommand) Run(e *env) error {
	pkgs, err := e.check(c.Packages, false)
	if err != nil {
		return err
	}
	var report struct {
		Packages []schema.Description `json:"packages"`
	}
	for _, pkg := range pkgs {
		if len(pkg.model.Structs) > 0 {
			report.Packages = append(report.Packages, pkg.model.Describe())
		}
	}
	if len(report.Packages) == 0 {
		return errors.New("nothing to describe: no struct here has a //net: directive")
	}
	if !c.JSON {
		return templates.Describe(e.stdout, report.Packages)
	}
	encoder := json.NewEncoder(e.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
