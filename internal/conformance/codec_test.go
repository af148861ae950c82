package conformance_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/netgen-go/netgen/internal/conformance"
	"github.com/netgen-go/netgen/internal/dotnettest"
	"github.com/netgen-go/netgen/internal/nodetest"
)

var codecSeed = flag.Uint64("codec-seed", 1, "the seed of the random schemas and of their values")

func writeSuite(t *testing.T) conformance.CodecSuite {
	t.Helper()
	suite := conformance.CodecSuite{Dir: t.TempDir(), Seed: *codecSeed, Schemas: 200}
	if testing.Short() {
		suite.Schemas = 25
	}
	if err := suite.Write(t.Context()); err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestTheCSharpCodecsMatchGo(t *testing.T) {
	dotnettest.Require(t)
	suite := writeSuite(t)
	if _, err := suite.Netgen(t.Context(), "client", "csharp", "--out", "cs", "./..."); err != nil {
		t.Fatal(err)
	}
	project := filepath.Join(dotnettest.ClientFolder(t), "GeneratedTests", "Codecs", "Codecs.csproj")
	program := dotnettest.Build(t, project, "Client="+filepath.Join(suite.Dir, "cs"))
	t.Setenv("NETGEN_CODEC_SUITE", suite.Dir)
	for _, group := range []string{"Vectors", "Fuzz", "Garbage"} {
		t.Run(group, func(t *testing.T) { t.Log(dotnettest.Run(t, program, group)) })
	}
}

func TestTheTypeScriptCodecsMatchGo(t *testing.T) {
	nodetest.Require(t)
	suite := writeSuite(t)
	if _, err := suite.Netgen(t.Context(), "client", "ts", "--out", "ts", "./..."); err != nil {
		t.Fatal(err)
	}
	client := filepath.Join(suite.Dir, "ts")
	if err := os.WriteFile(filepath.Join(client, "package.json"), []byte(`{"type": "module"}`), 0o600); err != nil {
		t.Fatal(err)
	}

	for _, name := range []string{"codec_vectors", "codec_fuzz", "codec_garbage"} {
		t.Run(name, func(t *testing.T) { nodetest.RunTest(t, name+".test.ts", "NETGEN_CODEC_SUITE="+suite.Dir) })
	}
	t.Run("types", func(t *testing.T) { nodetest.CheckTypes(t, client) })
}
