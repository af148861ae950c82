package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

// award is the prize that a player keeps for defeating a wave of enemies.
type award struct {
	Coins int32 `json:"coins"`
}

// awards saves one award for each beaten wave in a player's own store.
type awards struct {
	store ledger.Store
	// pending lists the defeated waves whose awards have not been saved to the store yet.
	pending []int32
	// timesAdded counts, for each wave, the commits that added an award. A count above 1 would be a bug.
	timesAdded map[int32]int
	// repeats counts the commits that the store ignored, because it had that award already.
	repeats int
}

// waveBeaten queues a wave's award for the next commit.
func (a *awards) waveBeaten(wave int32) { a.pending = append(a.pending, wave) }

// commit saves the pending awards. An award's ID is made from the session's ID and the wave's number. The store
// therefore keeps one award for a wave, even if the player is told of the wave several times or by several hosts.
func (a *awards) commit(ctx context.Context, s *session.Session) error {
	if len(a.pending) == 0 || !s.Playing() {
		return nil
	}
	waves := a.pending
	a.pending = nil
	progression, failures := ledger.Progression[award](a.store, session.FreeHost())
	if s.Roster().Host == world.Server {
		return failures // What is won on a dedicated server stays on that server.
	}

	for _, wave := range waves {
		id := fmt.Sprintf("%s/wave-%d", s.Roster().ID, wave)
		added, err := progression.Commit(ctx, id, award{Coins: 10 * wave})
		failures = errors.Join(failures, err)
		if added {
			a.timesAdded[wave]++
		} else {
			a.repeats++
		}
	}
	return failures
}
