package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain makes the test binary act as the zones command when ZONES_AS_COMMAND is set.
// The tests start the binary in that way, and a soak starts the binary again for each of its servers.
func TestMain(m *testing.M) {
	if os.Getenv("ZONES_AS_COMMAND") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func command(t *testing.T, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), os.Args[0], args...)
	c.Env = append(os.Environ(), "ZONES_AS_COMMAND=1")
	return c
}

// launch starts the command. The function that it returns waits for a line of output that contains a text,
// and returns the part of that line after the text.
func launch(t *testing.T, args ...string) (await func(text string) string) {
	c := command(t, append(args, "--for", "1m")...)
	out, err := c.StdoutPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() }) // The end of the test kills the process.
	lines := bufio.NewScanner(out)
	return func(text string) string {
		for lines.Scan() {
			if _, rest, ok := strings.Cut(lines.Text(), text); ok {
				return rest
			}
		}
		t.Fatalf("%v ended without saying %q", args, text)
		return ""
	}
}

func TestOneCommandShowsPlayersCrossing(t *testing.T) {
	t.Parallel()
	await := launch(t)
	await("@")
	await("came from the west")
}

func TestEachRoleRunsAlone(t *testing.T) {
	t.Parallel()
	lobby := launch(t, "--lobby")
	url := lobby("--nats ")
	address := strings.Trim(lobby("--connect "), "'")
	launch(t, "--server", "--nats", url)("west: served")
	east := launch(t, "--server", "--nats", url)
	launch(t, "--connect", address)("@")
	east("came from the west")
}

func TestASoakWithKillsLosesNothing(t *testing.T) {
	t.Parallel()
	out, err := command(t, "--soak", "9s", "--kill", "--wanderers", "40").Output()
	var r soakResult
	if err == nil {
		lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
		err = json.Unmarshal(lines[len(lines)-1], &r)
	}
	if err != nil || r.Kills == 0 || r.Handoffs == 0 || r.Entities < 80 || r.Lost+r.Duplicated > 0 {
		t.Errorf("%v:\n%s", err, out)
	}
}
