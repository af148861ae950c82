package main

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// spares is how many servers wait without a zone, ready to replace a server that is killed.
	spares = 2
	// minKillInterval is the least time between two kills of a server. The actual time is random, and is at most
	// twice minKillInterval.
	minKillInterval = 4 * time.Second
	// settleTicks is how long every zone runs undisturbed at the end, so that hand-offs in progress can finish.
	// An entity has survived if some server simulates it in the second half of this time.
	settleTicks = 120
)

// soak runs a long test that checks that no entity is lost or duplicated. The lobby and the bots run in this
// process, and each zone server runs in a process of its own.
func soak(ctx context.Context, opts options, out *printer) (soakResult, error) {
	opts.Lease = time.Second
	var result soakResult
	var bots botGroup
	err := withLobby(ctx, opts, out, func(ctx context.Context, opts options) error {
		servers := &serverPool{opts: opts, out: out}
		defer servers.killAll()
		ctx, stop := context.WithCancel(ctx)
		defer stop()

		roles, ctx := errgroup.WithContext(ctx)
		roles.Go(func() error { return bots.play(ctx, opts) })
		roles.Go(func() (err error) {
			defer stop()
			result, err = soakServers(ctx, opts, servers)
			return err
		})
		return roles.Wait()
	})
	for _, c := range bots.clients {
		result.Rollbacks += c.Stats().Rollbacks
	}
	return result, err
}

// soakServers starts the servers, runs them for the length of the soak, lets the zones settle, and returns the audit.
func soakServers(ctx context.Context, opts options, servers *serverPool) (soakResult, error) {
	for range len(zones()) + spares {
		if err := servers.start(); err != nil {
			return soakResult{}, err
		}
	}
	if err := servers.awaitTickAfter(ctx, 0); err != nil {
		return soakResult{}, err
	}

	kills, err := runAndKill(ctx, opts, servers)
	if err != nil {
		return soakResult{}, err
	}

	// The last server to be killed may not have been replaced yet.
	if err := servers.awaitTickAfter(ctx, 0); err != nil {
		return soakResult{}, err
	}
	settleFrom := servers.slowestTick()
	if err := servers.awaitTickAfter(ctx, settleFrom+settleTicks); err != nil {
		return soakResult{}, err
	}

	result := servers.result(settleFrom + settleTicks/2)
	result.Kills = kills
	result.Interval = 1000 / snapshotRate
	return result, nil
}

// runAndKill waits for the length of the soak. With --kill it meanwhile kills servers at random,
// and starts a new spare after each kill.
func runAndKill(ctx context.Context, opts options, servers *serverPool) (kills int, err error) {
	random := rand.New(rand.NewPCG(opts.Seed, 0))
	end := time.Now().Add(opts.Soak)
	for time.Now().Before(end) {
		interval := minKillInterval + time.Duration(random.Int64N(int64(minKillInterval)))
		if err := sleep(ctx, min(interval, time.Until(end))); err != nil {
			return kills, err
		}
		victim := zones()[random.IntN(len(zones()))]
		if !opts.Kill || !time.Now().Before(end) {
			continue
		}
		if killed := servers.kill(victim.Name); killed {
			kills++
			if err := servers.start(); err != nil {
				return kills, err
			}
		}
	}
	return kills, nil
}

// sleep waits for a duration, or returns an error as soon as ctx is done.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
