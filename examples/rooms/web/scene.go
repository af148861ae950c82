//go:build js

package main

import (
	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/world"
)

// scene is all that the page shows in one frame.
type scene struct {
	// State is "lobby", "joining", "queued", "playing", or "paused" while the room moves or the player reconnects.
	State string
	// Notice is something new to tell the player, or is empty.
	Notice string
	// Queued counts the players in the queue.
	Queued int

	Room room.Info
	// Seat lets the player return after the page has been reloaded.
	Seat string
	// Seconds is the time until play stops.
	Seconds uint32
	Over    bool
	Players []player
	Coins   []game.Coin
}

// player is one runner, and one line of the scoreboard.
type player struct {
	Peer world.Peer
	Name string
	Mine bool
	Away bool
	game.Runner
	game.Purse
}

// sceneOf returns what a client sees. The client is nil while the player is in the lobby.
func sceneOf(c *room.Client) scene {
	if c == nil {
		return scene{State: "lobby"}
	}
	if progress, isWaiting := c.Waiting(); isWaiting {
		return scene{State: "queued", Queued: progress.Players}
	}
	w := c.World()
	round := game.RoundChannel.Get(w.Root())
	if round == nil || c.Seat() == "" {
		return scene{State: "joining"}
	}

	s := scene{State: "paused", Room: c.Room(), Seat: c.Seat(), Over: round.Over, Players: playersOf(c)}
	if c.Playing() {
		s.State = "playing"
	}
	if !round.Over {
		s.Seconds = (round.TicksLeft + game.TickRate - 1) / game.TickRate
	}
	for e := range game.CoinChannel.All(w) {
		if coin := game.CoinChannel.View(e); coin != nil {
			s.Coins = append(s.Coins, *coin)
		}
	}
	return s
}

// playersOf returns each player as they should be drawn now. View predicts the player's own runner, and interpolates
// the others.
func playersOf(c *room.Client) (players []player) {
	w := c.World()
	for _, member := range c.Session().Roster().Members {
		e, purse := game.PurseChannel.OwnedBy(w, member.Peer)
		if runner := game.RunnerChannel.View(e); runner != nil {
			players = append(players, player{
				Peer:   member.Peer,
				Name:   member.Name,
				Mine:   member.Peer == w.Local(),
				Away:   member.Away,
				Runner: *runner,
				Purse:  *purse,
			})
		}
	}
	return players
}
