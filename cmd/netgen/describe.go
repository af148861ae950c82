package main

import (
	"encoding/json"
	"errors"

	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/schema"
	"github.com/netgen-go/netgen/templates"
)

type describeCommand struct {
	JSON bool `help:"Print JSON and not Markdown."`
	packageArgs
}

// describeReport is the output of netgen describe --json.
type describeReport struct {
	// Packages summarises each package in the words of its directives and tags.
	Packages []schema.Description `json:"packages"`
	// Model is the layout model of the same packages, for code generators.
	Model *model.Document `json:"model"`
}

func (c *describeCommand) Run(e *env) error {
	pkgs, err := e.check(c.Packages, false)
	if err != nil {
		return err
	}
	var descriptions []schema.Description
	var models []*model.Package
	for _, pkg := range pkgs {
		if len(pkg.schema.Structs) > 0 {
			descriptions = append(descriptions, pkg.schema.Describe())
			models = append(models, pkg.schema.Model())
		}
	}
	if len(descriptions) == 0 {
		return errors.New("nothing to describe: no struct here has a //net: directive (try ./...)")
	}
	if !c.JSON {
		return templates.Describe(e.stdout, descriptions)
	}
	encoder := json.NewEncoder(e.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(describeReport{Packages: descriptions, Model: model.NewDocument(models...)})
}
