package session_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// program is the source of a small game. With no arguments, it hosts a session that requires an identical build, and
// prints its build ID and its token. Given a token, it prints the result of the preflight for that token.
const program = `package main

import (
	"fmt"
	"os"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

const damage = 10

func main() {
	m, _ := session.ReadManifest(nil)
	g := session.Game{
		Protocol: game.Protocol,
		Manifest: m,
		Server:   func(*session.Session) server.Config { return server.Config{} },
	}
	if len(os.Args) > 1 {
		token, _ := session.ParseToken(os.Args[1])
		state, _ := session.Preflight(g, token, "")
		fmt.Println(state)
		return
	}
	s, _ := session.Host(g, session.Options{
		Network: nettest.Open(1).Machine("a", nettest.Link{}),
		Profile: session.CompetitiveDedicated(),
	})
	fmt.Println(m.Build, s.Token(), damage)
}
`

func TestABuildIsKnownByItsSource(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	if _, err := exec.LookPath("git"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	t.Parallel()
	root, err := filepath.Abs("../..")
	must(t, err)
	source := t.TempDir()
	bin := t.TempDir()
	write := func(name, text string) {
		must(t, os.WriteFile(filepath.Join(source, name), []byte(text), 0o600))
	}
	// run runs a command in the source folder, and returns the words that the command printed.
	run := func(name string, args ...string) []string {
		t.Helper()
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir = source
		command.Env = append(os.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off")
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", name, args, err, out)
		}
		return strings.Fields(string(out))
	}
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	must(t, err)
	write("go.sum", string(sums))
	const goMod = "module example.com/game\n\ngo 1.26.0\n\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %q\n"
	write("go.mod", fmt.Sprintf(goMod, "github.com/netgen-go/netgen", root))
	write("main.go", program)
	build := run("go", "run", ".")[0]

	plain := filepath.Join(bin, "plain.exe")
	tracked := filepath.Join(bin, "tracked.exe")
	run("go", "build", "-ldflags=-s", "-o", plain, ".")
	expect(t, "built with no repository", run(plain)[0], build)
	run("git", "init", "--quiet")
	run("git", "add", ".")
	run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false",
		"commit", "--quiet", "--message=first")
	run("go", "build", "-ldflags=-s", "-o", tracked, ".")
	atHome := run(tracked)
	expect(t, "built in a repository", atHome[0], build)

	write("main.go", strings.ReplaceAll(program, "\n", "\r\n"))
	expect(t, "with other line ends", run("go", "run", ".")[0], build)
	write("main.go", program)
	expect(t, "from the cache of go run", run("go", "run", ".")[0], build)
	write("main.go", strings.Replace(program, "= 10", "= 20", 1))
	edited := run("go", "run", ".")
	if edited[0] == build || edited[0] == run(plain)[0] {
		t.Errorf("an edit left the build at %s", edited[0])
	}

	must(t, os.Remove(filepath.Join(source, "main.go")))
	expect(t, "the same program, away from its source", run(tracked, atHome[1])[0], "COMPATIBLE")
	expect(t, "another program", run(tracked, edited[1])[0], "BUILD_VERSION_MISMATCH")
}
