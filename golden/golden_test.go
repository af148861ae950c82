// Package golden pins the generator's output, the wire format and the stored formats, so that any
// change to them is deliberate. Rewrite the files with: go test ./golden -update
package golden

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/format"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/gen"
	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
	"github.com/netgen-go/netgen/templates"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func compare(t *testing.T, name string, got []byte) {
	t.Helper()
	name += ".golden"
	if *update {
		must(t, os.WriteFile(name, got, 0o644))
	}
	want, err := os.ReadFile(name)
	must(t, err)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checked loads the package in a folder, which must have no mistakes.
func checked(t *testing.T, dir string) (*load.Package, *schema.Package) {
	t.Helper()
	pkgs, err := load.Packages(t.Context(), dir, ".")
	must(t, err)
	model, problems := schema.Check(pkgs[0].Source)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return pkgs[0], model
}

func compareLayout(t *testing.T, name string, model *schema.Package) {
	t.Helper()
	text, err := json.MarshalIndent(model.Describe(), "", "  ")
	must(t, err)
	compare(t, name, append(text, '\n'))
}

func TestGenerator(t *testing.T) {
	pkg, model := checked(t, "../testdata/golden")
	code, err := gen.Generate(model, nil)
	must(t, err)
	code, err = format.Source(code)
	must(t, err)
	compare(t, "net_gen.v2.go", code)
	if errs := pkg.Verify(code); len(errs) > 0 {
		t.Errorf("the output does not compile: %v", errs)
	}

	var page bytes.Buffer
	must(t, templates.Describe(&page, []schema.Description{model.Describe()}))
	compare(t, "describe.md", page.Bytes())
	compareLayout(t, "describe.json", model)
}

// A game may update the runtime and keep the code that an older generator wrote. The flag -update never
// rewrites this file.
func TestCodeFromTheFirstGeneratorStillCompiles(t *testing.T) {
	pkg, _ := checked(t, "../testdata/golden")
	code, err := os.ReadFile("net_gen.go.golden")
	must(t, err)
	if errs := pkg.Verify(code); len(errs) > 0 {
		t.Error(errs)
	}
}

// The lock in testdata/golden has format 1, and the source makes a minor change on top. Every
// later netgen must read that lock.
func TestLock(t *testing.T) {
	_, model := checked(t, "../testdata/golden")
	if model.Locked.String() != "1.0.0" || model.Version.String() != "1.1.0" {
		t.Fatalf("locked at %v, now %v", model.Locked, model.Version)
	}
	code, err := gen.Lock(model)
	must(t, err)
	compare(t, "net_lock.go", code)
}
