package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Cores returns a core for the server and another for the bots, from the cores that this process may use.
func Cores() (server, bots int, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return 0, 0, err
	}
	var cores []int
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	if len(cores) < 2 {
		return 0, 0, errors.New("it needs two cores: one for the server and one for the bots")
	}
	// The two threads of one physical core are numbered either consecutively or half of the machine apart.
	// With more than two cores, the first and the last are neither.
	return cores[0], cores[len(cores)-1], nil
}

// Self returns a command that runs this program again with other arguments, until ctx is done.
func Self(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Args[0] = os.Args[0]
	return cmd
}

// Process is a running child process.
type Process struct {
	// name says what the process is, for errors.
	name string
	cmd  *exec.Cmd
	// requests is the child's standard input.
	requests io.Writer
	// reports reads the child's standard output.
	reports *json.Decoder
}

// Start starts cmd on one core. The kernel kills the child if this process ends first.
func Start(name string, cmd *exec.Cmd, core int) (*Process, error) {
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := startPinned(cmd, core); err != nil {
		return nil, fmt.Errorf("starting the %s: %w", name, err)
	}
	return &Process{name: name, cmd: cmd, requests: stdin, reports: json.NewDecoder(stdout)}, nil
}

// startPinned pins the calling thread while it starts cmd. The child inherits the pinning, so its runtime sees only
// one core from its first instruction.
func startPinned(cmd *exec.Cmd, core int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, pinned unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return err
	}
	pinned.Set(core)
	if err := unix.SchedSetaffinity(0, &pinned); err != nil {
		return err
	}
	return errors.Join(cmd.Start(), unix.SchedSetaffinity(0, &before))
}

// Stop kills the process, and waits until it has gone.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // the process may have ended already
	_ = p.cmd.Wait()         // the error only says that the process was killed
}

// CPU returns the user and system time that all the threads of the process have used.
func (p *Process) CPU() (time.Duration, error) {
	// This is the clock that clock_getcpuclockid(3) returns. It is far finer than the counts in /proc.
	const schedulerClock = 2
	clock := int32(^p.cmd.Process.Pid<<3 | schedulerClock)
	var used unix.Timespec
	if err := unix.ClockGettime(clock, &used); err != nil {
		return 0, fmt.Errorf("reading the CPU time of the %s: %w", p.name, err)
	}
	return time.Duration(used.Nano()), nil
}

// Await waits for the next report of a process.
func Await[T any](p *Process) (report T, err error) {
	if err := p.reports.Decode(&report); err != nil {
		return report, fmt.Errorf("no report from the %s: %w", p.name, err)
	}
	return report, nil
}

// Ask requests a report from a process, and waits for that report.
func Ask[T any](p *Process) (report T, err error) {
	if _, err := io.WriteString(p.requests, "\n"); err != nil {
		return report, fmt.Errorf("asking the %s for a report: %w", p.name, err)
	}
	return Await[T](p)
}
