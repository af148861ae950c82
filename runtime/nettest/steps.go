package nettest

import (
	"os"
	"path/filepath"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
)

// RecordSteps records what a client's Step is given and what it produces, on each tick from now until the test ends.
// It then writes the recording to a file, replacing any file at that path. The test fails if the client ran no Step.
//
// A port of Step to another language is checked against the file: in TypeScript, with checkStep. The check covers only
// what the client does in the test, so give the client an Input that tries every move.
func RecordSteps(t TB, c *client.Client, path string) {
	finish := hooks.Of(c.World()).RecordSteps()
	t.Cleanup(func() {
		recording, err := finish()
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err == nil {
			err = os.WriteFile(path, recording, 0o644)
		}
		if err != nil {
			t.Fatalf("recording steps in %s: %v", path, err)
		}
	})
}
