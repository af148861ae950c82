package soak

import (
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/world"
)

// witness watches one bot's client from frame to frame, and banks the bot's coins.
type witness struct {
	stay   stay
	client *room.Client
	tally  *tally

	// banking is the bot's latest request to bank its coins, or nil.
	banking *world.Pending[game.Banked]
	// bankedAt is when the bot made that request.
	bankedAt time.Time
}

// observe notes what the bot sees in a frame in which it is playing at a server.
func (w *witness) observe(now time.Time, server string) {
	c := w.client
	view := c.World()
	runner, purse := game.PurseChannel.OwnedBy(view, view.Local())
	round, hasRound := game.RoundChannel.Latest(view.Root())
	if purse == nil || !hasRound {
		return
	}
	if !w.stay.hasPlayed {
		w.stay.room = c.Room()
		w.tally.noteTotal(w.stay.bot, purse.Saved)
	}
	w.stay.see(frame{
		at:       now,
		server:   server,
		moves:    c.Moves(),
		tick:     view.Tick(),
		round:    round,
		identity: identity{peer: view.Local(), runner: runner.ID()},
		players:  len(c.Session().Roster().Members),
	})

	isIdle := w.banking == nil || w.banking.Done()
	if purse.Carried > 0 && isIdle && now.Sub(w.bankedAt) > bankInterval {
		w.bankedAt = now
		w.banking = game.BankRPC.Call(view, game.Bank{}).Then(func(banked game.Banked, err error) {
			// A save that fails has promised nothing, so only a success is noted.
			if err == nil {
				w.tally.noteSave(w.stay.bot, banked.Total)
			}
		})
	}
}
