// Package soak tests a cluster of real server processes with bots, through panics, rolling deploys and a kill. Every
// figure in its report is counted from what the bots saw.
//
//net:layer adapter
package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"
)

const (
	// serverCount is how many servers run between two steps of a deploy.
	serverCount = 3
	// patience is how long the soak waits for anything that should take a few seconds.
	patience = 45 * time.Second
)

// Options says how to run a soak.
type Options struct {
	// Duration is how long the bots go on starting matches. They go on for longer if the schedule has not finished.
	Duration time.Duration
	// Seed decides the schedule, and which rooms the bots ask for.
	Seed uint64
	// Bots is the number of bots.
	Bots int
}

// Run runs a soak, whose servers are this same program with [ChildFlag]. It prints a [Report] to out as one line of
// JSON, and returns an error if any figure misses its target.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "rooms-soak")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	servers, err := newFleet(dir)
	if err != nil {
		return err
	}
	defer servers.killAll()
	for range serverCount {
		if err := servers.start(ctx); err != nil {
			return err
		}
	}

	t := &trial{options: o, servers: servers, tally: newTally(time.Now().Add(o.Duration))}
	report, err := t.run(ctx)
	if ctx.Err() != nil {
		return errors.New("the soak was interrupted")
	}
	return errors.Join(err, servers.failure(), report.check(o.Duration), json.NewEncoder(out).Encode(report))
}

// trial is one run of a soak.
type trial struct {
	options Options
	servers *fleet
	tally   *tally
	bots    []*bot
}

// run has the bots play through the schedule, and then has each bot check its saved total.
func (t *trial) run(ctx context.Context) (Report, error) {
	start := time.Now()
	lastCall := make(chan struct{})
	var playing sync.WaitGroup
	for i := range t.options.Bots {
		b := newBot(i, t.options.Seed, t.servers, t.tally)
		t.bots = append(t.bots, b)
		playing.Go(func() { b.playUntil(ctx, lastCall) })
	}

	err := t.follow(ctx, newSchedule(t.options.Seed, t.options.Duration))
	if err == nil {
		err = sleep(ctx, t.options.Duration-time.Since(start))
	}
	close(lastCall)
	playing.Wait()

	slog.Info("soak: checking every bot's saved total")
	for _, b := range t.bots {
		playing.Go(func() { b.checkTotal(ctx) })
	}
	playing.Wait()
	report := t.tally.report()
	report.Seed = t.options.Seed
	report.Bots = len(t.bots)
	report.Seconds = int(time.Since(start).Seconds())
	return report, err
}

// await polls until a condition holds, or until the soak's patience has run out.
func await(ctx context.Context, what string, holds func() bool) error {
	deadline := time.Now().Add(patience)
	for !holds() {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %v for %s", patience, what)
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
