package harness

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// rocketCooldown is the number of ticks between two rockets while the fire button is held.
const rocketCooldown = 200

// Track is a match for tests of prediction. One remote player runs along a line and fires rockets.
type Track struct {
	*Match
	Client *client.Client
	// Runner is the server's entity of the player.
	Runner world.Entity
	// Pad is the command that the client sends on each tick.
	Pad Pad
	// Stride is how far a runner moves in one tick when Pad.X is 1.
	Stride float32
	// Blocked stops runners on the server only, so the client mispredicts each move.
	Blocked bool
	// Jammed stops firing on the server only, so the client mispredicts each rocket.
	Jammed bool
	// Restores counts the client's calls of OnRestore.
	Restores int
}

// NewTrack returns a started track on which both ends run [Track.Simulate].
func NewTrack(t *testing.T, link nettest.Link) *Track {
	k := &Track{Stride: 0.1}
	k.Start(t, server.Config{}, link, k.Simulate)
	return k
}

// Start creates the match, connects the player and spawns the runner. The server and the client both use
// step as their Step. Start then plays for five seconds, so that the client's clock has settled.
func (k *Track) Start(t *testing.T, config server.Config, link nettest.Link, step func(*world.World)) {
	config.Step = step
	config.Timeout = 30 * time.Second
	k.Match = NewMatch(t, config)
	SayRPC.Handle(k.World, func(world.Call, Say) {})

	k.Client = k.Dial(link, client.Config{
		Step:      step,
		OnRestore: func(*world.World) { k.Restores++ },
		Input: func(w *world.World) {
			for e := range PadCommand.Each(w) {
				k.Must(PadCommand.Set(e, k.Pad))
			}
		},
	})
	k.Await(k.Client, client.Connected)

	k.Runner = k.Spawn(PeerOf(k.Client), PadCommand.Attach(), RunnerChannel.With(Runner{}))
	k.Net.Advance(5 * time.Second)
}

// Simulate is one tick of the game. It moves each runner by its command, and moves the rockets.
// Firing makes a predicted spawn, plays a Flash and sends a Say.
func (k *Track) Simulate(w *world.World) {
	blocked := k.Blocked && w.IsServer()
	jammed := k.Jammed && w.IsServer()

	for e, pad := range PadCommand.Each(w) {
		runner := RunnerChannel.Get(e)
		runner.Steps++
		runner.Cooldown -= min(runner.Cooldown, 1)
		if !blocked {
			runner.X += pad.X * k.Stride
		}
		if pad.Fire && runner.Cooldown == 0 && !jammed {
			runner.Cooldown = rocketCooldown
			_, err := w.SpawnPredicted(e, RunnerChannel.With(Runner{X: runner.X, Speed: 1}))
			k.Must(err)
			k.Must(FlashRPC.Play(e, Flash{}))
			k.Must(SayRPC.Send(w, Say{}))
		}
	}

	for _, runner := range RunnerChannel.Simulated(w) {
		runner.X += runner.Speed
	}
}

// ClientRunner returns the player's runner as the client has predicted it.
func (k *Track) ClientRunner() *Runner { return RunnerChannel.Get(CopyOn(k.Client, k.Runner)) }

// Rockets returns the client's rockets, which are the entities whose Runner has a Speed.
func (k *Track) Rockets() (rockets []world.Entity) {
	for e, runner := range RunnerChannel.All(k.Client.World()) {
		if runner.Speed != 0 {
			rockets = append(rockets, e)
		}
	}
	return rockets
}
