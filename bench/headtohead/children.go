//go:build linux

package main

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

// runServer is the server's process. The parent asks it for an empty report at each end of the measurement.
func runServer(s setup, opts options) error {
	// Every match would otherwise warn that the WebSocket transport is experimental.
	slog.SetLogLoggerLevel(slog.LevelError)
	failed := make(chan error, 1)
	go func() { failed <- s.serve(opts.Address, opts.Clients) }()
	profile := rig.NewProfile(opts.Profile, s.name)
	return answerRequests(failed, func() error {
		if err := profile.Toggle(); err != nil {
			return err
		}
		return rig.Report(struct{}{})
	})
}

// runBots is the bots' process. Each of its reports is the number of updates that all the bots have received so far.
func runBots(s setup, opts options) error {
	var updates atomic.Int64
	failed := make(chan error, opts.Clients)
	start := time.Now()
	for bot := range opts.Clients {
		// Spread the bots' frames evenly over a tick, as real players' frames are.
		due := start.Add(time.Duration(bot) * (tick + tick/time.Duration(opts.Clients)))
		time.Sleep(time.Until(due))
		runFrame, err := s.join(opts.Address, bot, func() { updates.Add(1) })
		if err != nil {
			return err
		}
		go func() { failed <- runFrames(runFrame) }()
	}

	report := func() error { return rig.Report(updates.Load()) }
	if err := report(); err != nil {
		return err
	}
	return answerRequests(failed, report)
}

// runFrames runs a frame at every tick, until a frame fails.
func runFrames(runFrame frame) error {
	for ticks := time.Tick(tick); ; <-ticks {
		if err := runFrame(); err != nil {
			return err
		}
	}
}

// answerRequests calls answer for each request from the parent, until the parent has gone or something has failed.
func answerRequests(failed <-chan error, answer func() error) error {
	requests := rig.Requests()
	for {
		select {
		case err := <-failed:
			return err
		case _, open := <-requests:
			if !open {
				return nil
			}
			if err := answer(); err != nil {
				return err
			}
		}
	}
}
