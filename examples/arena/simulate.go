package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

type figures struct {
	// Down and Up are payload, as a mean over the clients, with their joining.
	Down float64 `json:"down_bytes_per_s"`
	Up   float64 `json:"up_bytes_per_s"`
	// Rollbacks is the sum over the clients.
	Rollbacks uint64 `json:"rollbacks"`
	// Shots is the lasers that hit a moving ship on the shooter's screen, and
	// Agreed the share of them that hit the same ship on the same tick on the server.
	Shots  int     `json:"shots"`
	Agreed float64 `json:"shots_agreed"`
}

type hit struct {
	tick            world.Tick
	shooter, target world.ID
}

// player is a bot at a client.
type player struct {
	*client.Client
	// drawn is where each ship was on the screen at the last tick, and moving whether that was a change.
	drawn    map[world.ID]game.Vec
	moving   map[world.ID]bool
	stepping bool
	hits     []hit
}

func newPlayer(bot *game.Bot, idle bool, report func(error)) (p *player, err error) {
	p = &player{drawn: map[world.ID]game.Vec{}, moving: map[world.ID]bool{}}
	input := func(w *world.World) {
		p.look(w)
		for e := range game.ControlsCommand.Each(w) {
			if !idle {
				report(game.ControlsCommand.Set(e, bot.Think(w, e)))
			}
		}
	}
	match := game.NewMatch(report)
	step := func(w *world.World) {
		p.stepping = true
		match.Step(w)
		p.stepping = false
	}
	p.Client, err = client.New(game.Protocol, client.Config{Setup: p.listen, Input: input, Step: step, OnError: report})
	return p, err
}

func (p *player) look(w *world.World) {
	for e := range game.ShipChannel.All(w) {
		if ship := game.ShipChannel.View(e); ship != nil {
			p.moving[e.ID()], p.drawn[e.ID()] = ship.Pos != p.drawn[e.ID()], ship.Pos
		}
	}
}

func (p *player) listen(w *world.World) error {
	game.KillRPC.Handle(w, func(world.Call, game.Kill) {})
	game.ShotRPC.Handle(w, func(call world.Call, shot game.Shot) {
		// Outside Step it is the server's word, and not what this screen showed.
		if p.stepping && p.moving[shot.Target] {
			p.hits = append(p.hits, hit{w.Tick(), call.Entity.ID(), shot.Target})
		}
	})
	return nil
}

func simulate(opts options) (result figures, failures error) {
	report := func(err error) { failures = errors.Join(failures, err) }
	match := game.NewMatch(report)
	s, err := server.New(game.Protocol, server.Config{
		TickRate: 60, SnapshotRate: 20, MaxRewind: opts.maxRewind(),
		Setup: match.Setup, OnJoin: match.Join, Step: match.Step, OnError: report,
	})
	if err != nil {
		return result, err
	}
	counted := map[hit]bool{}
	match.OnHit = func(shooter, target world.Entity) { counted[hit{s.World().Tick(), shooter.ID(), target.ID()}] = true }

	network, players := nettest.New(s, opts.Seed), make([]*player, opts.Bots)
	for i := range players {
		if players[i], err = newPlayer(game.NewBot(rand.New(rand.NewPCG(opts.Seed, uint64(i)))), opts.Idle, report); err != nil {
			return result, err
		}
		network.Join(players[i].Client, nettest.Link{Delay: opts.RTT / 2, Jitter: opts.Jitter, Loss: opts.Loss / 100})
	}
	network.Advance(opts.Simulate)

	var seen []hit
	for i, p := range players {
		if p.State() != client.Connected {
			report(errors.Join(fmt.Errorf("bot %d is %v at the end", i+1, p.State()), p.Err()))
		}
		stats, share := p.Stats(), opts.Simulate.Seconds()*float64(len(players))
		result.Down += float64(stats.BytesReceived) / share
		result.Up += float64(stats.BytesSent) / share
		result.Rollbacks += stats.Rollbacks
		seen = append(seen, p.hits...)
	}
	// The last shots are still on their way to the server.
	network.Advance(time.Second + opts.RTT)
	agreed := 0
	for _, h := range seen {
		if counted[h] {
			agreed++
		}
	}
	result.Shots, result.Agreed = len(seen), float64(agreed)/float64(max(len(seen), 1))
	return result, failures
}
