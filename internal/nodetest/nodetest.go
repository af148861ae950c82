// Package nodetest lets a Go test run Node and the TypeScript client's tools. A test is skipped if what it needs is
// missing, so that `go test ./...` needs only Go. In CI, which sets the variable CI, the test fails instead.
package nodetest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/checkout"
)

// minMajorVersion is the oldest Node that the tests support.
const minMajorVersion = 24

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("CI needs " + what)
	}
	t.Skip("this test needs " + what)
}

// Require stops a test unless a recent enough Node is installed.
func Require(t testing.TB) {
	t.Helper()
	major := 0
	version, err := exec.CommandContext(t.Context(), "node", "--version").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(version), "v%d", &major)
	}
	if err != nil || major < minMajorVersion {
		missing(t, fmt.Sprintf("Node %d or later", minMajorVersion))
	}
	checkout.DependOnSources(t)
}

// ClientFolder returns the absolute path of internal/clients/typescript.
func ClientFolder(t testing.TB) string {
	t.Helper()
	return filepath.Join(checkout.Root(t), "internal", "clients", "typescript")
}

// RunTest runs a file of internal/clients/typescript/test. Each variable has the form NAME=value.
func RunTest(t testing.TB, file string, variables ...string) {
	t.Helper()
	Require(t)
	run(t, variables, "--test", "--test-reporter=dot", filepath.Join("test", file))
}

// CheckTypes runs the type checker on a generated client, with the options of the runtime's own sources.
func CheckTypes(t testing.TB, dir string) {
	t.Helper()
	Require(t)
	home := ClientFolder(t)
	compiler := filepath.Join(home, "node_modules", "typescript", "bin", "tsc")
	if _, err := os.Stat(compiler); err != nil {
		missing(t, "`npm install` in internal/clients/typescript")
	}
	config, err := json.Marshal(map[string]any{
		"extends":         filepath.Join(home, "tsconfig.json"),
		"compilerOptions": map[string]any{"types": []string{}, "module": "preserve"},
		"include":         []string{dir},
	})
	if err != nil {
		t.Fatal(err)
	}
	configPath := filepath.Join(t.TempDir(), "tsconfig.json")
	if err := os.WriteFile(configPath, config, 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, nil, compiler, "--project", configPath)
}

func run(t testing.TB, variables []string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "node", args...)
	command.Dir = ClientFolder(t)
	command.Env = append(os.Environ(), variables...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("node %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}
