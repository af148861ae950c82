package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/netgen-go/netgen/schema"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"netgen": main}) }

// TestScripts runs each file in testdata/script in a module of its own that depends on this checkout.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	shared := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"}
	values, err := exec.Command("go", append([]string{"env"}, shared...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(root, "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(values), "\n")[:len(shared)] {
				env.Setenv(shared[i], value)
			}
			return makeModule(root, env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"replace": replace, "windows": saveAsWindows},
	})
}

func makeModule(root, dir string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return err
		}
	}
	edit := exec.Command("go", "mod", "edit", "-module=example.com/game", "-require="+schema.Module+"@v0.0.0", "-replace="+schema.Module+"="+root)
	edit.Dir = dir
	return edit.Run()
}

// replace FILE OLD NEW edits a file. In OLD and NEW, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text, unescape := ts.ReadFile(args[0]), strings.NewReplacer(`\n`, "\n").Replace
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, unescape(args[1]), unescape(args[2]), 1)), 0o600))
}

// windows FILE gives a file a byte order mark and CRLF line ends.
func saveAsWindows(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("\ufeff"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")), 0o600))
}
