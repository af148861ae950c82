package main

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// bot plays a client's cards when no person does.
type bot struct {
	// pace is how long the bot waits before each card.
	pace time.Duration
	// waited is how long the bot has waited on this turn.
	waited time.Duration
	// request is the bot's latest request to play a card, or nil before the first.
	request *world.Pending[game.Played]
}

// update runs once a frame, and plays a card when the bot has waited long enough on its turn.
func (b *bot) update(w *world.World) {
	card, isTurn := chooseCard(w)
	awaitsReply := b.request != nil && !b.request.Done()
	if !isTurn || awaitsReply {
		return
	}
	b.waited += frameTime
	if b.waited > b.pace {
		b.request = game.PlayRPC.Call(w, game.Play{Card: card})
		b.waited = 0
	}
}

// chooseCard returns the highest card that the local player may play, if it is their turn.
func chooseCard(w *world.World) (card game.Card, isTurn bool) {
	table := game.TableChannel.Get(w.Root())
	if table == nil || table.Phase != game.Playing || table.Turn != w.Local() {
		return 0, false
	}
	_, own := game.SeatChannel.OwnedBy(w, w.Local())
	return slices.Max(game.Allowed(own.Hand, table.Trick)), true
}
