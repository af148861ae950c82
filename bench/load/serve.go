//go:build linux

package main

import (
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// serverReport is what the server's process has counted since it started.
type serverReport struct {
	Uptime time.Duration
	// Clients is how many clients are connected now.
	Clients int
	// Visible is how many entities each client sees now, summed over the clients. It is not counted in rooms.
	Visible int
	// Commands counts the commands that arrived in time for their tick.
	Commands int
	// Missed counts the ticks that began after the following tick was already due, or that never ran.
	Missed int
	// Worst is the longest delay in starting a tick since the previous report.
	Worst time.Duration
}

// runServer is the server's process. Its first report is the address that the bots join.
func runServer(opts options) error {
	listener, err := quic.Listen("", quic.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if opts.Scene == roomsScene {
		return runRooms(listener, opts)
	}
	var totals serverReport
	host, err := newScene(opts.Scene).serve(listener, opts.Clients[0], &totals.Commands)
	if err != nil {
		return err
	}
	if err := rig.Report(listener.JoinAddress()); err != nil {
		return err
	}

	profile := rig.NewProfile(opts.Profile, "server")
	requests := rig.Requests()
	start := time.Now()
	for due := start; ; time.Sleep(time.Until(due)) {
		now := time.Now()
		delay := now.Sub(due)
		totals.Worst = max(totals.Worst, delay)
		totals.Missed += int(delay / bot.Tick)
		due = host.Update(now)

		select {
		case _, open := <-requests:
			if !open {
				return nil
			}
			totals.Uptime = now.Sub(start)
			if err := profile.Toggle(); err != nil {
				return err
			}
			if err := rig.Report(totals.withClientsOf(host)); err != nil {
				return err
			}
			totals.Worst = 0
		default:
		}
	}
}

func (r serverReport) withClientsOf(host match.Host) serverReport {
	for _, s := range host {
		for _, peer := range s.Stats().Peers {
			r.Clients++
			r.Visible += peer.Visible
		}
	}
	return r
}
