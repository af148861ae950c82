// Package game declares what the TypeScript client's benchmark replicates. The client's side is in ../node/game.ts.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Mover is a row of a trace, with the same steps as in the benchmark of bytes.
//
//net:channel
type Mover struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float64    `net:"angle=360,step=0.1"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1"`
}

// Glider is a [Mover] that is interpolated, so the client also keeps its recent values.
//
//net:channel prediction=interpolate
type Glider struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float64    `net:"angle=360,step=0.1"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1"`
}

// Body is an interpolated rigid body. It has the common kinds of field that a [Glider] lacks.
//
//net:channel prediction=interpolate
type Body struct {
	Pos        [3]float32 `net:"step=0.002,min=-32768,max=32768,smooth"`
	Rot        [4]float32 `net:"quat,bits=11"`
	Vel        [3]float32
	Flags      uint32
	IsAirborne bool
}

// Runner is a predicted character.
//
//net:channel prediction=reconcile
type Runner struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768"`
	Speed float64    `net:"step=0.01,min=-10,max=10"`
}

// Stick is the input of one [Runner] for one tick.
//
//net:rpc command
type Stick struct {
	Push float64 `net:"step=0.25,min=-1,max=1"`
	Jump bool
}

// Step moves each runner.
func Step(w *world.World) {
	for e, stick := range StickCommand.Each(w) {
		runner := RunnerChannel.Get(e)
		runner.Speed = (runner.Speed + stick.Push) / 2
		runner.Pos[0] += runner.Speed / 4
		runner.Pos[2] /= 2
		if stick.Jump {
			runner.Pos[2] = 1
		}
	}
}
