package game

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// Match is one machine's game.
type Match struct {
	// OnHit is told on the server of each laser that hits.
	OnHit func(shooter, target world.Entity)

	report func(error)
	bots   map[world.Entity]*Bot
}

// NewMatch returns a match that tells report of anything that fails.
func NewMatch(report func(error)) *Match {
	return &Match{report: report, OnHit: func(_, _ world.Entity) {}, bots: map[world.Entity]*Bot{}}
}

func (m *Match) check(err error) {
	if err != nil {
		m.report(err)
	}
}

// Setup prepares the server's world.
func (m *Match) Setup(w *world.World) error {
	SayRPC.Handle(w, func(call world.Call, say Say) {
		m.check(SaidRPC.Broadcast(w, Said{Speaker: ShipOf(w, call.From).ID(), Text: say.Text}))
	})
	RenameRPC.Handle(w, func(call world.Call, rename Rename) {
		if pilot, name := PilotChannel.Get(ShipOf(w, call.From)), strings.TrimSpace(rename.Name); pilot != nil && name != "" {
			pilot.Name = name
		}
	})
	crate, err := w.Spawn(world.Server, CrateChannel.With(Crate{}))
	if err != nil {
		return err
	}
	return errors.Join(crate.PredictForAll(true), ScoreChannel.Set(w.Root(), Score{}))
}

// Join gives a new player a ship.
func (m *Match) Join(w *world.World, player world.Peer) error {
	_, err := launch(w, player, fmt.Sprintf("Pilot %d", player))
	return err
}

// AddBot gives the server a ship of its own to fly.
func (m *Match) AddBot(w *world.World, random *rand.Rand) error {
	e, err := launch(w, world.Server, fmt.Sprintf("Drone %d", len(m.bots)+1))
	if err == nil {
		m.bots[e] = NewBot(random)
	}
	return err
}

func (m *Match) driveBots(w *world.World) {
	for e := range ControlsCommand.Each(w) {
		if bot := m.bots[e]; bot != nil {
			m.check(ControlsCommand.Set(e, bot.Think(w, e)))
		}
	}
}

// launch adds a ship to the smaller team.
func launch(w *world.World, owner world.Peer, name string) (world.Entity, error) {
	var teams []int
	for _, pilot := range PilotChannel.All(w) {
		teams = append(teams, int(pilot.Team))
	}
	team := Team(rules.SmallestTeam(2, slices.Values(teams)))
	return w.Spawn(owner, ControlsCommand.Attach(), ShipChannel.With(newShip(w, team)),
		HullChannel.With(Hull{Points: fullHull}), PilotChannel.With(Pilot{Name: name, Team: team}))
}

// newShip returns a ship at the team's spawn point that is furthest from any other.
func newShip(w *world.World, team Team) Ship {
	var others []Vec
	for _, ship := range ShipChannel.All(w) {
		others = append(others, ship.Pos)
	}
	points := SpawnPoints(team)
	at := rules.Safest(points[:], slices.Values(others), func(a, b Vec) float32 { return a.minus(b).length() })
	return Ship{Pos: at, Aim: at.Bearing(Vec{})}
}

// ShipOf returns a player's ship, or the zero Entity.
func ShipOf(w *world.World, player world.Peer) world.Entity {
	for e := range PilotChannel.All(w) {
		if e.Owner() == player && player != world.Server {
			return e
		}
	}
	return world.Entity{}
}

func teamOf(ship world.Entity) Team { return PilotChannel.Get(ship).Team }
