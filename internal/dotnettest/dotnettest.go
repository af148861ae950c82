// Package dotnettest lets a Go test build and run C# programs. A test is skipped if the .NET SDK is missing, so that
// `go test ./...` needs only Go. In CI, which sets the variable CI, the test fails instead.
package dotnettest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/checkout"
)

// minMajorVersion is the oldest SDK that the tests support.
const minMajorVersion = 8

// Require stops a test unless a recent enough .NET SDK is installed.
func Require(t testing.TB) {
	t.Helper()
	major := 0
	version, err := Command(t, "--version").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(version), "%d", &major)
	}
	if err == nil && major >= minMajorVersion {
		checkout.DependOnSources(t)
		return
	}
	what := fmt.Sprintf("the .NET SDK %d or later", minMajorVersion)
	if os.Getenv("CI") != "" {
		t.Fatal("CI needs " + what)
	}
	t.Skip("this test needs " + what)
}

// ClientFolder returns the absolute path of internal/clients/csharp.
func ClientFolder(t testing.TB) string {
	t.Helper()
	return filepath.Join(checkout.Root(t), "internal", "clients", "csharp")
}

// Command returns a dotnet command that ends with the test. To run a program, pass the result of [Build] first.
func Command(t testing.TB, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "dotnet", args...)
	command.Env = append(os.Environ(), "DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1")
	return command
}

// Build compiles a .csproj file with optimisations, and returns the path of its assembly. It writes only to a
// temporary folder, so several tests may build one project at once. Each property has the form Name=value.
func Build(t testing.TB, project string, properties ...string) string {
	t.Helper()
	Require(t)
	artifacts := t.TempDir()
	args := []string{
		"build", project, "--disable-build-servers", "--configuration", "Release", "--verbosity", "quiet",
		"--artifacts-path", artifacts, "-p:RestoreConfigFile=" + filepath.Join(ClientFolder(t), "nuget.config"),
	}
	for _, property := range properties {
		args = append(args, "-p:"+property)
	}
	if output, err := Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", project, err, output)
	}
	name := strings.TrimSuffix(filepath.Base(project), ".csproj")
	return filepath.Join(artifacts, "bin", name, "release", name+".dll")
}

// Run runs the result of [Build], and returns what it printed. The test fails if the program does.
func Run(t testing.TB, assembly string, args ...string) string {
	t.Helper()
	output, err := Command(t, append([]string{assembly}, args...)...).CombinedOutput()
	if err != nil {
		t.Errorf("%s %s: %v\n%s", filepath.Base(assembly), strings.Join(args, " "), err, output)
	}
	return string(output)
}
