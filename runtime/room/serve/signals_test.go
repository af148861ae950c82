//go:build unix

package serve_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
)

// childVariable is set in the environment of a copy of the test program that should be a server.
const childVariable = "NETGEN_SERVE_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		m.Run()
		return
	}
	p, err := listen(duelConfig(os.Stderr), os.Args[1:]...)
	if err == nil {
		err = p.Run(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// child is a server in a process of its own, with one player in a room.
type child struct {
	t        *testing.T
	process  *os.Process
	log      logBuffer
	adminURL string
	player   *room.Client
	// exited is closed when the process has ended.
	exited chan struct{}
	// exitErr is the process's result, once exited is closed.
	exitErr error
}

func startChild(t *testing.T, args ...string) *child {
	c := &child{t: t, exited: make(chan struct{})}
	program, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), program, append(args, "--admin", "127.0.0.1:0")...)
	command.Env = append(command.Environ(), childVariable+"=1")
	command.Stderr = &c.log
	must(t, command.Start())
	c.process = command.Process
	go func() {
		defer close(c.exited)
		c.exitErr = command.Wait()
	}()
	t.Cleanup(func() {
		<-c.exited
		if t.Failed() {
			t.Log(c.log.String())
		}
	})

	serving := regexp.MustCompile(`(?s)url=(\S+).*address=(\S+)\n`)
	until(t, "the child serves", func() bool { return serving.MatchString(c.log.String()) })
	match := serving.FindStringSubmatch(c.log.String())
	c.adminURL = match[1]
	c.player = play(t, match[2], nil)
	return c
}

// beginDrain sends SIGTERM, and waits until the child says that it is not ready.
func (c *child) beginDrain() {
	must(c.t, c.process.Signal(syscall.SIGTERM))
	isDraining := func() bool {
		return strings.Contains(fetch(c.t, http.DefaultClient, c.adminURL+"readyz"), "draining")
	}
	until(c.t, "the child drains", isDraining, c.player)
}

func (c *child) expectCleanExit() {
	c.t.Helper()
	select {
	case <-c.exited:
		must(c.t, c.exitErr)
	case <-time.After(patience):
		c.t.Fatal("the child is still running")
	}
}

// expectMatchEnded checks that the player is told that the server has closed, and that the child then exits.
func (c *child) expectMatchEnded() {
	c.t.Helper()
	until(c.t, "the match ends", func() bool { return c.player.Err() != nil }, c.player)
	if err := c.player.Err(); !errors.Is(err, protocol.ServerClosed) {
		c.t.Errorf("the player is told %v", err)
	}
	c.expectCleanExit()
}

func TestSIGTERMLetsAMatchPlayToItsEnd(t *testing.T) {
	c := startChild(t)
	c.beginDrain()
	later := c.player.World().Tick() + 30
	until(t, "the match plays on", func() bool { return c.player.World().Tick() > later }, c.player)
	same(t, "the player is playing", c.player.Playing(), true)
	same(t, "health", fetch(t, http.DefaultClient, c.adminURL+"healthz"), "200 OK: ok")

	must(t, c.player.Close())
	c.expectCleanExit()
}

func TestAnInterruptEndsAMatch(t *testing.T) {
	c := startChild(t)
	must(t, c.process.Signal(os.Interrupt))
	c.expectMatchEnded()
	same(t, "it drained first", strings.Contains(c.log.String(), "draining"), false)
}

func TestASecondSignalEndsADrain(t *testing.T) {
	c := startChild(t)
	c.beginDrain()
	must(t, c.process.Signal(syscall.SIGTERM))
	c.expectMatchEnded()
}

func TestADrainEndsAtItsLimit(t *testing.T) {
	for _, limit := range []string{"0", "100ms"} {
		c := startChild(t, "--drain", limit)
		must(t, c.process.Signal(syscall.SIGTERM))
		c.expectMatchEnded()
		same(t, "the end of the drain is logged", strings.Contains(c.log.String(), "the drain is over"), true)
	}
}
