package main

import (
	"github.com/netgen-go/netgen/bench/csharp/game"
	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/world"
)

const snapshotRate = 20

// scene is a match with one player, whose client is updated once in each of the server's ticks.
type scene struct {
	name string
	// pose gives an entity the value of one row of a trace.
	pose     func(e world.Entity, row trace.Row) error
	movers   int
	tickRate int
	// warmUp is how many ticks pass before the measurement, and ticks is how many it then lasts.
	warmUp, ticks int
	// isGame adds all else that a game does in steady play, and a link with delay and loss.
	isGame bool
	// shove is how far the server pushes the player's runner in every tick, which the client does not foresee.
	shove float32
}

// timedScenes returns scenes in which each frame applies one snapshot.
func timedScenes(movers int) []scene {
	timed := func(name string, pose func(world.Entity, trace.Row) error) scene {
		return scene{name: name, pose: pose, movers: movers, tickRate: snapshotRate, warmUp: 100, ticks: 400}
	}
	return []scene{timed("plain", poseMover), timed("interpolated", poseGlider), timed("rigid body", poseBody)}
}

// steadyScenes returns a minute of play at 60 frames a second, after ten seconds in which the buffers grow.
func steadyScenes(movers int) []scene {
	right := scene{name: "predicted rightly", pose: poseBody, movers: movers, isGame: true}
	right.tickRate, right.warmUp, right.ticks = 60, 600, 3600
	wrong := right
	wrong.name, wrong.shove = "wrong at every snapshot", 0.01
	return []scene{right, wrong}
}

func vecOf(row trace.Row) game.Vec {
	return game.Vec{X: float32(row.Pos[0]), Y: float32(row.Pos[1]), Z: float32(row.Pos[2])}
}

func poseMover(e world.Entity, row trace.Row) error {
	return game.MoverChannel.Set(e, game.Mover{Pos: vecOf(row), Yaw: float32(row.Yaw), Pitch: float32(row.Pitch)})
}

func poseGlider(e world.Entity, row trace.Row) error {
	return game.GliderChannel.Set(e, game.Glider{Pos: vecOf(row), Yaw: float32(row.Yaw), Pitch: float32(row.Pitch)})
}

func poseBody(e world.Entity, row trace.Row) error {
	body := game.Body{Pos: vecOf(row), Flags: uint32(row.Flags), IsAirborne: row.Vel[2] != 0}
	for i, part := range row.Rot {
		body.Rot[i] = float32(part)
	}
	return game.BodyChannel.Set(e, body)
}

// positionOf returns the position in whichever channel an entity has.
func positionOf(e world.Entity) game.Vec {
	if mover := game.MoverChannel.Get(e); mover != nil {
		return mover.Pos
	}
	if glider := game.GliderChannel.Get(e); glider != nil {
		return glider.Pos
	}
	return game.BodyChannel.Get(e).Pos
}
