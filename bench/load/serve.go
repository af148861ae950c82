//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/netgen-go/netgen/bench/load/steer"
	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/bench/scale"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

const (
	tickRate, snapshotRate = 60, 20
	tick                   = time.Second / tickRate
	settling               = 5 * time.Second
)

type result struct {
	// commands counts those that ran on their own tick. These are for a client, and a second.
	inView, commands, snapshots float64
	// A missed tick was skipped, and a late one began after the next was due.
	missed, late uint64
	worst        time.Duration
	// Shares of a core. The transport's is quic-go, the kernel's UDP, the scheduler and the collector.
	cpu, netgen, transport, bots float64
}

func (r result) broke() bool {
	return r.missed+r.late > 0 || r.commands < 0.95*tickRate || r.snapshots < 0.95*snapshotRate
}

// tally is what the loop adds up.
type tally struct {
	late, commands     uint64
	worst, netgen, own time.Duration
}

func serve(ctx context.Context, clients int, length time.Duration) (r result, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	scene := scale.Scene{Movers: 2000, InView: 100, More: steer.Protocol, Equip: steer.SteerCommand.AttachTo}
	w, err := scale.NewWorld(scene, player.Synthetic(8, 6000).Players())
	if err != nil {
		return r, err
	}
	listener, err := quic.Listen("", quic.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return r, err
	}
	w.Listen(listener)
	defer func() { err = errors.Join(err, w.Err(), w.Close()) }()

	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	bots := exec.CommandContext(ctx, self, "--bots", listener.JoinAddress(), "--clients", strconv.Itoa(clients))
	bots.Stderr, bots.Env = os.Stderr, append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(max(runtime.NumCPU()-1, 1)))
	leash, err := bots.StdinPipe()
	if err == nil {
		err = bots.Start()
	}
	if err != nil {
		return r, err
	}
	start := time.Now()
	loop(ctx, w, time.Duration(clients)*2*tick+settling)
	r, err = measure(ctx, w, clients, length)
	err = errors.Join(err, leash.Close(), bots.Wait())
	r.bots = (bots.ProcessState.UserTime() + bots.ProcessState.SystemTime()).Seconds() / time.Since(start).Seconds()
	return r, err
}

func measure(ctx context.Context, w *scale.World, clients int, length time.Duration) (r result, err error) {
	before, cpuBefore := w.Stats(), cpuTime()
	t := loop(ctx, w, length)
	after, cpu, seconds := w.Stats(), cpuTime()-cpuBefore, length.Seconds()
	if len(before.Peers) != clients || len(after.Peers) != clients {
		return r, fmt.Errorf("of %d clients, %d joined and %d stayed", clients, len(before.Peers), len(after.Peers))
	}
	r = result{
		commands: float64(t.commands) / seconds / float64(clients), missed: after.MissedTicks - before.MissedTicks, late: t.late, worst: t.worst,
		cpu: cpu.Seconds() / seconds, netgen: t.netgen.Seconds() / seconds, transport: (cpu - t.netgen - t.own).Seconds() / seconds,
	}
	snapshots := (after.Ticks - before.Ticks) / scale.TicksPerSnapshot
	for i, peer := range after.Peers {
		r.inView += float64(peer.Visible) / float64(clients)
		r.snapshots += float64(snapshots-min(peer.SkippedSnapshots-before.Peers[i].SkippedSnapshots, snapshots)) / seconds / float64(clients)
	}
	return r, ctx.Err()
}

func loop(ctx context.Context, w *scale.World, length time.Duration) (t tally) {
	game := w.World()
	w.Step = func() {
		start := time.Now()
		for _, command := range steer.SteerCommand.Each(game) {
			if command.Tick == uint16(game.Tick()) {
				t.commands++
			}
		}
		if game.Tick()%scale.TicksPerSnapshot == 0 {
			w.Move()
		}
		t.own += time.Since(start)
	}
	for due, end := time.Now(), time.Now().Add(length); due.Before(end) && ctx.Err() == nil; time.Sleep(time.Until(due)) {
		start := time.Now()
		t.worst, t.late = max(t.worst, start.Sub(due)), t.late+uint64(start.Sub(due)/tick)
		due = w.Update(start)
		t.netgen += time.Since(start)
	}
	t.netgen -= t.own
	return t
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
