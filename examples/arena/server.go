package main

import (
	"log/slog"
	"math/rand/v2"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/server"
)

// newServer returns the server of a real game, with its bots already in play.
func newServer(opts options) (*server.Server, error) {
	match := game.NewMatch(func(err error) { slog.Warn("arena", "error", err) })
	s, err := server.New(game.Protocol, server.Config{
		MaxPeers:  maxBots,
		MaxRewind: opts.maxRewind(),
		Setup:     match.Setup,
		OnJoin:    match.Join,
		Step:      match.Step,
	})
	if err != nil {
		return nil, err
	}
	for i := range opts.Bots {
		if err := match.AddBot(s.World(), opts.botRandom(i)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// botRandom returns the source of one bot's choices. The same seed and index always give the same choices.
func (o options) botRandom(index int) *rand.Rand { return rand.New(rand.NewPCG(o.Seed, uint64(index))) }
