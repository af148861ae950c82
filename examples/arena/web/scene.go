//go:build js

package main

import (
	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/world"
)

// level is what the page needs once.
type level struct {
	Half                                 game.Vec
	Walls                                [14]game.Box
	Spawns                               [2][4]game.Vec
	ShipRadius, CrateRadius, BlastRadius float32
	KillsToWin                           int
}

func newLevel() level {
	return level{
		Half: game.Vec{X: game.HalfWidth, Y: game.HalfHeight}, Walls: game.Walls(),
		Spawns:     [2][4]game.Vec{game.SpawnPoints(game.Ember), game.SpawnPoints(game.Frost)},
		ShipRadius: game.ShipRadius, CrateRadius: game.CrateRadius, BlastRadius: game.BlastRadius, KillsToWin: game.KillsToWin,
	}
}

// scene is what the page needs for each frame.
type scene struct {
	State, Problem, Transport string

	Ships   []ship
	Rockets []game.Rocket
	Crates  []crate
	Kills   [2]uint8
	// Events are those since the last frame.
	Events []event

	Sent, Received, Rollbacks uint64
	TicksAhead                int
	DelayMillis               int64

	// burst is the rockets that were drawn as burst in the last frame.
	burst map[world.Entity]bool
}

type ship struct {
	game.Pilot
	ID            world.ID
	Mine, Wrecked bool
	// Ghost is where the server last said that it was.
	Pos, Ghost game.Vec
	Aim        float32
	Hull       int16
	// The charges go from 0 to 1.
	RocketCharge, DashCharge float32
}

type crate struct{ Pos, Ghost game.Vec }

type event struct {
	Kind     string
	By, On   world.ID
	Text     string
	Position game.Vec
}

func (s *scene) listen(w *world.World) error {
	game.ShotRPC.Handle(w, func(call world.Call, shot game.Shot) {
		s.Events = append(s.Events, event{Kind: "shot", By: call.Entity.ID(), On: shot.Target, Position: shot.End})
	})
	game.KillRPC.Handle(w, func(_ world.Call, kill game.Kill) {
		s.Events = append(s.Events, event{Kind: "kill", By: kill.Killer, On: kill.Victim})
	})
	game.SaidRPC.Handle(w, func(_ world.Call, said game.Said) {
		s.Events = append(s.Events, event{Kind: "chat", By: said.Speaker, Text: said.Text})
	})
	return nil
}

func (s *scene) look(c *client.Client) {
	w, stats := c.World(), c.Stats()
	s.State, s.Problem = c.State().String(), problem(c.Err())
	s.Sent, s.Received, s.Rollbacks = stats.BytesSent, stats.BytesReceived, stats.Rollbacks
	s.TicksAhead, s.DelayMillis = stats.Unacknowledged, stats.Delay.Milliseconds()
	if score := game.ScoreChannel.Get(w.Root()); score != nil {
		s.Kills = score.Kills
	}
	s.Ships, s.Rockets, s.Crates = []ship{}, []game.Rocket{}, []crate{}
	for e, pilot := range game.PilotChannel.All(w) {
		if drawn := game.ShipChannel.View(e); drawn != nil {
			latest, _ := game.ShipChannel.Latest(e)
			s.Ships = append(s.Ships, ship{
				Pilot: *pilot, ID: e.ID(), Mine: e.Owner() == w.Local(), Wrecked: drawn.Wrecked,
				Pos: drawn.Pos, Ghost: latest.Pos, Aim: drawn.Aim, Hull: game.HullChannel.Get(e).Points,
				RocketCharge: 1 - float32(drawn.Cooldowns.Rocket)/game.RocketCooldown,
				DashCharge:   1 - float32(drawn.Cooldowns.Dash)/game.DashCooldown,
			})
		}
	}
	s.lookAtRockets(w)
	for e := range game.CrateChannel.All(w) {
		if drawn := game.CrateChannel.View(e); drawn != nil {
			latest, _ := game.CrateChannel.Latest(e)
			s.Crates = append(s.Crates, crate{drawn.Pos, latest.Pos})
		}
	}
}

func (s *scene) lookAtRockets(w *world.World) {
	burst := map[world.Entity]bool{}
	for e := range game.RocketChannel.All(w) {
		switch drawn := game.RocketChannel.View(e); {
		case drawn == nil:
		case !drawn.Burst:
			s.Rockets = append(s.Rockets, *drawn)
		default:
			if burst[e] = true; !s.burst[e] {
				s.Events = append(s.Events, event{Kind: "blast", Position: drawn.Pos})
			}
		}
	}
	s.burst = burst
}
