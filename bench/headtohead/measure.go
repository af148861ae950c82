//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

// joinTimeout is the time that a server and its bots are allowed, on top of the time that they are measured for.
const joinTimeout = 2 * time.Minute

// measure starts the server and the bots of one setup, and measures them.
func measure(ctx context.Context, s setup, opts options) (r result, err error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout+opts.WarmUp+opts.For)
	defer cancel()
	defer func() { err = errors.Join(err, ctx.Err()) }()
	serverCore, botsCore, err := rig.Cores()
	if err != nil {
		return r, err
	}

	local := fmt.Sprintf("127.0.0.1:%d", serverPort)
	server, err := rig.Start("server", s.command(ctx, opts, "server", local), serverCore)
	if err != nil {
		return r, err
	}
	defer server.Stop()
	joinAddress, err := rig.Await[string](server)
	if err != nil {
		return r, err
	}
	bots, err := rig.Start("bots", s.command(ctx, opts, "bots", joinAddress), botsCore)
	if err != nil {
		return r, err
	}
	defer bots.Stop()
	if _, err := rig.Await[int](bots); err != nil {
		return r, err
	}
	time.Sleep(opts.WarmUp)

	r = result{Name: s.name, title: s.title}
	if err := r.measureCPU(server, bots, opts); err != nil {
		return r, err
	}
	// Capturing a packet costs its sender some CPU time, so the packets are counted afterwards.
	if err := r.measureTraffic(opts.Clients); err != nil {
		return r, err
	}
	// The bots' process ends if any bot loses its connection, so an answer shows that every bot stayed.
	_, err = rig.Ask[int](bots)
	return r, err
}

func (r *result) measureCPU(server, bots *rig.Process, opts options) error {
	if _, err := rig.Ask[struct{}](server); err != nil {
		return err
	}
	before, err := takeSample(server, bots)
	if err != nil {
		return err
	}
	time.Sleep(opts.For)
	after, err := takeSample(server, bots)
	if err != nil {
		return err
	}
	seconds := after.at.Sub(before.at).Seconds()
	clientSeconds := seconds * float64(opts.Clients)
	r.CPUMicroseconds = float64((after.serverCPU - before.serverCPU).Microseconds()) / clientSeconds
	r.Updates = float64(after.updates-before.updates) / clientSeconds
	r.BotsCore = (after.botsCPU - before.botsCPU).Seconds() / seconds
	_, err = rig.Ask[struct{}](server)
	return err
}

func (r *result) measureTraffic(clients int) error {
	t, took, err := capture(clients)
	if err != nil {
		return err
	}
	clientSeconds := took.Seconds() * float64(clients)
	r.DownBytes = float64(t.down.bytes) / clientSeconds
	r.DownPackets = float64(t.down.packets) / clientSeconds
	r.UpBytes = float64(t.up.bytes) / clientSeconds
	r.UpPackets = float64(t.up.packets) / clientSeconds
	return nil
}

// sample holds the running totals of a server and its bots at one moment.
type sample struct {
	at        time.Time
	serverCPU time.Duration
	botsCPU   time.Duration
	// updates counts the updates that all the bots have received.
	updates int
}

func takeSample(server, bots *rig.Process) (s sample, err error) {
	s.updates, err = rig.Ask[int](bots)
	if err != nil {
		return s, err
	}
	s.at = time.Now()
	s.serverCPU, err = server.CPU()
	if err != nil {
		return s, err
	}
	s.botsCPU, err = bots.CPU()
	return s, err
}
