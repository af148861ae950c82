package main

import (
	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/world"
)

// simulatedPlayer is a bot on a client of its own. It records the hits that a person at that client would have seen.
type simulatedPlayer struct {
	client *client.Client
	match  *game.Match
	// bot is nil for a player who does nothing.
	bot *game.Bot
	// report receives the error from each call that can fail. The error is nil if the call succeeded.
	report func(error)

	// drawnAt is where each ship was on the screen on the latest tick.
	drawnAt map[world.ID]game.Vec
	// isMoving says for each ship whether drawnAt changed on the latest tick.
	isMoving map[world.ID]bool
	// inStep is true while the client runs the game's Step.
	inStep bool
	// hits lists this player's lasers that hit a moving ship on this screen.
	hits []hit
}

func newSimulatedPlayer(bot *game.Bot, report func(error)) (*simulatedPlayer, error) {
	p := &simulatedPlayer{
		match:    game.NewMatch(report),
		bot:      bot,
		report:   report,
		drawnAt:  map[world.ID]game.Vec{},
		isMoving: map[world.ID]bool{},
	}
	var err error
	p.client, err = client.New(game.Protocol, client.Config{
		Setup:   p.setup,
		Input:   p.input,
		Step:    p.step,
		OnError: report,
	})
	return p, err
}

func (p *simulatedPlayer) setup(w *world.World) error {
	game.KillRPC.Handle(w, func(world.Call, game.Kill) {})
	game.ShotRPC.Handle(w, func(call world.Call, shot game.Shot) {
		// A shot that is handled inside Step is this client's own prediction. Any other shot came from the server.
		if p.inStep && p.isMoving[shot.Target] {
			p.hits = append(p.hits, hit{tick: w.Tick(), shooter: call.Entity.ID(), target: shot.Target})
		}
	})
	return nil
}

func (p *simulatedPlayer) input(w *world.World) {
	p.noteMovement(w)
	if p.bot == nil {
		return
	}
	for e := range game.ControlsCommand.Each(w) {
		p.report(game.ControlsCommand.Set(e, p.bot.Think(w, e)))
	}
}

func (p *simulatedPlayer) step(w *world.World) {
	p.inStep = true
	p.match.Step(w)
	p.inStep = false
}

func (p *simulatedPlayer) noteMovement(w *world.World) {
	for e := range game.ShipChannel.All(w) {
		if ship := game.ShipChannel.View(e); ship != nil {
			p.isMoving[e.ID()] = ship.Pos != p.drawnAt[e.ID()]
			p.drawnAt[e.ID()] = ship.Pos
		}
	}
}
