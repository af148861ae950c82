// Package steer is the command that the load test's bots send in the big world.
package steer

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Steer is a shooter's usual input.
//
//net:rpc command
type Steer struct {
	Forward, Right float32 `net:"step=0.01,min=-1,max=1"`
	Yaw, Pitch     float32 `net:"angle=360,step=0.1"`
	Buttons        uint8
	// Tick shows the server whether it came in time.
	Tick uint16
}

// At returns a bot's command for a tick. The command is the same for every entity, and changes at every tick.
func At(_ world.ID, tick world.Tick) Steer {
	return Steer{
		Forward: float32(tick/40%3) - 1,
		Yaw:     float32(tick % 360),
		Pitch:   float32(tick%50) / 4,
		Buttons: uint8(tick / 20 % 4),
		Tick:    uint16(tick),
	}
}
