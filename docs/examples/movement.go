package examples

import "github.com/netgen-go/netgen/runtime/world"

// Runner is the position of a player.
//
//net:channel prediction=reconcile
type Runner struct {
	X, Y float32 `net:"step=0.01,min=-500,max=500"`
}

// Stick is a player's input for one tick.
//
//net:rpc command
type Stick struct {
	Move float32 `net:"step=0.01,min=-1,max=1"`
	Jump bool
}

// Join gives a new player a runner that takes commands.
func Join(w *world.World, player world.Peer) error {
	_, err := w.Spawn(player, RunnerChannel.With(Runner{}), StickCommand.Attach())
	return err
}

// Step moves each runner by its command, at up to six units a second.
//
//net:predicted
func Step(w *world.World) {
	for e, stick := range StickCommand.Each(w) {
		RunnerChannel.Get(e).X += stick.Move * 6 * w.Delta()
	}
}

// Pedal is a command that the other players are sent too.
//
//net:rpc command relay
type Pedal struct {
	Throttle float32 `net:"step=0.1,min=-1,max=1"`
}
