package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/nodetest"
)

var (
	matchCount = flag.Uint64("matches", 12, "how many matches a client replays")
	firstSeed  = flag.Uint64("first", 1, "the seed of the first match")
)

func TestTheTypeScriptClientPlaysAsTheGoClientDoes(t *testing.T) {
	compiler := nodetest.RequireTool(t, "tsc")
	matches := options{Out: t.TempDir(), Matches: *matchCount, First: *firstSeed}
	if testing.Short() {
		matches.Matches = 2
	}
	if err := matches.run(); err != nil {
		t.Fatal(err)
	}
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS("typescript")); err != nil {
		t.Fatal(err)
	}
	nodetest.GenerateClient(t, filepath.Join(project, "net"), "./game")

	t.Setenv("NETGEN_MATCHES", matches.Out)
	nodetest.Run(t, project, "node", "--test", "matches.test.ts", "damaged.test.ts")
	nodeTypes := filepath.Join(nodetest.ClientFolder(t), "node_modules", "@types")
	nodetest.Run(t, project, compiler, "--typeRoots", nodeTypes)
}

// A client would pass a suite in which nothing happens.
func TestTheMatchesRepeatAndShowEveryKindOfEvent(t *testing.T) {
	var all strings.Builder
	for seed := uint64(1); seed <= 4; seed++ {
		recorded, err := play(seed)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(recorded)
	}
	if again, _ := play(1); !strings.HasPrefix(all.String(), string(again)) {
		t.Error("the same seed gave another match")
	}
	events := []string{
		"came new", "went", "owner", "restore", "correction", "aim", "tell", "bang", "count", "terrain", "dig", "error",
		"Hero", "Dart", "Pose", "Drift", "Seat", "Token", "Board", "Loadout", "Score", "Bag", "survey",
		"client disconnected",
	}
	for _, event := range events {
		if !strings.Contains(all.String(), `"text":"`+event) {
			t.Errorf("no match has a row that starts with %q", event)
		}
	}
}
