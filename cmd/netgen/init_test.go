package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/netgen-go/netgen/schema"
)

// shell runs commands in a folder, as a user would.
type shell struct {
	t   *testing.T
	dir string
	// env is added to the environment of the test's own process.
	env []string
}

// in returns a shell in a subfolder.
func (s shell) in(dir string) shell { return shell{t: s.t, dir: filepath.Join(s.dir, dir), env: s.env} }

// try runs a command that may fail, and returns all that it printed.
func (s shell) try(args ...string) (string, error) {
	command := exec.CommandContext(s.t.Context(), args[0], args[1:]...)
	command.Dir = s.dir
	command.Env = append(command.Environ(), s.env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

// run runs a command that must succeed, and returns all that it printed.
func (s shell) run(args ...string) string {
	s.t.Helper()
	output, err := s.try(args...)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(output)
}

func (s shell) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s shell) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// checkGame checks that the game in the folder generates, vets and passes its tests, and does not link NATS.
func (s shell) checkGame() {
	s.t.Helper()
	s.run("go", "generate", "./...")
	s.run("go", "tool", "netgen", "vet", "./...")
	s.run("go", "test", "./...")
	if imports := s.run("go", "list", "-deps", "-test", "./..."); strings.Contains(imports, "nats") {
		s.t.Errorf("it imports NATS:\n%s", imports)
	}
}

// checkout returns a shell at the root of this repository.
func checkout(t *testing.T) shell {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return shell{t: t, dir: root}
}

func TestABuiltBinaryStartsAGame(t *testing.T) {
	t.Parallel()
	home := shell{t: t, dir: t.TempDir()}
	source := checkout(t)
	netgen := filepath.Join(home.dir, "netgen.exe")
	source.run("go", "build", "-o", netgen, "./cmd/netgen")
	home.write("My Game/notes.txt", "kept")
	home.write("go.work", "go 1.26.0")
	if said := home.run(netgen, "init", "My Game"); !strings.Contains(said, "go work use .") {
		t.Errorf("it does not mention the workspace:\n%s", said)
	}

	game := home.in("My Game")
	game.run("go", "work", "use", ".")
	mod := game.read("go.mod")
	if !strings.Contains(mod, "module example.com/my-game") || !strings.Contains(mod, source.dir) {
		t.Errorf("go.mod is:\n%s", mod)
	}
	if notes := game.read("notes.txt"); notes != "kept" {
		t.Errorf("a file that was already there has become %q", notes)
	}
	game.checkGame()
}

// emptyModuleCache returns an empty folder for GOMODCACHE. The folder has the same path on every run when that is
// possible, because the build cache is keyed by path, and a new path would compile every dependency again.
func emptyModuleCache(t *testing.T) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return t.TempDir()
	}
	dir := filepath.Join(cache, "netgen-test-modules")
	lock := flock.New(dir + ".lock")
	if os.MkdirAll(cache, 0o777) != nil || lock.Lock() != nil {
		return t.TempDir()
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(os.RemoveAll(dir), lock.Unlock()); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// publish makes a bare git repository of the source's files, whether or not they are committed, and tags a version.
func publish(source shell, repository, version string) {
	source.run("git", "init", "--bare", repository)
	git := func(args ...string) {
		command := []string{
			"git", "-c", "user.name=test", "-c", "user.email=test@example.com",
			"--git-dir", repository, "--work-tree", source.dir,
		}
		source.run(append(command, args...)...)
	}
	git("add", "--all")
	git("commit", "--no-gpg-sign", "--no-verify", "--message", "test")
	git("tag", "--no-sign", version)
}

func TestAVersionFromGitStartsAGameThatRequiresIt(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install git to run this")
	}
	home := shell{t: t, dir: t.TempDir()}
	source := checkout(t)
	repository := filepath.Join(home.dir, "netgen.git")
	publish(source, repository, "v0.7.0")

	// The test has a module cache of its own, so that the made-up version stays out of the user's module cache.
	// The user's cache serves as a proxy for the dependencies.
	usersCache := "file://" + filepath.ToSlash(source.run("go", "env", "GOMODCACHE")) + "/cache/download"
	home.env = []string{
		"GOPRIVATE=" + schema.Module,
		"GOBIN=" + home.dir,
		"GOMODCACHE=" + emptyModuleCache(t),
		"GOFLAGS=-modcacherw",
		// A real version never changes, so the go command would reuse its list of files from an earlier run.
		"GODEBUG=goindex=0",
		"GONOSUMDB=*",
		"GOPROXY=" + usersCache + "," + source.run("go", "env", "GOPROXY"),
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(repository) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + schema.Module,
	}
	home.run("go", "install", schema.Module+"/cmd/netgen@latest")
	home.run(filepath.Join(home.dir, "netgen"), "init", "game")
	game := home.in("game")
	mod := game.read("go.mod")
	if !strings.Contains(mod, schema.Module+" v0.7.0") || strings.Contains(mod, "replace") {
		t.Errorf("go.mod is:\n%s", mod)
	}
	game.checkGame()
	game.run("go", "build") // This writes a program called game, so it would fail if there were a folder called game.

	// The tagged version is in the module cache, where the go command allows no overlay and netgen must not write.
	const downloaded = schema.Module + "/examples/hello/game"
	netgen := filepath.Join(home.dir, "netgen")
	if said := game.run(netgen, "describe", downloaded); !strings.Contains(said, "# Package game") {
		t.Errorf("describe says:\n%s", said)
	}
	game.run(netgen, "--check", downloaded)
	cached := shell{t: t, dir: game.run("go", "list", "-f", "{{.Dir}}", downloaded), env: game.env}
	cached.run(netgen, "--check")
	said, err := game.try(netgen, "lock", downloaded)
	if err == nil || !strings.Contains(said, "does not write in the module cache") {
		t.Errorf("lock gives %v and says:\n%s", err, said)
	}
	cached.write(schema.GeneratedFile, cached.read(schema.GeneratedFile)+"\n// Stale.\n")
	said, err = game.try(netgen, "--check", downloaded)
	if err == nil || !strings.Contains(said, "out of date") {
		t.Errorf("--check of stale code gives %v and says:\n%s", err, said)
	}
}

func TestInitWritesNothingUnlessItCanWriteAll(t *testing.T) {
	broken := shell{t: t, dir: t.TempDir()}
	broken.write("go.mod", "module "+schema.Module)
	for want, args := range map[string][]string{
		"already has internal/game/step.go, main.go": {"taken"},
		"already has package other":                  {"other"},
		"not a directory":                            {"taken/main.go"},
		"--module":                                   {"new", "--module", "has space"},
		"not a checkout":                             {"new", "--checkout", "taken"},
		"go mod tidy":                                {"new", "--checkout", broken.dir},
	} {
		home := shell{t: t, dir: t.TempDir()}
		home.write("taken/main.go", "mine")
		home.write("taken/internal/game/step.go", "mine")
		home.write("other/other.go", "package other")
		var output bytes.Buffer
		t.Setenv("GOPROXY", "off")
		e := &env{ctx: t.Context(), dir: home.dir, stdout: &output, stderr: &output}
		status := run(e, append([]string{"init"}, args...))
		files, _ := filepath.Glob(filepath.Join(home.dir, "*", "*"))
		refused := status == 1 && strings.Contains(output.String(), want)
		untouched := len(files) == 3 && home.read("taken/main.go") == "mine"
		if !refused || !untouched {
			t.Errorf("%v: status %d, files %v, and output %q; want %q", args, status, files, &output, want)
		}
	}
}
