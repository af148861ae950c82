//go:build js

package main

import "github.com/netgen-go/netgen/examples/arena/game"

// level is the part of the game that never changes. The page gets it once, as JSON. Its lengths are in metres.
type level struct {
	// Half is half of the floor's width and height.
	Half  game.Vec
	Walls [14]game.Box
	// Spawns has each team's spawn points.
	Spawns      [2][4]game.Vec
	ShipRadius  float32
	CrateRadius float32
	BlastRadius float32
	KillsToWin  int
}

func newLevel() level {
	return level{
		Half:        game.Vec{X: game.HalfWidth, Y: game.HalfHeight},
		Walls:       game.Walls(),
		Spawns:      [2][4]game.Vec{game.SpawnPoints(game.Ember), game.SpawnPoints(game.Frost)},
		ShipRadius:  game.ShipRadius,
		CrateRadius: game.CrateRadius,
		BlastRadius: game.BlastRadius,
		KillsToWin:  game.KillsToWin,
	}
}
