//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
)

// playersInBatch is how many players join at once while the rooms are being filled.
const playersInBatch = 200

// audience runs the frames of all the players on one goroutine. With a goroutine for each player, the server's few
// workers would wait their turn behind thousands of clients, as they never do in a real server.
type audience struct {
	players crowd
	ticker  *time.Ticker
	// frames counts the frames that have run. A frame for which there is no time is dropped.
	frames int
}

// runUntil runs frames until isDone reports true after one of them.
func (a *audience) runUntil(ctx context.Context, isDone func() bool) error {
	for ctx.Err() == nil {
		<-a.ticker.C
		a.frames++
		if err := a.players.update(); err != nil || isDone() {
			return err
		}
	}
	return ctx.Err()
}

func (a *audience) runFor(ctx context.Context, d time.Duration) error {
	began := time.Now()
	return a.runUntil(ctx, func() bool { return time.Since(began) >= d })
}

// fill adds players by quick play, a batch at a time, while the earlier players go on playing.
func (a *audience) fill(ctx context.Context, s *site, players int) error {
	for len(a.players) < players {
		batch := min(playersInBatch, players-len(a.players))
		joining, err := s.ask(slices.Repeat([]room.Request{room.QuickPlay(kindName, nil)}, batch))
		if err != nil {
			return err
		}
		a.players = append(a.players, joining...)
		err = a.runUntil(ctx, func() bool {
			joining = joining.notPlaying()
			return len(joining) == 0
		})
		if err != nil {
			return fmt.Errorf("filling the rooms with %d players: %w", len(a.players), err)
		}
	}
	return nil
}
