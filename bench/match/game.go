// Package match is a small game for ten players, in which each player steers one body. The head-to-head and the load
// test both serve many such matches from one process.
//
//net:layer adapter
package match

import (
	"math"

	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

const (
	// stride is how many metres a body moves in a tick.
	stride = 0.1
	// wall is the greatest distance from the centre, in metres along each axis, that a body can reach.
	wall = 60
)

// Body is a player's position and heading.
//
//net:channel prediction=interpolate
type Body struct {
	X, Y float32 `net:"step=0.002,min=-64,max=64"`
	Yaw  float32 `net:"angle=360,step=0.1"`
}

// Input is what a player sends at every tick.
//
//net:rpc command
type Input struct {
	Forward int8    `net:"min=-1,max=1"`
	Yaw     float32 `net:"angle=360,step=0.1"`
	Fire    bool
}

// Steer returns a bot's input for one body and one tick. The bot runs forward and weaves, so its input always changes.
func Steer(body world.ID, tick world.Tick) Input {
	t := float64(tick)
	yaw := 180 + 170*math.Sin(t/47+float64(body)) + 9*math.Sin(t/5)
	return Input{Forward: 1, Yaw: float32(yaw), Fire: tick/30%4 == 0}
}

func join(w *world.World, player world.Peer) error {
	_, err := w.Spawn(player, BodyChannel.With(Body{}), InputCommand.Attach())
	return err
}

func move(w *world.World) {
	for e, input := range InputCommand.Each(w) {
		body := BodyChannel.Get(e)
		sin, cos := math.Sincos(float64(input.Yaw) * math.Pi / 180)
		distance := float32(input.Forward) * stride
		body.X = min(max(body.X+float32(cos)*distance, -wall), wall)
		body.Y = min(max(body.Y+float32(sin)*distance, -wall), wall)
		body.Yaw = input.Yaw
	}
}
