//go:build linux

package main

import (
	"math"

	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/bench/load/steer"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/bench/scale"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// scene is a game that the load test can play.
type scene struct {
	// serve returns the servers for a number of clients. They add one to *onTime for each command that arrives in time
	// for its tick.
	serve func(listener transport.Listener, clients int, onTime *int) (match.Host, error)
	// game is what the bots play.
	game *bot.Game
}

func newScene(name string) scene {
	if name == "world" {
		return scene{serveWorld, bot.NewGame(worldProtocol(), steer.SteerCommand, steer.SteerCodec.Layout, steer.At)}
	}
	return scene{serveMatches, bot.NewGame(match.Protocol, match.InputCommand, match.InputCodec.Layout, match.Steer)}
}

func worldProtocol() *world.Protocol { return world.Compose(scale.Protocol, steer.Protocol) }

func serveMatches(listener transport.Listener, clients int, onTime *int) (match.Host, error) {
	// In place of a missing command the server repeats an earlier one, which nearly always has another yaw.
	const yawTolerance = 0.06
	return match.NewHost(listener, clients, func(w *world.World) {
		for e, input := range match.InputCommand.Each(w) {
			if math.Abs(float64(input.Yaw-match.Steer(e.ID(), w.Tick()).Yaw)) < yawTolerance {
				*onTime++
			}
		}
	})
}

func serveWorld(listener transport.Listener, clients int, onTime *int) (match.Host, error) {
	w, err := scale.NewWorld(scale.Scene{
		// A player is given only a mover that is far from the world's edge, and at least a third of the movers are.
		Movers: max(2000, 3*clients),
		InView: 100,
		More:   steer.Protocol,
		Equip:  steer.SteerCommand.AttachTo,
	}, player.Synthetic(8, 6000).Players())
	if err != nil {
		return nil, err
	}
	game := w.World()
	w.Step = func() {
		for _, command := range steer.SteerCommand.Each(game) {
			if command.Tick == uint16(game.Tick()) {
				*onTime++
			}
		}
		if game.Tick()%scale.TicksPerSnapshot == 0 {
			w.Move()
		}
	}
	w.Listen(listener)
	return match.Host{w.Server}, nil
}
