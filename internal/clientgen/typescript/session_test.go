package typescript_test

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/internal/clientgen/typescript"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
)

var update = flag.Bool("update", false, "rewrite the generated files that the tests compare with")

func loadModels(t *testing.T, patterns ...string) (models []*model.Package) {
	t.Helper()
	packages, err := load.Packages(t.Context(), ".", patterns...)
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range packages {
		declared, problems := schema.Check(pkg.Source)
		if len(problems) > 0 || len(pkg.Errors) > 0 {
			t.Fatal(problems, pkg.Errors)
		}
		models = append(models, declared.Model())
	}
	return models
}

// compare fails unless a file has the given content. With -update it writes the file.
func compare(t *testing.T, path string, content []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(stored), string(content)); diff != "" {
		t.Errorf("%s is stale; run this test with -update (-stored +generated):\n%s", path, diff)
	}
}

func TestTheRuntimesSessionModuleIsUpToDate(t *testing.T) {
	session := loadModels(t, schema.Module+"/runtime/session")[0]
	compare(t, "../../../clients/typescript/runtime/session/protocol.ts", typescript.SessionModule(session))
}
