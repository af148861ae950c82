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

// process is a running copy of the real program, on loopback.
type process struct {
	command *exec.Cmd
	t       *testing.T
	// lines reads both standard output and standard error.
	lines *bufio.Scanner
}

// build compiles the program, and returns a function that starts a copy of it.
func build(t *testing.T) (start func(args ...string) process) {
	if testing.Short() {
		t.Skip("it runs real processes in real time")
	}
	t.Parallel()
	program := filepath.Join(t.TempDir(), "coop")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return func(args ...string) process {
		command := exec.CommandContext(ctx, program, append(args, "--port=0")...)
		out, err := command.StdoutPipe()
		command.Dir = t.TempDir()
		command.Stderr = command.Stdout
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = command.Wait() }) // The end of the test kills the process.
		return process{command: command, t: t, lines: bufio.NewScanner(out)}
	}
}

// await reads output until a line matches a pattern, and returns the pattern's last submatch.
func (p process) await(pattern string) string {
	p.t.Helper()
	var said []string
	for p.lines.Scan() {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.lines.Text()); match != nil {
			return match[len(match)-1]
		}
		said = append(said, p.lines.Text())
	}
	p.t.Fatalf("%v ended before it said %q:\n%s", p.command.Args[1], pattern, strings.Join(said, "\n"))
	return ""
}

func TestPlayResumesOverQUICWhenTheHostIsKilled(t *testing.T) {
	start := build(t)
	host := start("--host", "--password=x")
	token := host.await(`^token: (\S+)`)
	successor := start("--connect", token, "--password=x")
	successor.await(`playing: true`)
	other := start("--connect", token, "--password=x")
	other.await(`successors: 2`)
	successor.await(`successors: 2`)
	if err := host.command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	before, _ := strconv.Atoi(other.await(`playing: false.*score: (\d+)`))
	newToken := successor.await(`is the host now; token: (\S+)`)
	start("--connect", newToken, "--password=x").await(`playing: true`)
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
	if err := server.command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	server.await(`match ended .* completed=false`)
	guest.await(`SERVER_CLOSED`)
	if err := server.command.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
}
