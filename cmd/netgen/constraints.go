package main

import (
	"context"
	"fmt"
	"go/build/constraint"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/gen"
	"github.com/netgen-go/netgen/internal/builds"
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
)

// previousOutput describes the net_gen.go that is already in a package.
type previousOutput struct {
	// condition is the file's build constraint, or nil.
	condition constraint.Expr
	// structs lists the names of the structs that the file has code for.
	structs []string
}

// An existing net_gen.go is searched and not parsed, because it may be damaged, for instance by a merge.
var (
	constraintLine = regexp.MustCompile(`(?m)^\x{feff}?(//go:build [^\r\n]*)`)
	codecLine      = regexp.MustCompile(`(?m)^var (\S+)Codec `)
)

func readPreviousOutput(text []byte) previousOutput {
	var previous previousOutput
	if line := constraintLine.FindSubmatch(text); line != nil {
		// A damaged constraint counts as no constraint.
		previous.condition, _ = constraint.Parse(string(line[1]))
	}
	for _, line := range codecLine.FindAllSubmatch(text, -1) {
		previous.structs = append(previous.structs, string(line[1]))
	}
	return previous
}

// covers filters a list of struct names, and returns the names for which the existing file has code.
func (p previousOutput) covers(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(p.structs, name) })
}

// withConstraint puts a //go:build line above a file's source, unless condition is nil.
func withConstraint(condition constraint.Expr, source []byte) []byte {
	if condition == nil {
		return source
	}
	return fmt.Appendf(nil, "//go:build %s\n\n%s", condition, source)
}

// draft is a package's generated code, together with the result of checking it in the package's other builds.
type draft struct {
	// source is not formatted yet, and has no build constraint.
	source []byte
	// condition is the build constraint that the file needs, or nil.
	condition constraint.Expr
	// brokenBuilds has a message for each build that would not compile, or would not work, with this code.
	brokenBuilds []string
	// warnings has a message for each build that would compile, but perhaps not behave as its author expects.
	warnings []string
}

func newDraft(ctx context.Context, pkg checked, previous previousOutput) (*draft, error) {
	source, err := gen.Generate(pkg.schema, pkg.Reserved)
	if err != nil {
		return nil, err
	}
	variation, err := pkg.Vary(ctx, pkg.schema, previous.condition)
	if err != nil {
		return nil, err
	}
	d := &draft{source: source}
	if !variation.Complete {
		d.warn("there are too many combinations of build constraints to check this file in all of them; " +
			"move the structs that travel to files that have none")
	}
	var names []string
	for _, s := range pkg.schema.Structs {
		names = append(names, s.Name)
	}
	d.chooseConstraint(variation, names)
	d.checkLeftOut(variation, names, previous)
	lacksFile := func(v load.Variant) bool { return !v.Build.Includes(d.condition) }
	variants := slices.DeleteFunc(variation.Variants, lacksFile)
	return d, d.checkVariants(pkg, variants)
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (d *draft) refuse(format string, args ...any) {
	d.brokenBuilds = append(d.brokenBuilds, fmt.Sprintf(format, args...))
}

// chooseConstraint sets the generated file's build constraint, so that every build which declares the structs
// includes the file. Some builds may declare a stand-in, which is a struct of the same name with no directive. If
// the code does not compile with a stand-in, the file is limited to the builds that have the directives.
func (d *draft) chooseConstraint(variation *load.Variation, names []string) {
	d.condition = variation.Declared(names...)
	annotated := variation.Annotated(names...)
	for _, v := range variation.Variants {
		if !v.Build.Includes(annotated) && len(v.Verify(d.source)) > 0 {
			d.condition = annotated
			d.warn("this file has the build constraint %q, "+
				"because with %s a struct is declared differently and has no directive", d.condition, v.Build)
			return
		}
	}
}

// checkLeftOut reports the builds that have some of the structs but not all, and so get no generated code.
// Such a build counts as broken if the previous output worked in it, and otherwise gets a warning.
func (d *draft) checkLeftOut(variation *load.Variation, names []string, previous previousOutput) {
	covered := previous.covers(names)
	warning := ""
	for _, b := range variation.Builds {
		present := slices.IndexFunc(names, func(name string) bool { return b.Includes(variation.Annotated(name)) })
		if b.Includes(d.condition) || present < 0 {
			continue
		}
		absent := slices.IndexFunc(names, func(name string) bool { return !b.Includes(variation.Annotated(name)) })
		cause := fmt.Sprintf("build constraints leave out %s with %s, and a package has one generated file, "+
			"so that build would have no code for %s; "+
			"move %[1]s to a file that has no constraint, or to a package of its own", names[absent], b, names[present])
		if len(covered) > 0 && b.Includes(builds.And(previous.condition, variation.Annotated(covered...))) {
			advice := "if that build does not matter, delete " + schema.GeneratedFile + " and run netgen again"
			d.refuse("%s; %s", cause, advice)
			return
		}
		if warning == "" {
			warning = cause
		}
	}
	if warning != "" {
		d.warnings = append(d.warnings, warning)
	}
}

// checkVariants makes sure that the code compiles in the other builds that include it.
func (d *draft) checkVariants(pkg checked, variants []load.Variant) error {
	if len(variants) == 0 {
		return nil
	}
	ours := checkWithoutLock(pkg.Package)
	var models []*schema.Package
	sameLayouts := true
	for _, v := range variants {
		model := checkWithoutLock(v.Package)
		models = append(models, model)
		sameLayouts = sameLayouts && len(differingStructs(ours, model)) == 0
	}
	fails := func(v load.Variant) bool { return len(v.Verify(d.source)) > 0 }
	// If the layouts are the same and the code still fails to compile, the builds can differ only in unsent
	// fields or in the names of types. Generated code mentions those only in its guards, which are the copies of
	// type declarations that detect stale code. So drop the guards that differ.
	if sameLayouts && slices.ContainsFunc(variants, fails) {
		keepSharedGuards(pkg.schema, models)
		var err error
		d.source, err = gen.Generate(pkg.schema, pkg.Reserved)
		if err != nil {
			return err
		}
	}
	for i := 0; i < len(variants) && len(d.brokenBuilds) == 0; i++ {
		d.checkVariant(variants[i], ours, models[i])
	}
	return nil
}

// checkVariant reports what would go wrong in one other build. ours and theirs describe the package in
// the current build and in the other build.
func (d *draft) checkVariant(v load.Variant, ours, theirs *schema.Package) {
	const advice = "declare what travels once, in files that have no build constraint, " +
		"or give the struct's own file a constraint that leaves that build out"
	errs := v.Verify(d.source)
	for _, name := range differingStructs(ours, theirs) {
		switch {
		case len(errs) > 0:
			d.refuse("%s has another layout with %s, where the generated code would not compile; %s",
				name, v.Build, advice)
			return
		case !hasEveryLane(structNamed(theirs, name), structNamed(ours, name)):
			d.refuse("%s has another layout with %s, where the generated code would send wrong values; %s",
				name, v.Build, advice)
		default:
			d.warn("%s has another layout with %s, and that build will send it as this one does; %s",
				name, v.Build, advice)
		}
	}
	if len(errs) > 0 {
		d.refuse("build constraints choose other files with %s, and there %s", v.Build, errs[0].Message)
	}
}

// checkWithoutLock checks a package as if it had no lock. The versions that a lock assigns depend on what
// else a build declares, so they would make equal structs look different.
func checkWithoutLock(pkg *load.Package) *schema.Package {
	source := schema.Source{Fset: pkg.Fset, Types: pkg.Types, TypeErrors: pkg.TypeErrors}
	for _, file := range pkg.Files {
		if filepath.Base(pkg.Fset.Position(file.FileStart).Filename) != schema.LockFile {
			source.Files = append(source.Files, file)
		}
	}
	// A mistake needs no report here, because it shows up as a difference between the builds.
	model, _ := schema.Check(source)
	return model
}

// differingStructs returns the names of the structs that both builds have, but with different layouts or directives.
func differingStructs(ours, theirs *schema.Package) []string {
	var names []string
	fingerprint := func(s *schema.Struct) string {
		return (&schema.Package{Types: ours.Types, Structs: []*schema.Struct{s}}).Fingerprint()
	}
	for _, s := range ours.Structs {
		other := structNamed(theirs, s.Name)
		if other != nil && fingerprint(s) != fingerprint(other) {
			names = append(names, s.Name)
		}
	}
	return names
}

// structNamed returns the package's struct of the given name, or nil.
func structNamed(pkg *schema.Package, name string) *schema.Struct {
	index, found := slices.BinarySearchFunc(pkg.Structs, name, func(s *schema.Struct, name string) int {
		return strings.Compare(s.Name, name)
	})
	if !found {
		return nil
	}
	return pkg.Structs[index]
}

// hasEveryLane reports whether every value that the struct "other" sends is also in s, with the same type and tags.
func hasEveryLane(s, other *schema.Struct) bool {
	lanes := map[string]bool{}
	for _, row := range s.Rows() {
		lanes[row.String()] = true
	}
	return !slices.ContainsFunc(other.Rows(), func(row layout.Row) bool { return !lanes[row.String()] })
}

// keepSharedGuards removes from each struct's Reached list the types that another build declares
// differently. The generator then writes no guard for those types.
func keepSharedGuards(model *schema.Package, others []*schema.Package) {
	spelling := func(t types.Type) string { return t.String() + " " + t.Underlying().String() }
	for _, other := range others {
		shared := map[string]bool{}
		for _, s := range other.Structs {
			for _, t := range s.Reached {
				shared[spelling(t)] = true
			}
		}
		for _, s := range model.Structs {
			// If the other build declares s without a directive, keep the guards of s. They are the only check
			// that the other build's struct matches the generated code.
			if structNamed(other, s.Name) != nil {
				s.Reached = slices.DeleteFunc(s.Reached, func(t types.Type) bool { return !shared[spelling(t)] })
			}
		}
	}
}
