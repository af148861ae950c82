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

// Match runs the rules on one machine. A client calls only [Match.Step], which it uses for prediction.
type Match struct {
	// OnHit is called on the server for each laser that hits, before the damage is done.
	OnHit func(shooter, target world.Entity)

	// report receives the errors that no callback can return.
	report func(error)
	// bots has the pilot of each ship that the server owns.
	bots map[world.Entity]*Bot
}

// NewMatch returns a match that passes its errors to report.
func NewMatch(report func(error)) *Match {
	return &Match{
		OnHit:  func(_, _ world.Entity) {},
		report: report,
		bots:   map[world.Entity]*Bot{},
	}
}

// check passes err to m.report, unless err is nil.
func (m *Match) check(err error) {
	if err != nil {
		m.report(err)
	}
}

// Setup prepares the server's world: it handles chat and renaming, and creates the crate and the score.
func (m *Match) Setup(w *world.World) error {
	SayRPC.Handle(w, func(call world.Call, say Say) {
		m.check(SaidRPC.Broadcast(w, Said{Speaker: ShipOf(w, call.From).ID(), Text: say.Text}))
	})
	RenameRPC.Handle(w, func(call world.Call, rename Rename) {
		pilot := PilotChannel.Get(ShipOf(w, call.From))
		name := strings.TrimSpace(rename.Name)
		if pilot != nil && name != "" {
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
	_, err := spawnShip(w, player, fmt.Sprintf("Pilot %d", player))
	return err
}

// AddBot gives the server a ship of its own to fly.
func (m *Match) AddBot(w *world.World, random *rand.Rand) error {
	e, err := spawnShip(w, world.Server, fmt.Sprintf("Drone %d", len(m.bots)+1))
	if err == nil {
		m.bots[e] = NewBot(random)
	}
	return err
}

// driveBots sets this tick's command for each of the server's ships.
func (m *Match) driveBots(w *world.World) {
	for e := range ControlsCommand.Each(w) {
		if bot := m.bots[e]; bot != nil {
			m.check(ControlsCommand.Set(e, bot.Think(w, e)))
		}
	}
}

// spawnShip adds a ship to the smaller team.
func spawnShip(w *world.World, owner world.Peer, name string) (world.Entity, error) {
	var teams []int
	for _, pilot := range PilotChannel.All(w) {
		teams = append(teams, int(pilot.Team))
	}
	team := Team(rules.SmallestTeam(2, slices.Values(teams)))
	return w.Spawn(owner,
		ControlsCommand.Attach(),
		ShipChannel.With(newShip(w, team)),
		HullChannel.With(Hull{Points: fullHull}),
		PilotChannel.With(Pilot{Name: name, Team: team}),
	)
}

// newShip returns a ship that faces the centre, at whichever of the team's spawn points is furthest from other ships.
func newShip(w *world.World, team Team) Ship {
	var others []Vec
	for _, ship := range ShipChannel.All(w) {
		others = append(others, ship.Pos)
	}
	points := SpawnPoints(team)
	pos := rules.Safest(points[:], slices.Values(others), Vec.distance)
	return Ship{Pos: pos, Aim: pos.Bearing(Vec{})}
}

// ShipOf returns a player's ship, or the zero Entity if they have none.
func ShipOf(w *world.World, player world.Peer) world.Entity {
	for e := range PilotChannel.All(w) {
		if e.Owner() == player && player != world.Server {
			return e
		}
	}
	return world.Entity{}
}

// PilotName returns a player's name on the scoreboard, or "" if they have no ship.
func PilotName(w *world.World, player world.Peer) string {
	if pilot := PilotChannel.Get(ShipOf(w, player)); pilot != nil {
		return pilot.Name
	}
	return ""
}

func teamOf(ship world.Entity) Team { return PilotChannel.Get(ship).Team }
