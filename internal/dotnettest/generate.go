package dotnettest

import (
	"os/exec"
	"testing"
)

// GenerateClient writes the C# client of a Go package into a folder.
func GenerateClient(t testing.TB, dir, namespace, pkg string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", "run", "github.com/netgen-go/netgen/cmd/netgen",
		"client", "csharp", "--out", dir, "--namespace", namespace, pkg)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("generating the client of %s: %v\n%s", pkg, err, output)
	}
}
