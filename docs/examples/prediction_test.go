package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// runRight is a client's Input callback. A real one would read the keyboard.
func runRight(w *world.World) {
	for e := range StickCommand.Each(w) {
		check(StickCommand.Set(e, Stick{Move: 1}))
	}
}

func Example_prediction() {
	serverConfig := server.Config{OnJoin: Join, Step: Step}
	clientConfig := client.Config{Input: runRight, Step: Step}
	s, c, _ := connect(serverConfig, clientConfig)

	player := c.World().Local()
	_, onServer := RunnerChannel.OwnedBy(s.World(), player)
	mine, _ := RunnerChannel.OwnedBy(c.World(), player)
	drawn := RunnerChannel.View(mine)
	fmt.Println("drawn ahead of the server:", drawn.X > onServer.X)
	fmt.Println("rollbacks:", c.Stats().Rollbacks)
	// Output:
	// drawn ahead of the server: true
	// rollbacks: 0
}

func Example_otherPlayers() {
	drive := func(w *world.World) {
		for e, pedal := range PedalCommand.Each(w) {
			RunnerChannel.Get(e).X += pedal.Throttle * 6 * w.Delta()
		}
	}
	s, c, network := connect(server.Config{Step: drive}, client.Config{Step: drive})

	// The rival is a bot. A player's entity is set up in the same way.
	rival, err := s.World().Spawn(world.Server, RunnerChannel.With(Runner{}), PedalCommand.Attach())
	check(err)
	check(rival.PredictForAll(true))
	check(PedalCommand.Set(rival, Pedal{Throttle: 1}))
	network.Advance(time.Second)

	guess, _ := c.World().Find(rival.ID())
	fmt.Println("predicted ahead of the server:", RunnerChannel.Get(guess).X > RunnerChannel.Get(rival).X)
	// Output: predicted ahead of the server: true
}

func Example_corrections() {
	setup := func(w *world.World) error {
		w.WatchCorrections(func(c world.Correction) {
			fmt.Printf("%s was %v and not %v: a correction of %v\n", c.Field, c.Actual, c.Predicted, c.Size)
		})
		return RunnerChannel.SetSmoothing(w, world.Smoothing[Runner]{Time: 300 * time.Millisecond, Snap: 10})
	}
	s, c, network := connect(server.Config{OnJoin: Join, Step: Step}, client.Config{Setup: setup, Step: Step})

	_, runner := RunnerChannel.OwnedBy(s.World(), c.World().Local())
	runner.Y += 2 // a shove that the client cannot know of
	network.Advance(time.Second)
	// Output: Runner.Y was 2 and not 0: a correction of 2
}

func Example_rewind() {
	var target world.Entity
	fire := func(stick *Stick) bool {
		return stick.Jump
	}
	step := func(w *world.World) {
		RunnerChannel.Get(target).X += 6 * w.Delta()
		for shooter := range StickCommand.Each(w) {
			if !StickCommand.Pressed(shooter, fire) {
				continue
			}
			var seenAt float32
			w.Rewind(shooter, func() {
				seenAt = RunnerChannel.Get(target).X // a game would cast its ray here
			})
			fmt.Println("the shooter saw the target further back:", seenAt < RunnerChannel.Get(target).X)
		}
	}
	setup := func(w *world.World) (err error) {
		target, err = w.Spawn(world.Server, RunnerChannel.With(Runner{}))
		return err
	}
	holdFire := func(w *world.World) {
		for e := range StickCommand.Each(w) {
			check(StickCommand.Set(e, Stick{Jump: true}))
		}
	}
	connect(server.Config{Setup: setup, OnJoin: Join, Step: step}, client.Config{Input: holdFire})
	// Output: the shooter saw the target further back: true
}
