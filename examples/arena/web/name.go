//go:build js

package main

import (
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// renameInterval is the least time before the client asks again for the same name. It keeps the client well
// within the rate limit of the Rename RPC.
const renameInterval = time.Second

// pilotName keeps asking the server for the name that the player last typed, until the ship has that name.
// So a name works even if it was typed before joining, and it carries over to the new ship after a rejoin.
type pilotName struct {
	// wanted is empty until the player gives a name.
	wanted string
	// askedAt is when the server was last asked for wanted.
	askedAt time.Time
}

// update asks the server for the wanted name if the ship has a different name.
// It gives up on a name that cannot be sent.
func (n *pilotName) update(w *world.World, now time.Time) error {
	needsRename := n.wanted != "" && n.wanted != game.PilotName(w, w.Local())
	if !needsRename || now.Sub(n.askedAt) < renameInterval {
		return nil
	}
	n.askedAt = now
	err := game.RenameRPC.Send(w, game.Rename{Name: n.wanted})
	if err != nil {
		n.wanted = ""
	}
	return err
}
