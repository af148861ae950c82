package soak

import (
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/world"
)

// identity is what a player must keep for the whole of a match.
type identity struct {
	peer   world.Peer
	runner world.ID
}

// frame is what a bot sees at one moment of play.
type frame struct {
	at time.Time
	// server is the address of the server that the bot is connected to.
	server string
	// moves counts the times that the bot has been told that its room has moved.
	moves int
	// tick is the newest tick that the bot has received.
	tick     world.Tick
	round    game.Round
	identity identity
	// players counts the members of the room's roster.
	players int
}

// stay is what one bot saw, from its request for a room until its match ended.
type stay struct {
	bot int
	// hasPlayed is true once the bot has seen its own runner. The fields from room to playPauses are zero until then.
	hasPlayed bool
	room      room.Info
	// last is the latest frame.
	last frame
	// updatedAt is when the bot last received a new tick.
	updatedAt time.Time
	// mostPlayers is the size of the largest roster that the bot saw.
	mostPlayers int
	// hasChangedIdentity is true if the bot's peer number or runner was ever replaced.
	hasChangedIdentity bool
	// stoppedAt is the time of the last update before a move, until the round's clock runs again. Otherwise it is zero.
	stoppedAt time.Time
	// movePauses holds, for each move, the time from the old server's last update to the new server's first.
	movePauses []time.Duration
	// playPauses holds, for each move, the time from the old server's last update until the round's clock was seen to
	// run again. That takes longer, because a room that has moved waits for all its players.
	playPauses []time.Duration

	// err is why the request was refused or the match ended.
	err     error
	endedAt time.Time
}

// see adds a frame to the stay.
func (s *stay) see(f frame) {
	if !s.hasPlayed {
		s.hasPlayed = true
		s.last = f
		s.updatedAt = f.at
	}
	s.mostPlayers = max(s.mostPlayers, f.players)
	s.hasChangedIdentity = s.hasChangedIdentity || f.identity != s.last.identity

	switch {
	case f.moves > s.last.moves && f.server != s.last.server:
		s.movePauses = append(s.movePauses, f.at.Sub(s.updatedAt))
		if s.stoppedAt.IsZero() {
			s.stoppedAt = s.updatedAt
		}
		s.updatedAt = f.at
	case f.tick != s.last.tick:
		s.updatedAt = f.at
		if !s.stoppedAt.IsZero() && f.round.TicksLeft != s.last.round.TicksLeft {
			s.playPauses = append(s.playPauses, f.at.Sub(s.stoppedAt))
			s.stoppedAt = time.Time{}
		}
	}
	s.last = f
}
