package soak

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// ChildFlag is the first argument of a server that a soak starts. Such a server must print its join address and its URL
// on one line, make the rooms panic for which [IsDoomed] is true, and stop when its standard input ends.
const ChildFlag = "--soak-child"

// takeOverLine is what a server logs when it takes the shared NATS over from another server.
const takeOverLine = "now runs the shared NATS"

// child is one server process.
type child struct {
	// number counts the servers from 1, in the order in which they started.
	number  int
	process *os.Process
	// stdin is held open, because the server stops when its standard input ends.
	stdin io.Closer
	// address is the server's QUIC join address.
	address string
	// url is where the server answers checks of readiness.
	url string
	// runsNATS is true once the server has started the shared NATS.
	runsNATS atomic.Bool
	// isRetired is true once the soak has told the server to stop, or has killed it.
	isRetired atomic.Bool
	// exited is closed when the process has exited.
	exited chan struct{}
	// exitErr is the result of the process. Read it only after exited has been closed.
	exitErr error
}

// startChild runs this program again as a server, and returns once the server has opened its ports.
func startChild(ctx context.Context, number int, args ...string) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self, append([]string{ChildFlag}, args...)...)
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	stderr, logErr := command.StderrPipe()
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}

	c := &child{number: number, process: command.Process, stdin: stdin, exited: make(chan struct{})}
	// The first server starts NATS without taking it over.
	c.runsNATS.Store(number == 1)
	go func() {
		c.relayLog(stderr)
		c.exitErr = command.Wait()
		close(c.exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	spare := context.AfterFunc(ctx, c.kill)
	defer spare()
	if _, err := fmt.Fscanln(stdout, &c.address, &c.url); err != nil {
		c.kill()
		return nil, fmt.Errorf("server %d did not start: %w", number, err)
	}
	// Without the WebSocket's URL, the bots can use only QUIC.
	c.address, _, _ = strings.Cut(c.address, ",")
	return c, nil
}

// relayLog copies the server's log to the soak's own, until the server has exited.
func (c *child) relayLog(log io.Reader) {
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if strings.Contains(line, takeOverLine) {
			c.runsNATS.Store(true)
		}
		fmt.Fprintf(os.Stderr, "server %d: %s", c.number, line)
	}
}

// isReady asks the server whether it takes new players, as a load balancer would.
func (c *child) isReady() bool {
	client := http.Client{Timeout: time.Second}
	response, err := client.Get(c.url + "readyz")
	if err != nil {
		return false
	}
	_ = response.Body.Close() // Only the status matters.
	return response.StatusCode == http.StatusOK
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// drain sends the server SIGTERM, and waits for it to exit in good order.
func (c *child) drain(ctx context.Context) error {
	c.isRetired.Store(true)
	err := c.process.Signal(syscall.SIGTERM)
	if err == nil {
		err = await(ctx, "its exit", c.hasExited)
	}
	if err == nil {
		err = c.exitErr
	}
	if err != nil {
		return fmt.Errorf("drain server %d: %w", c.number, err)
	}
	return nil
}

// kill ends the process at once, and waits for it to exit.
func (c *child) kill() {
	c.isRetired.Store(true)
	_ = c.process.Kill() // The process may have exited already.
	<-c.exited
}
