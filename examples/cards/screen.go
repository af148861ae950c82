package main

import (
	"fmt"
	"io"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// screen prints the game as one player sees it. It is used both for a live client and for playing back a recording.
type screen struct{ out io.Writer }

// setup is a client's Setup callback.
func (s screen) setup(w *world.World) error {
	// On the tick when a trick ends, the change watcher runs first and this handler runs second. The watcher then
	// prints no prompt, so that this handler can print the trick's winner before the prompt.
	game.TakenRPC.Handle(w, func(_ world.Call, taken game.Taken) {
		if _, seat := game.SeatChannel.OwnedBy(w, taken.By); seat != nil {
			fmt.Fprintf(s.out, "%s takes %v\n", seat.Name, taken.Trick)
		}
		s.prompt(w)
	})
	game.TableChannel.Watch(w, func(_ world.Entity, old, table *game.Table) {
		if table == nil {
			return
		}
		isFirstTrick := old == nil || old.Phase == game.Waiting
		switch {
		case table.Phase == game.Over:
			s.printResult(w)
		case isFirstTrick || len(table.Trick) > 0:
			s.prompt(w)
		}
	})
	return nil
}

// prompt prints the local player's hand, if it is their turn.
func (s screen) prompt(w *world.World) {
	table := game.TableChannel.Get(w.Root())
	if table.Turn != w.Local() {
		return
	}
	_, own := game.SeatChannel.OwnedBy(w, w.Local())
	fmt.Fprintf(s.out, "%s holds %v, and is to play on %v\n", own.Name, own.Hand, table.Trick)
}

func (s screen) printResult(w *world.World) {
	for _, seat := range game.SeatChannel.All(w) {
		fmt.Fprintf(s.out, "%s: tricks %d, rating %d\n", seat.Name, seat.Tricks, seat.Rating)
	}
}
