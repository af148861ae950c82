package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/go/packages"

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
		Condition: func(name string) (bool, error) {
			if name != "ci" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("CI") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"replace":  replace,
			"windows":  saveAsWindows,
			"compiles": compiles,
		},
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
	edit := exec.Command("go", "mod", "edit", "-module=example.com/game", "-require="+schema.Module+"@v0.0.0",
		"-replace="+schema.Module+"="+root)
	edit.Dir = dir
	return edit.Run()
}

// replace FILE OLD NEW edits a file. In OLD and NEW, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	unescape := strings.NewReplacer(`\n`, "\n").Replace
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	edited := strings.Replace(text, unescape(args[1]), unescape(args[2]), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o600))
}

// compiles [NAME=VALUE ...] [FLAG ...] [PACKAGE] type-checks packages in the given build. For another
// platform this is much quicker than go build.
func compiles(ts *testscript.TestScript, negated bool, args []string) {
	config := &packages.Config{Dir: ts.MkAbs("."), Env: os.Environ(), Mode: packages.LoadAllSyntax}
	config.ParseFile = func(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
		// The bodies of dependencies are most of the work, and their errors are not looked at.
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if ok && !strings.HasPrefix(name, config.Dir) {
				fn.Body = nil
			}
		}
		return file, err
	}
	patterns := []string{"./..."}
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-"):
			config.BuildFlags = append(config.BuildFlags, arg)
		case strings.Contains(arg, "="):
			config.Env = append(config.Env, arg)
		default:
			patterns = []string{arg}
		}
	}
	pkgs, err := packages.Load(config, patterns...)
	ts.Check(err)
	var errs []packages.Error
	for _, pkg := range pkgs {
		errs = append(errs, pkg.Errors...)
	}
	if len(pkgs) == 0 || negated != (len(errs) > 0) {
		ts.Fatalf("%d packages have the errors %v", len(pkgs), errs)
	}
}

// windows FILE gives a file a byte order mark and CRLF line ends.
func saveAsWindows(ts *testscript.TestScript, _ bool, args []string) {
	text := "\ufeff" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
