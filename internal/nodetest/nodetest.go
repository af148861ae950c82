// Package nodetest finds the tools that the tests of the TypeScript client need. A test that lacks a tool is skipped,
// or fails if the CI environment variable is set.
package nodetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// minVersion is the oldest supported major version of Node. It runs TypeScript with no build step.
const minVersion = 24

// Require returns the path of Node.
func Require(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("node")
	var major int
	if err == nil {
		_, err = fmt.Sscanf(Run(t, "", path, "--version"), "v%d", &major)
	}
	if err != nil || major < minVersion {
		lack(t, fmt.Sprintf("install Node %d or newer", minVersion))
	}
	return path
}

// RequireTool returns the path of a program, such as esbuild, that npm installs in clients/typescript.
func RequireTool(t *testing.T, name string) string {
	t.Helper()
	Require(t)
	path, err := exec.LookPath(filepath.Join(modulesFolder(t), ".bin", name))
	if err != nil {
		lack(t, "run `npm install` in clients/typescript")
	}
	return path
}

func modulesFolder(t *testing.T) string {
	t.Helper()
	goMod := strings.TrimSpace(Run(t, "", "go", "env", "GOMOD"))
	return filepath.Join(filepath.Dir(goMod), "clients", "typescript", "node_modules")
}

func lack(t *testing.T, remedy string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must run the TypeScript tests: %s", remedy)
	}
	t.Skipf("%s to run this test", remedy)
}

// GenerateClient writes the TypeScript client of a Go package into a folder.
func GenerateClient(t *testing.T, dir, pkg string) {
	t.Helper()
	Run(t, "", "go", "run", "github.com/netgen-go/netgen/cmd/netgen", "client", "ts", "--out", dir, pkg)
}

// CheckTypes runs the type checker on a folder that has a tsconfig.json. The folder may use the types of Node.
func CheckTypes(t *testing.T, dir string) {
	t.Helper()
	Run(t, dir, RequireTool(t, "tsc"), "--typeRoots", filepath.Join(modulesFolder(t), "@types"))
}

// Run runs a program in a folder, and returns what it has printed. The test fails if the program does.
func Run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}
