package soak

import (
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/world"
)

// input is each client's Input. It sends the same Pad on every tick, and steers the player's cars.
func (r *run) input(p *player, w *world.World) {
	for e := range PadCommand.Each(w) {
		r.check(PadCommand.Set(e, Pad{X: 1}))
	}
	r.steer(p, w)
	r.mayPanic()
}

// noteCommands records which peers' commands the server runs on this tick.
func (r *run) noteCommands(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		if pad.X == 1 {
			r.lastCommandAt[e.Owner()] = r.net.Now()
		}
	}
}

// commandsRun reports whether the server has run a command of the player in the last quarter of a second.
func (r *run) commandsRun(p *player) bool {
	return r.net.Now().Sub(r.lastCommandAt[p.peer()]) < time.Second/4
}
