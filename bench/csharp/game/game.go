// Package game declares what the C# client's benchmark replicates. The C# side is in ../dotnet/Player.cs.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Vec is a position.
type Vec struct{ X, Y, Z float32 }

// Mover is a row of a trace.
//
//net:channel
type Mover struct {
	Pos   Vec     `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float32 `net:"angle=360,step=0.1"`
	Pitch float32 `net:"angle=360,min=-180,step=0.1"`
}

// Glider is a [Mover] that is interpolated, so the client also keeps its recent values.
//
//net:channel prediction=interpolate
type Glider struct {
	Pos   Vec     `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float32 `net:"angle=360,step=0.1"`
	Pitch float32 `net:"angle=360,min=-180,step=0.1"`
}

// Body is an interpolated rigid body. It has the common kinds of field that a [Glider] lacks.
//
//net:channel prediction=interpolate
type Body struct {
	Pos        Vec        `net:"step=0.002,min=-32768,max=32768,smooth"`
	Rot        [4]float32 `net:"quat,bits=11"`
	Flags      uint32
	IsAirborne bool
}

// Runner is a predicted character.
//
//net:channel prediction=reconcile
type Runner struct {
	Pos Vec `net:"step=0.002,min=-32768,max=32768"`
}

// Gaze is written by its owner.
//
//net:channel ownership=owner
type Gaze struct{ Tick int32 }

// Stick is the input of one [Runner] for one tick.
//
//net:rpc command
type Stick struct {
	Push int8 `net:"min=-1,max=1"`
	Jump bool
}

// Beat is a reliable message to the client.
//
//net:rpc to=clients
type Beat struct{ N int32 }

// Echo is the client's unreliable answer to a [Beat].
//
//net:rpc unreliable
type Echo struct{ N int32 }

// Input steers each of the player's runners, and writes its gaze.
func Input(w *world.World) {
	tick := w.Tick()
	for e := range StickCommand.Each(w) {
		_ = StickCommand.Set(e, Stick{Push: int8(tick/50%3) - 1, Jump: tick%40 == 0})
		GazeChannel.Get(e).Tick = int32(tick)
	}
}

// Step moves each runner.
func Step(w *world.World) {
	for e, stick := range StickCommand.Each(w) {
		runner := RunnerChannel.Get(e)
		runner.Pos.X += float32(stick.Push) / 4
		runner.Pos.Z /= 2
		if StickCommand.Pressed(e, func(s *Stick) bool { return s.Jump }) {
			runner.Pos.Z = 1
		}
	}
}
