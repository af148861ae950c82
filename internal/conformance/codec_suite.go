// Package conformance writes the vectors that every client in another language must reproduce, and its tests run the
// clients against them. docs/conformance.md describes the files.
package conformance

import (
	"bytes"
	"context"
	_ "embed" // for the template of the program that records the vectors
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/netgen-go/netgen/internal/conformance/schemas"
	"github.com/netgen-go/netgen/schema"
)

//go:embed driver.go.tmpl
var driverTemplate string

// suiteModule lies inside netgen's runtime, so that the suite's program may import the runtime's internal packages.
const suiteModule = schema.Module + "/runtime/conformance"

// schemasPerPackage is large enough to make loading cheap, and small enough to let packages compile in parallel.
const schemasPerPackage = 25

// CodecSuite is the part of the suite that tests codecs. It is a Go module of random schemas, with their vectors.
type CodecSuite struct {
	// Dir is the absolute path of an empty folder to write in.
	Dir     string
	Seed    uint64
	Schemas int
}

// schemaPackage is what the templates know of one package.
type schemaPackage struct {
	schemas.Package
	Name, Path string
	Seed       uint64
}

// Write writes the suite. The working directory must be inside a checkout of netgen.
func (s CodecSuite) Write(ctx context.Context) error {
	var packages []schemaPackage
	for first := 0; first < s.Schemas; first += schemasPerPackage {
		name := fmt.Sprint("batch", len(packages))
		source := schemas.New(name, s.Seed, first, min(schemasPerPackage, s.Schemas-first))
		packages = append(packages, schemaPackage{source, name, suiteModule + "/" + name, s.Seed})
	}
	if err := s.writeModule(ctx); err != nil {
		return err
	}
	if err := s.generate(ctx, packages); err != nil {
		return err
	}
	return s.record(ctx, packages)
}

// Netgen runs the netgen command in the suite's module, and returns what it printed.
func (s CodecSuite) Netgen(ctx context.Context, args ...string) ([]byte, error) {
	return run(ctx, s.Dir, s.netgenPath(), args...)
}

// netgenPath ends in .exe on every system, because Windows needs that and the others do not mind.
func (s CodecSuite) netgenPath() string { return filepath.Join(s.Dir, "netgen.exe") }

func (s CodecSuite) writeFile(name string, content []byte) error {
	path := filepath.Join(s.Dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, content, 0o600))
}

// writeModule makes a module that depends on this checkout, and builds netgen in it.
func (s CodecSuite) writeModule(ctx context.Context) error {
	output, err := run(ctx, "", "go", "list", "-m", "-f", "{{.Dir}}", schema.Module)
	if err != nil {
		return err
	}
	root := strings.TrimSpace(string(output))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		if err := s.writeFile(name, content); err != nil {
			return err
		}
	}
	_, err = run(ctx, s.Dir, "go", "mod", "edit", "-module="+suiteModule, "-require="+schema.Module+"@v0.0.0",
		"-replace="+schema.Module+"="+root)
	if err != nil {
		return err
	}
	_, err = run(ctx, root, "go", "build", "-o", s.netgenPath(), "./cmd/netgen")
	return err
}

// generate locks the first version of each package, and then writes the Go code and the model of the second.
func (s CodecSuite) generate(ctx context.Context, packages []schemaPackage) error {
	for _, pkg := range packages {
		if err := s.writeFile(pkg.Name+"/schemas.go", []byte(pkg.Released)); err != nil {
			return err
		}
	}
	if _, err := s.Netgen(ctx, "lock", "./..."); err != nil {
		return err
	}
	for _, pkg := range packages {
		if err := s.writeFile(pkg.Name+"/schemas.go", []byte(pkg.Source)); err != nil {
			return err
		}
	}
	if _, err := s.Netgen(ctx, "./..."); err != nil {
		return err
	}
	description, err := s.Netgen(ctx, "describe", "--json", "./...")
	if err != nil {
		return err
	}
	return s.writeFile("describe.json", description)
}

// record builds and runs the program that writes the vectors.
func (s CodecSuite) record(ctx context.Context, packages []schemaPackage) error {
	templates := template.Must(template.New("").Parse(driverTemplate))
	render := func(file, name string, data any) error {
		var source bytes.Buffer
		return errors.Join(templates.ExecuteTemplate(&source, name, data), s.writeFile(file, source.Bytes()))
	}
	err := render("main.go", "main", packages)
	for _, pkg := range packages {
		err = errors.Join(err, render(pkg.Name+"/record.go", "record", pkg))
	}
	if err != nil {
		return err
	}
	// The program runs for a moment, so optimising the schemas' code would cost far more time than it saves.
	vectors, err := run(ctx, s.Dir, "go", "run", "-gcflags="+suiteModule+"/...=-N -l -dwarf=false", ".")
	if err != nil {
		return err
	}
	return s.writeFile("codec.jsonl", vectors)
}

// run returns the standard output of a program. Its error has the program's diagnostics, without netgen's warnings.
func run(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Stderr = &stderr
	output, err := command.Output()
	if err == nil {
		return output, nil
	}
	var diagnostics strings.Builder
	for line := range strings.Lines(stderr.String()) {
		if !strings.Contains(line, ": warning: ") {
			diagnostics.WriteString(line)
		}
	}
	return nil, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &diagnostics)
}
