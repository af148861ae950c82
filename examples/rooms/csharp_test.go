package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/internal/dotnettest"
	"github.com/netgen-go/netgen/internal/nodetest"
	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
)

// buildCSharpBot builds a copy of the folder csharp, and returns the path of its assembly.
func buildCSharpBot(t *testing.T) string {
	dotnettest.Require(t)
	dir := t.TempDir()
	sources, err := filepath.Glob("csharp/*.cs*")
	must(t, err)
	for _, source := range sources {
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(source)), readFile(t, ".", source), 0o600))
	}
	dotnettest.GenerateClient(t, filepath.Join(dir, "Net"), "Coins", "./game")
	return dotnettest.Build(t, filepath.Join(dir, "Bot.csproj"))
}

// startPlayer runs a program until the test ends. It returns a function that waits for a matching line of output.
func startPlayer(t *testing.T, player *exec.Cmd) (await func(pattern string)) {
	player.Stderr = t.Output()
	out, err := player.StdoutPipe()
	must(t, err)
	must(t, player.Start())
	t.Cleanup(func() { _ = player.Wait() }) // The end of the test kills the process.
	lines := bufio.NewScanner(out)
	return func(pattern string) {
		t.Helper()
		limit := time.AfterFunc(time.Minute, func() { _ = player.Process.Kill() }) // It may have ended already.
		defer limit.Stop()
		for wanted := regexp.MustCompile(pattern); !wanted.MatchString(lines.Text()); {
			if !lines.Scan() {
				t.Fatalf("%s has ended without printing %q", player.Path, pattern)
			}
		}
	}
}

func TestTheCSharpBotPlaysWithGoAndTypeScript(t *testing.T) {
	nodetest.Require(t)
	bot := buildCSharpBot(t)
	script := t.TempDir()
	must(t, os.WriteFile(filepath.Join(script, "player.ts"), readFile(t, "testdata", "player.ts"), 0o600))
	must(t, os.WriteFile(filepath.Join(script, "package.json"), []byte(`{"type":"module"}`), 0o600))
	nodetest.GenerateClient(t, filepath.Join(script, "net"), "./game")

	authority := testcert.NewAuthority(t)
	certificate := authority.Issue(-testcert.Day, testcert.Day)
	chain, key := authority.Save(certificate, t.TempDir())
	flags := []string{"--port", "0", "--data", t.TempDir(), "--net-cert", chain, "--net-key", key}
	opts, err := parseOptions(flags, t.Output())
	must(t, err)
	addresses := make(chan string, 1)
	done := make(chan error, 1)
	go func() {
		defer close(addresses)
		done <- serveRooms(t.Context(), opts, newRules(time.Hour).config(), func(p *serve.Process) {
			addresses <- p.Address
		})
	}()
	t.Cleanup(func() { must(t, <-done) })
	overQUIC, overWebSocket, _ := strings.Cut(<-addresses, ",")
	pin := fmt.Sprintf("#%x", sha256.Sum256(certificate.Leaf.Raw))

	gopher := join(t, overQUIC+pin, room.Create(game.Scramble, room.Settings{}), (*room.Client).Playing)
	code := gopher.Room().Code
	keepPlaying(t, gopher)
	node := exec.CommandContext(t.Context(), "node", filepath.Join(script, "player.ts"), overWebSocket, code)
	node.Env = append(os.Environ(), "NODE_EXTRA_CA_CERTS="+chain)
	awaitNode := startPlayer(t, node)
	dotnet := dotnettest.Command(t, bot, overWebSocket+pin, code)
	awaitBot := startPlayer(t, dotnet)

	awaitNode("Sharp has scored")
	awaitBot(`^room ` + code + ` over srtp: [^,]+, (Tess \d+, Sharp [1-9]\d*|Sharp [1-9]\d*, Tess \d+)$`)

	// The bot exits straight after it has closed its client, and its goodbye must still arrive.
	if runtime.GOOS != "windows" {
		must(t, dotnet.Process.Signal(os.Interrupt))
		awaitNode("Sharp has left")
	}
}
