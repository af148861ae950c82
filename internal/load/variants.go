package load

import (
	"context"
	"fmt"
	"go/build/constraint"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/netgen-go/netgen/internal/builds"
	"github.com/netgen-go/netgen/schema"
)

// maxVariants is the most other builds that are checked. Each must be loaded and type-checked, which is slow.
const maxVariants = 32

// Variation describes how a package's structs differ from build to build.
type Variation struct {
	// Builds has one build for each combination of the files that the structs depend on. The first is
	// the current build.
	Builds []builds.Build
	// Variants holds the package as it is loaded in each other build that declares all of the structs.
	Variants []Variant
	// Complete is false if there were too many builds to look at them all.
	Complete bool

	// declared maps a struct's name to the condition for a build to declare the struct.
	declared map[string]constraint.Expr
	// annotated maps a struct's name to the condition for the struct to have a directive.
	annotated map[string]constraint.Expr
}

// Variant is a package as another build sees it.
type Variant struct {
	*Package
	Build builds.Build
}

// Declared returns the condition for a build to declare all of the named structs.
func (v *Variation) Declared(names ...string) constraint.Expr { return v.all(v.declared, names) }

// Annotated returns the condition for a build to have a directive on all of the named structs.
func (v *Variation) Annotated(names ...string) constraint.Expr { return v.all(v.annotated, names) }

// all returns the condition that the conditions of all the named structs hold. It leaves out a condition that
// every build is known to meet.
func (v *Variation) all(conditions map[string]constraint.Expr, names []string) constraint.Expr {
	var parts []constraint.Expr
	for _, name := range names {
		condition := conditions[name]
		failsCondition := func(b builds.Build) bool { return !b.Includes(condition) }
		if !v.Complete || slices.ContainsFunc(v.Builds, failsCondition) {
			parts = append(parts, condition)
		}
	}
	return builds.And(parts...)
}

// Vary finds the builds in which the model's structs may be declared differently. It also tells apart the
// builds that meet the extra condition from those that do not. Most packages are the same in every
// build, and then Vary loads nothing.
func (p *Package) Vary(ctx context.Context, model *schema.Package, extra constraint.Expr) (*Variation, error) {
	own := newPackageIndex(p.sources)
	deps := &dependencies{fset: p.Fset, imports: p.imports, indexes: map[*packages.Package]*packageIndex{}}
	traceModel := func(includes func(constraint.Expr) bool) *trace {
		t := deps.newTrace(includes)
		for _, s := range model.Structs {
			t.followName(own, s.Name)
		}
		for _, name := range clashingNames(model, own) {
			for _, d := range own.named[name] {
				t.visit(d)
			}
		}
		return t
	}
	conditions := traceModel(func(constraint.Expr) bool { return true }).conditions
	if deps.err != nil || len(conditions) == 0 {
		return &Variation{Complete: true}, deps.err
	}
	v := &Variation{}
	v.declared, v.annotated = p.structConditions(model, own)
	var err error
	v.Builds, v.Complete, err = builds.Distinct(ctx, p.loader.dir, append(conditions, extra))
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, b := range v.Builds {
		t := traceModel(b.Includes)
		files := fmt.Sprint(t.conditions)
		if t.broken || seen[files] {
			continue
		}
		seen[files] = true
		if i == 0 {
			continue
		}
		if len(v.Variants) == maxVariants {
			v.Complete = false
			break
		}
		config := &packages.Config{
			Context:    ctx,
			Env:        append(os.Environ(), b.Env()...),
			BuildFlags: []string{b.TagsFlag()},
		}
		loaded, err := p.loader.load(config, []*packages.Package{p.imports[p.Types.Path()]})
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", b, err)
		}
		v.Variants = append(v.Variants, Variant{loaded[0], b})
	}
	return v, nil
}

// clashingNames returns the names that the package declares and that could break generated code. Those
// are the names that generated code also declares, and Go's predeclared names.
func clashingNames(model *schema.Package, own *packageIndex) []string {
	generated := map[string]bool{"Protocol": model.HasProtocol()}
	for _, s := range model.Structs {
		for _, name := range s.Descriptors() {
			generated[name] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(own.named)), func(name string) bool {
		return !generated[name] && !strings.HasPrefix(name, schema.InternalPrefix) && types.Universe.Lookup(name) == nil
	})
}

// structConditions returns the values for [Variation.declared] and [Variation.annotated].
func (p *Package) structConditions(
	model *schema.Package, own *packageIndex,
) (declared, annotated map[string]constraint.Expr) {
	withDirective := map[string][]constraint.Expr{}
	for _, s := range p.sources {
		for _, name := range structDirectives(s.syntax) {
			withDirective[name] = append(withDirective[name], s.condition)
		}
	}
	declared = map[string]constraint.Expr{}
	annotated = map[string]constraint.Expr{}
	for _, s := range model.Structs {
		var conditions []constraint.Expr
		for _, d := range own.named[s.Name] {
			conditions = append(conditions, d.source.condition)
		}
		declared[s.Name] = builds.Or(conditions...)
		annotated[s.Name] = builds.Or(withDirective[s.Name]...)
	}
	// A reply needs no directive of its own, so it counts as annotated in every build in which its request is.
	for _, s := range model.Structs {
		if s.RPC != nil && s.RPC.Reply != nil && withDirective[s.RPC.Reply.Name] == nil {
			annotated[s.RPC.Reply.Name] = builds.And(annotated[s.Name], declared[s.RPC.Reply.Name])
		}
	}
	return declared, annotated
}
