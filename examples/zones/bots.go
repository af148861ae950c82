package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// botGroup runs the players, each of which is a bot with a client of its own.
type botGroup struct {
	// screen shows what the first bot sees. If screen is nil, nothing is shown.
	screen *printer

	clients []*client.Client
	// nextDraw is the earliest time at which to draw again.
	nextDraw time.Time
}

// newBot returns a client that joins a lobby, and then walks from one random place to the next.
func newBot(random *rand.Rand, lobbyAddress string) (*client.Client, error) {
	goal := game.Somewhere(random)
	steer := func(w *world.World) {
		for e := range game.StickCommand.Each(w) {
			way, arrived := game.Towards(game.BodyChannel.Get(e).Pos, goal)
			if arrived {
				goal = game.Somewhere(random)
			}
			if err := game.StickCommand.Set(e, game.Stick{Move: way}); err != nil {
				slog.Warn("steering", "error", err)
			}
		}
	}
	c, err := client.New(game.Protocol, client.Config{Input: steer, Step: game.Step})
	if err != nil {
		return nil, err
	}
	c.Connect(zone.Dialer(lobbyAddress, direct.Network{}.Dial))
	return c, nil
}

// play connects the bots, and runs them until ctx is done or a bot is disconnected.
func (g *botGroup) play(ctx context.Context, opts options) (err error) {
	defer func() {
		for _, c := range g.clients {
			err = errors.Join(err, c.Close())
		}
	}()
	for i := range opts.Bots {
		c, err := newBot(rand.New(rand.NewPCG(opts.Seed, uint64(i))), opts.Connect)
		if err != nil {
			return err
		}
		g.clients = append(g.clients, c)
	}

	frames := time.Tick(time.Second / 120)
	for ctx.Err() == nil {
		now := time.Now()
		for i, c := range g.clients {
			c.Update(now)
			if c.Err() != nil {
				return fmt.Errorf("bot %d: %w", i+1, c.Err())
			}
		}
		g.drawIfDue(now)
		<-frames
	}
	return nil
}

// drawIfDue prints the first bot's view twice a second.
func (g *botGroup) drawIfDue(now time.Time) {
	if g.screen == nil || len(g.clients) == 0 {
		return
	}
	first := g.clients[0]
	if first.State() == client.Connected && now.After(g.nextDraw) {
		g.nextDraw = now.Add(time.Second / 2)
		g.screen.line("%s", draw(first.World()))
	}
}
