//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/bench/match"
)

const (
	// botsInBatch is how many bots join at once while the rooms are being filled.
	botsInBatch = 100
	// phases is how many groups the bots are updated in. The groups are spread evenly over a tick.
	phases = 8
)

// audience runs all the bots on one goroutine. Thousands of whole clients would leave the server no core, so these are
// the bots of package bot, which join as whole clients and then cost the server the same for far less work.
type audience struct {
	game *bot.Game
	// bots holds the bots that have been started. Bot n is updated in phase n%phases.
	bots  []*bot.Bot
	start time.Time
	// phase counts the phases that have run or have been dropped.
	phase int
}

func newAudience(tickRate int) *audience {
	game := bot.NewGame(match.Protocol, match.InputCommand, match.InputCodec.Layout, match.Steer)
	game.RoomKind = kindName
	game.Tick = time.Second / time.Duration(tickRate)
	return &audience{game: game, start: time.Now()}
}

// runPhase waits until the next phase is due, and updates that phase's bots. It drops the frames that it is too late
// for, as a game that runs slowly does.
func (a *audience) runPhase() error {
	due := a.start.Add(time.Duration(a.phase) * a.game.Tick / phases)
	time.Sleep(time.Until(due))
	dropped := time.Since(due) / a.game.Tick
	now := due.Add(dropped * a.game.Tick)
	for n := a.phase % phases; n < len(a.bots); n += phases {
		a.bots[n].Update(now)
		if err := a.bots[n].Err(); err != nil {
			return err
		}
	}
	a.phase += int(dropped)*phases + 1
	return nil
}

// runWhile runs phases for as long as a condition holds.
func (a *audience) runWhile(ctx context.Context, holds func() bool) error {
	for holds() && ctx.Err() == nil {
		if err := a.runPhase(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (a *audience) runFor(ctx context.Context, d time.Duration) error {
	began := time.Now()
	return a.runWhile(ctx, func() bool { return time.Since(began) < d })
}

// fill adds bots by quick play, a batch at a time, while the earlier bots go on playing.
func (a *audience) fill(ctx context.Context, s *site, players int) error {
	for first := 0; first < players; first += botsInBatch {
		for range min(botsInBatch, players-first) {
			b, err := a.game.Join(&s.listener)
			if err != nil {
				return err
			}
			a.bots = append(a.bots, b)
		}
		isJoining := func() bool { return slices.ContainsFunc(a.bots[first:], (*bot.Bot).Joining) }
		if err := a.runWhile(ctx, isJoining); err != nil {
			return fmt.Errorf("filling the rooms with %d players: %w", len(a.bots), err)
		}
	}
	return nil
}

// totals returns how many datagrams all the bots have sent, and how many snapshots have reached them.
func (a *audience) totals() (sent, snapshots int) {
	for _, b := range a.bots {
		sent += b.Sent()
		snapshots += b.Snapshots()
	}
	return sent, snapshots
}
