package load

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// stopTimeout is how long the bots may take to leave once the run is over.
const stopTimeout = 10 * time.Second

// ErrNobodyPlayed is returned by [Run] if no bot got into a room. The report's refusals say why.
var ErrNobodyPlayed = errors.New("no bot got into a room")

// Run plays the bots until the config's Duration has passed or ctx is done, and reports what they saw. It then waits up
// to 10 seconds for the bots to leave.
//
// Refusals, lost connections and panics in bots are findings, so they go into the report. Run returns an error only if
// the config is wrong, if ctx ended the run early, or if nobody played. The report is valid in the last two cases.
func Run(ctx context.Context, config Config) (Report, error) {
	if err := config.complete(); err != nil {
		return Report{}, fmt.Errorf("run a load test: %w", err)
	}
	began := time.Now()
	running, stop := context.WithTimeout(ctx, config.Duration)
	defer stop()

	counts := newTally()
	var bots sync.WaitGroup
	for n := range config.Bots {
		p := &player{config: &config, number: n, tally: counts, frames: newFrameClock(began, config.frame(), n)}
		bots.Go(func() { p.run(running, began.Add(config.startOf(n))) })
	}
	writeProgress(running, &config, counts, began)
	elapsed := time.Since(began)
	waitAtMost(&bots, stopTimeout)

	report := counts.report(config.Bots, elapsed)
	switch {
	case ctx.Err() != nil:
		return report, fmt.Errorf("the load test was stopped early: %w", context.Cause(ctx))
	case report.Joins.Count == 0:
		return report, ErrNobodyPlayed
	default:
		return report, nil
	}
}

// waitAtMost waits for the bots, with a limit because the code of a bot may hang.
func waitAtMost(bots *sync.WaitGroup, limit time.Duration) {
	stopped := make(chan struct{})
	go func() {
		bots.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(limit):
	}
}

// sleep waits for a time, and reports false if ctx is done first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}
