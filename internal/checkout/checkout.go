// Package checkout lets a test use netgen's own source files.
package checkout

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the absolute path of the folder that has the go.mod of the test's module.
func Root(t testing.TB) string {
	t.Helper()
	goMod, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(strings.TrimSpace(string(goMod)))
}

// DependOnSources makes `go test` run a test again after any source file has changed. A test needs that if it starts a
// compiler, because the cache of test results knows only the files and folders that the test itself has opened.
func DependOnSources(t testing.TB) {
	t.Helper()
	// Listing a folder is enough, since the cache then notes the size and the time of each file in it.
	err := filepath.WalkDir(Root(t), func(_ string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // A build that is running beside the test has removed a folder.
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		default:
			return err
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
