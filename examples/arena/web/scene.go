//go:build js

package main

import (
	"github.com/netgen-go/netgen/examples/arena/explain"
	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/world"
)

// scene is what the page draws. The page gets it on each frame, as JSON.
type scene struct {
	// State is the connection's state, such as "connected".
	State string
	// Problem tells the player why they were disconnected. It is empty if they were not.
	Problem string
	// Transport is "WebTransport" or "WebSocket".
	Transport string

	Ships   []ship
	Rockets []game.Rocket
	Crates  []crate
	// Kills is each team's score.
	Kills [2]uint8
	// Events lists what has happened since the last frame.
	Events []event

	// Sent is the total number of bytes that the client has sent.
	Sent uint64
	// Received is the total number of bytes that the client has received.
	Received uint64
	// Rollbacks is the total number of times that the server has corrected the client's prediction.
	Rollbacks uint64
	// TicksAhead is how many predicted ticks the server has yet to confirm.
	TicksAhead int
	// DelayMillis is how far in the past the other ships are drawn.
	DelayMillis int64

	// burstRockets is the set of rockets that had burst by the last frame. It ensures one blast event for each rocket.
	burstRockets map[world.Entity]bool
}

type ship struct {
	game.Pilot
	ID world.ID
	// Mine is true for the local player's ship.
	Mine    bool
	Wrecked bool
	// Pos is where to draw the ship.
	Pos game.Vec
	// ServerPos is the ship's position in the latest snapshot.
	ServerPos game.Vec
	// Aim is the direction in which the ship points, in degrees.
	Aim  float32
	Hull int16
	// RocketCharge rises from 0 just after a launch to 1 when the next rocket is ready.
	RocketCharge float32
	// DashCharge rises from 0 just after a dash to 1 when the next dash is ready.
	DashCharge float32
}

type crate struct {
	// Pos is where to draw the crate.
	Pos game.Vec
	// ServerPos is the crate's position in the latest snapshot.
	ServerPos game.Vec
}

// event is something that the page shows once.
type event struct {
	// Kind is "shot", "blast", "kill", "chat" or "notice".
	Kind string
	// By is the ship that shot, killed or spoke.
	By world.ID
	// On is the ship that was hit or killed, or zero.
	On world.ID
	// Text is the line of chat, or the notice.
	Text string
	// Position is the end of a shot's beam, or the centre of a blast.
	Position game.Vec
}

// listen is the client's Setup callback. It registers handlers that turn the game's RPCs into events for the page.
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

// notify adds a notice for the player to read. It does nothing if the text is empty.
func (s *scene) notify(text string) {
	if text != "" {
		s.Events = append(s.Events, event{Kind: "notice", Text: text})
	}
}

// update fills in the scene from the client's present state.
func (s *scene) update(c *client.Client) {
	s.State = c.State().String()
	s.Problem = explain.Disconnection(c.Err())

	stats := c.Stats()
	s.Sent = stats.BytesSent
	s.Received = stats.BytesReceived
	s.Rollbacks = stats.Rollbacks
	s.TicksAhead = stats.Unacknowledged
	s.DelayMillis = stats.Delay.Milliseconds()

	w := c.World()
	if score := game.ScoreChannel.Get(w.Root()); score != nil {
		s.Kills = score.Kills
	}
	s.updateShips(w)
	s.updateRockets(w)
	s.updateCrates(w)
}

func (s *scene) updateShips(w *world.World) {
	s.Ships = []ship{} // The page needs an array, and a nil slice would be null in JSON.
	for e, pilot := range game.PilotChannel.All(w) {
		drawn := game.ShipChannel.View(e)
		if drawn == nil {
			continue
		}
		latest, _ := game.ShipChannel.Latest(e)
		s.Ships = append(s.Ships, ship{
			Pilot:        *pilot,
			ID:           e.ID(),
			Mine:         e.Owner() == w.Local(),
			Wrecked:      drawn.Wrecked,
			Pos:          drawn.Pos,
			ServerPos:    latest.Pos,
			Aim:          drawn.Aim,
			Hull:         game.HullChannel.Get(e).Points,
			RocketCharge: 1 - float32(drawn.Cooldowns.Rocket)/game.RocketCooldown,
			DashCharge:   1 - float32(drawn.Cooldowns.Dash)/game.DashCooldown,
		})
	}
}

// updateRockets lists the rockets in flight, and adds a blast event for each rocket that has just burst.
func (s *scene) updateRockets(w *world.World) {
	s.Rockets = []game.Rocket{}
	burst := map[world.Entity]bool{}
	for e := range game.RocketChannel.All(w) {
		drawn := game.RocketChannel.View(e)
		if drawn == nil {
			continue
		}
		if !drawn.Burst {
			s.Rockets = append(s.Rockets, *drawn)
			continue
		}
		burst[e] = true
		if !s.burstRockets[e] {
			s.Events = append(s.Events, event{Kind: "blast", Position: drawn.Pos})
		}
	}
	s.burstRockets = burst
}

func (s *scene) updateCrates(w *world.World) {
	s.Crates = []crate{}
	for e := range game.CrateChannel.All(w) {
		if drawn := game.CrateChannel.View(e); drawn != nil {
			latest, _ := game.CrateChannel.Latest(e)
			s.Crates = append(s.Crates, crate{Pos: drawn.Pos, ServerPos: latest.Pos})
		}
	}
}
