//go:build linux

package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

// measure starts a server and its bots, waits for the bots to join, and then measures them.
func measure(ctx context.Context, opts options, clients int) (r result, err error) {
	ctx, cancel := context.WithTimeout(ctx, joinTime(clients)+opts.WarmUp+opts.For+time.Minute)
	defer cancel()
	defer func() { err = errors.Join(err, ctx.Err()) }()
	serverCore, botsCore, err := rig.Cores()
	if err != nil {
		return r, err
	}
	start := func(role, address string, core int) (*rig.Process, error) {
		cmd := rig.Self(ctx, "--role", role, "--scene", opts.Scene, "--clients", strconv.Itoa(clients))
		cmd.Args = append(cmd.Args, "--address", address)
		if opts.Profile != "" {
			cmd.Args = append(cmd.Args, "--profile", opts.Profile)
		}
		return rig.Start(role, cmd, core)
	}

	server, err := start("server", "", serverCore)
	if err != nil {
		return r, err
	}
	defer server.Stop()
	joinAddress, err := rig.Await[string](server)
	if err != nil {
		return r, err
	}
	bots, err := start("bots", joinAddress, botsCore)
	if err != nil {
		return r, err
	}
	defer bots.Stop()
	if _, err := rig.Await[botsReport](bots); err != nil {
		return r, err
	}
	time.Sleep(opts.WarmUp)

	before, err := takeSample(server, bots)
	if err != nil {
		return r, err
	}
	time.Sleep(opts.For)
	after, err := takeSample(server, bots)
	return after.since(before, clients), err
}

// sample holds the running totals of a server and its bots at about one moment.
type sample struct {
	server    serverReport
	bots      botsReport
	at        time.Time
	serverCPU time.Duration
	botsCPU   time.Duration
}

func takeSample(server, bots *rig.Process) (s sample, err error) {
	var failures [4]error
	s.at = time.Now()
	s.serverCPU, failures[0] = server.CPU()
	s.botsCPU, failures[1] = bots.CPU()
	s.server, failures[2] = rig.Ask[serverReport](server)
	s.bots, failures[3] = rig.Ask[botsReport](bots)
	return s, errors.Join(failures[:]...)
}

// since returns the result for the time between two samples.
func (s sample) since(before sample, clients int) result {
	rate := func(count int, took time.Duration) float64 { return float64(count) / took.Seconds() / float64(clients) }
	serverTook := s.server.Uptime - before.server.Uptime
	botsTook := s.bots.Uptime - before.bots.Uptime
	seconds := s.at.Sub(before.at).Seconds()
	return result{
		clients:    clients,
		connected:  s.server.Clients,
		inView:     float64(s.server.Visible) / float64(clients),
		sent:       rate(s.bots.Sent-before.bots.Sent, botsTook),
		commands:   rate(s.server.Commands-before.server.Commands, serverTook),
		snapshots:  rate(s.bots.Snapshots-before.bots.Snapshots, botsTook),
		missed:     s.server.Missed - before.server.Missed,
		worst:      s.server.Worst,
		serverCore: (s.serverCPU - before.serverCPU).Seconds() / seconds,
		botsCore:   (s.botsCPU - before.botsCPU).Seconds() / seconds,
	}
}
