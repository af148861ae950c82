package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/internal/nodetest"
)

func TestARecordingReplaysAndAWrongStateIsNoticed(t *testing.T) {
	nodetest.Require(t)
	node, err := prepareScripts(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var recordings []recording
	for count, cast := range []cast{bodies(), runners(0.01)} {
		movement := trace.Synthetic(count+1, 240, 1)
		recorded, err := record(t.Context(), node, scene{cast: cast, movement: movement, tickRate: 60, isLossy: true})
		if err != nil {
			t.Fatal(err)
		}
		recordings = append(recordings, recorded)
	}
	replay := func() (string, error) {
		text, err := json.Marshal(recordings)
		if err != nil {
			return "", err
		}
		file := filepath.Join(t.TempDir(), "recordings.json")
		if err := os.WriteFile(file, text, 0o600); err != nil {
			return "", err
		}
		process := node.command(t.Context(), "node", "garbage.ts", file)
		process.Stderr = nil
		out, err := process.CombinedOutput()
		return string(out), err
	}

	if out, err := replay(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	recordings[0].States[0][0][1] += 0.01
	if out, err := replay(); err == nil || !strings.Contains(out, "and not at") {
		t.Errorf("a position that is 1 cm off gave %v\n%s", err, out)
	}
}
