package main

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// endScreenTime is how long a session stays open after its match, so that everyone sees the result.
const endScreenTime = 2 * time.Second

// matchConfig returns the server settings that a player's host and a dedicated server have in common.
// It also lets the match kick players from the session.
func matchConfig(match *game.Match, s *session.Session) server.Config {
	match.Kick = func(player world.Peer, reason string) {
		if player == s.World().Local() {
			return // The host's own player is trusted.
		}
		if err := s.Kick(player, reason); err != nil {
			match.Report(err)
		}
	}
	return server.Config{
		Setup:   match.Setup,
		OnJoin:  match.Join,
		OnLeave: match.Leave,
		Step:    match.Step,
		OnError: match.Report,
	}
}

// outcome describes a finished match for the players.
func outcome(s game.Session) string { return fmt.Sprintf("victory: %v, score: %d", s.Victory, s.Score) }
