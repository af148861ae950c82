package builds

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/build"
	"go/build/constraint"
	"os/exec"
	"slices"
	"strings"
)

// maxTags is the most custom build tags that [Distinct] varies. It tries every combination of those tags.
const maxTags = 10

// Build holds the settings that decide which files the go command compiles.
type Build struct {
	GOOS   string
	GOARCH string
	Cgo    bool
	Tags   []string
}

// Includes reports whether the build meets a condition.
func (b Build) Includes(expr constraint.Expr) bool { return expr == nil || expr.Eval(b.has) }

func (b Build) has(tag string) bool {
	context := build.Default
	context.GOOS = b.GOOS
	context.GOARCH = b.GOARCH
	context.CgoEnabled = b.Cgo
	context.BuildTags = b.Tags
	return matches(context, "file.go", "//go:build "+tag)
}

// Env returns the environment variables that select the build. They do not include its tags.
func (b Build) Env() []string {
	cgo := "CGO_ENABLED=0"
	if b.Cgo {
		cgo = "CGO_ENABLED=1"
	}
	return []string{"GOOS=" + b.GOOS, "GOARCH=" + b.GOARCH, cgo}
}

// TagsFlag returns the go command's flag for the build's tags.
func (b Build) TagsFlag() string { return "-tags=" + strings.Join(b.Tags, ",") }

// String returns the build as it is written before a command in a shell.
func (b Build) String() string {
	settings := b.Env()
	if len(b.Tags) > 0 {
		settings = append(settings, "GOFLAGS="+b.TagsFlag())
	}
	return strings.Join(settings, " ")
}

// Distinct groups all possible builds by which of the conditions they meet, and returns one build from each
// group. The first is the current build in dir, and each of the others differs from the current build as little
// as possible. If the conditions have too many tags to try every combination, complete is false.
func Distinct(ctx context.Context, dir string, conditions []constraint.Expr) (found []Build, complete bool, err error) {
	platforms, err := listPlatforms(ctx, dir)
	if err != nil {
		return nil, false, err
	}
	var single []constraint.Expr
	var custom []string
	for _, tag := range tagsOf(conditions...) {
		single = append(single, &constraint.TagExpr{Tag: tag})
		if isCustom(tag) {
			custom = append(custom, tag)
		}
	}
	tried := custom[:min(len(custom), maxTags)]
	for _, platform := range firstOfEach(platforms, single) {
		for chosen := range 1 << len(tried) {
			found = append(found, platform.toggle(tried, chosen))
		}
	}
	return firstOfEach(found, conditions), len(tried) == len(custom), nil
}

// toggle returns a copy of b in which tags[i] is flipped if bit i of chosen is set.
func (b Build) toggle(tags []string, chosen int) Build {
	b.Tags = slices.Clone(b.Tags)
	for i, tag := range tags {
		switch {
		case chosen>>i&1 == 0:
		case slices.Contains(b.Tags, tag):
			b.Tags = slices.DeleteFunc(b.Tags, func(other string) bool { return other == tag })
		default:
			b.Tags = append(b.Tags, tag)
		}
	}
	return b
}

// firstOfEach returns the builds in order, without any build that meets the same conditions as an earlier one.
func firstOfEach(all []Build, conditions []constraint.Expr) []Build {
	var kept []Build
	seen := map[string]bool{}
	for _, b := range all {
		var outcome strings.Builder
		for _, condition := range conditions {
			fmt.Fprint(&outcome, b.Includes(condition))
		}
		if !seen[outcome.String()] {
			seen[outcome.String()] = true
			kept = append(kept, b)
		}
	}
	return kept
}

// tagsOf returns the tags that the conditions mention, sorted and without repeats.
func tagsOf(conditions ...constraint.Expr) []string {
	var tags []string
	for _, condition := range conditions {
		switch condition := condition.(type) {
		case *constraint.TagExpr:
			tags = append(tags, condition.Tag)
		case *constraint.NotExpr:
			tags = append(tags, tagsOf(condition.X)...)
		case *constraint.AndExpr:
			tags = append(tags, tagsOf(condition.X, condition.Y)...)
		case *constraint.OrExpr:
			tags = append(tags, tagsOf(condition.X, condition.Y)...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// isCustom reports whether a tag can be set only with the -tags flag.
func isCustom(tag string) bool {
	return tag != ignoreTag && tag != "cgo" && tag != "unix" && !isPlatform(tag) && !(Build{}).has(tag)
}

// listPlatforms returns the current build, followed by a build with the same tags for each platform,
// with cgo off and on. The platforms that are most like the current one come first.
func listPlatforms(ctx context.Context, dir string) ([]Build, error) {
	const asJSON = `{{with context}}{"GOOS": "{{.GOOS}}", "GOARCH": "{{.GOARCH}}", "Cgo": {{.CgoEnabled}},
		"Tags": [{{range $i, $tag := .BuildTags}}{{if $i}},{{end}}"{{$tag}}"{{end}}]}{{end}}`
	var current Build
	if err := askGo(ctx, dir, &current, "list", "-f", asJSON, "unsafe"); err != nil {
		return nil, err
	}
	type port struct {
		GOOS         string
		GOARCH       string
		CgoSupported bool
		FirstClass   bool
	}
	var ports []port
	if err := askGo(ctx, dir, &ports, "tool", "dist", "list", "-json"); err != nil {
		return nil, err
	}
	distance := func(p port) int {
		total := 0
		for _, far := range []bool{p.GOOS != current.GOOS, p.GOARCH != current.GOARCH, !p.FirstClass} {
			if far {
				total++
			}
		}
		return total
	}
	slices.SortStableFunc(ports, func(a, b port) int { return distance(a) - distance(b) })
	all := []Build{current}
	for _, p := range ports {
		all = append(all, Build{GOOS: p.GOOS, GOARCH: p.GOARCH, Tags: current.Tags})
		if p.CgoSupported {
			all = append(all, Build{GOOS: p.GOOS, GOARCH: p.GOARCH, Cgo: true, Tags: current.Tags})
		}
	}
	return all, nil
}

// askGo runs the go command, and decodes the JSON that it prints.
func askGo[T any](ctx context.Context, dir string, answer *T, args ...string) error {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("go %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return json.Unmarshal(output, answer)
}
