package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// serverTimeout is how long a soak waits for every zone to have a running server.
const serverTimeout = 30 * time.Second

// serverPool starts and kills the zone servers of a soak, each in a process of its own, and audits their reports.
type serverPool struct {
	opts options
	out  *printer
	// readers has one goroutine for each process, which reads the process's output until it exits.
	readers sync.WaitGroup

	mu        sync.Mutex // guards the fields below, and the fields of each process
	processes []*serverProcess
	audit     audit
	// failure is not nil if a server has exited without being killed.
	failure error
}

// serverProcess is one zone server of a soak.
type serverProcess struct {
	process *os.Process
	// stdin is held open, because the server exits when its standard input closes.
	stdin io.Closer
	// ended says that the process has been killed or has exited.
	ended   bool
	history serverHistory
}

// start runs this program again as one more zone server.
func (p *serverPool) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(self, "--server", "--witness",
		"--seed", strconv.FormatUint(p.opts.Seed, 10),
		"--wanderers", strconv.Itoa(p.opts.Wanderers),
		"--checkpoint", p.opts.Checkpoint.String(),
	)
	command.Env = append(os.Environ(), "ZONES_NATS="+p.opts.NATS)
	command.Stderr = os.Stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}

	server := &serverProcess{process: command.Process, stdin: stdin}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.processes = append(p.processes, server)
	p.readers.Go(func() {
		readErr := p.readReports(server, stdout)
		p.noteExit(server, errors.Join(readErr, command.Wait()))
	})
	return nil
}

// readReports gives each of a server's reports to the audit, and prints the server's other lines.
func (p *serverPool) readReports(server *serverProcess, stdout io.Reader) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<20) // A zone's first report lists every entity, so a line can be long.
	for lines.Scan() {
		var report tickReport
		if err := json.Unmarshal(lines.Bytes(), &report); err != nil {
			p.out.line("%s", lines.Text())
			continue
		}
		p.mu.Lock()
		p.audit.add(&server.history, report)
		p.mu.Unlock()
	}
	return lines.Err()
}

// noteExit records a failure if a server has exited without being killed.
func (p *serverPool) noteExit(server *serverProcess, cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !server.ended {
		server.ended = true
		p.failure = errors.Join(p.failure, errors.New("a server ended by itself"), cause)
	}
}

// serverOf returns the running process that has reported the latest tick of a zone, or nil. The caller holds p.mu.
func (p *serverPool) serverOf(zone string) *serverProcess {
	var newest *serverProcess
	for _, server := range p.processes {
		if server.ended || server.history.latest.Zone != zone {
			continue
		}
		if newest == nil || server.history.latest.Tick > newest.history.latest.Tick {
			newest = server
		}
	}
	return newest
}

// slowestTick returns the tick that every zone's server has reached, or 0 if some zone has no server.
func (p *serverPool) slowestTick() world.Tick {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ticks []world.Tick
	for _, z := range zones() {
		server := p.serverOf(z.Name)
		if server == nil {
			return 0
		}
		ticks = append(ticks, server.history.latest.Tick)
	}
	return slices.Min(ticks)
}

// awaitTickAfter waits until every zone has a server that has passed a tick.
// It also returns an error if any server has exited without being killed.
func (p *serverPool) awaitTickAfter(ctx context.Context, tick world.Tick) error {
	deadline := time.Now().Add(serverTimeout)
	for p.slowestTick() <= tick {
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("a zone has had no server for %v", serverTimeout)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure
}

// kill kills a zone's server, and reports whether there was one to kill.
func (p *serverPool) kill(zone string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	server := p.serverOf(zone)
	if server == nil {
		return false
	}
	if err := server.process.Kill(); err != nil {
		return false
	}
	server.ended = true
	p.out.line("%s: killed its server", zone)
	return true
}

// killAll kills every server, and waits for the processes to exit.
func (p *serverPool) killAll() {
	p.mu.Lock()
	for _, server := range p.processes {
		server.ended = true
		_ = server.process.Kill() // The process may have exited already.
	}
	p.mu.Unlock()
	p.readers.Wait()
}

// result returns the audit's result for the reports so far.
func (p *serverPool) result(final world.Tick) soakResult {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.audit.result(final)
}
