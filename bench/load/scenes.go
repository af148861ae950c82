//go:build linux

package main

import (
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
	// for its tick. It is nil for the scene of rooms, whose server has a loop of its own.
	serve func(listener transport.Listener, clients int, onTime *int) (match.Host, error)
	// game is what the bots play.
	game *bot.Game
}

func newScene(name string) scene {
	if name == "world" {
		return scene{serveWorld, bot.NewGame(worldProtocol(), steer.SteerCommand, steer.SteerCodec.Layout, steer.At)}
	}
	game := bot.NewGame(match.Protocol, match.InputCommand, match.InputCodec.Layout, match.Steer)
	if name == roomsScene {
		game.RoomKind = roomKind
		return scene{game: game}
	}
	return scene{serveMatches, game}
}

func worldProtocol() *world.Protocol { return world.Compose(scale.Protocol, steer.Protocol) }

func serveMatches(listener transport.Listener, clients int, onTime *int) (match.Host, error) {
	return match.NewHost(listener, clients, func(w *world.World) { *onTime += match.CountOnTime(w) })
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
