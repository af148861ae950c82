//go:build unix

package main

import (
	"bufio"
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// process is the real program, on loopback.
type process struct {
	*exec.Cmd
	t     *testing.T
	lines *bufio.Scanner
}

func build(t *testing.T) (start func(args ...string) process) {
	if testing.Short() {
		t.Skip("it runs real processes in real time")
	}
	t.Parallel()
	program := filepath.Join(t.TempDir(), "coop")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return func(args ...string) process {
		command := exec.CommandContext(ctx, program, append(args, "--port=0")...)
		out, err := command.StdoutPipe()
		if command.Dir, command.Stderr = t.TempDir(), command.Stdout; err == nil {
			err = command.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = command.Wait() }) // the end of the test kills it
		return process{command, t, bufio.NewScanner(out)}
	}
}

// await returns the last group of the next line that matches.
func (p process) await(pattern string) string {
	p.t.Helper()
	var said []string
	for p.lines.Scan() {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.lines.Text()); match != nil {
			return match[len(match)-1]
		}
		said = append(said, p.lines.Text())
	}
	p.t.Fatalf("%v ended before it said %q:\n%s", p.Args[1], pattern, strings.Join(said, "\n"))
	return ""
}

func TestPlayResumesOverQUICWhenTheHostIsKilled(t *testing.T) {
	start := build(t)
	host := start("--host", "--password=x")
	token := host.await(`^token: (\S+)`)
	heir := start("--connect", token, "--password=x")
	heir.await(`playing: true`)
	other := start("--connect", token, "--password=x")
	other.await(`successors: 2`)
	heir.await(`successors: 2`)
	if err := host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	before, _ := strconv.Atoi(other.await(`playing: false.*score: (\d+)`))
	start("--connect", heir.await(`is the host now; token: (\S+)`), "--password=x").await(`playing: true`)
	for score := before; score <= before; {
		score, _ = strconv.Atoi(other.await(`playing: true.*score: (\d+)`))
	}
}

func TestAServerDrainsOnSIGTERM(t *testing.T) {
	start := build(t)
	server := start("--server", "--query-port=0", "--drain=1s")
	server.await(`profile=community-dedicated protocol=game@\w+,session@\S+ ruleset=standard#\w+ licence=none`)
	guest := start("--connect", server.await(`^token: (\S+)`))
	guest.await(`score: [1-9]`)
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	server.await(`match ended .* completed=false`)
	guest.await(`SERVER_CLOSED`)
	if err := server.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
}
