package game

import (
	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// KillsToWin is how many kills a team needs to win a round.
const KillsToWin = 25

const (
	fullHull = 100
	// fuseTicks is how long a ship burns before it is wrecked. This time must be longer than a player's network
	// round trip, even with the page's lag slider at its maximum.
	fuseTicks = 36
	// respawnTicks is the number of ticks from a ship's hull reaching zero until the ship respawns.
	respawnTicks = 150
	// restTicks is the pause between two rounds.
	restTicks = 300
)

// referee is the part of a tick that only the server runs.
func (m *Match) referee(w *world.World) {
	m.explodeRockets(w)
	respawnShips(w)
	startRoundIfDue(w)
}

// explodeRockets applies the blast of each rocket that has just burst, and despawns the rocket a little later.
func (m *Match) explodeRockets(w *world.World) {
	for e, rocket := range RocketChannel.All(w) {
		switch {
		case rocket.Burst && rocket.despawnAt == 0:
			rocket.despawnAt = w.Tick() + burstTicks
			m.explode(w, rocket)
		case rocket.despawnAt == w.Tick():
			m.check(e.Despawn())
		}
	}
}

func respawnShips(w *world.World) {
	for e, hull := range HullChannel.All(w) {
		if hull.respawnAt == w.Tick() {
			*hull = Hull{Points: fullHull}
			*ShipChannel.Get(e) = newShip(w, teamOf(e))
			e.Teleport() // Otherwise other players would see the ship slide to its spawn point.
		}
	}
}

func startRoundIfDue(w *world.World) {
	score := ScoreChannel.Get(w.Root())
	if score.resetAt != w.Tick() {
		return
	}
	*score = Score{}
	for _, pilot := range PilotChannel.All(w) {
		pilot.Kills = 0
		pilot.Deaths = 0
	}
}

// CanBeDamaged reports, on the server, whether a ship has any hull left and a round is being played.
func CanBeDamaged(w *world.World, ship world.Entity) bool {
	return HullChannel.Get(ship).Points > 0 && ScoreChannel.Get(w.Root()).resetAt == 0
}

// damage takes points from a ship's hull. When no hull is left, the ship starts to burn and the attacker scores.
func (m *Match) damage(w *world.World, attacker, victim world.Entity, points int16) {
	if !CanBeDamaged(w, victim) {
		return
	}
	hull := HullChannel.Get(victim)
	hull.Points = max(hull.Points-points, 0)
	if hull.Points > 0 {
		return
	}

	ship := ShipChannel.Get(victim)
	ship.Fuse = fuseTicks
	ship.Burning = true
	hull.respawnAt = w.Tick() + respawnTicks
	m.scoreKill(w, attacker, victim)
}

// scoreKill counts a kill and announces it. The attacker may have left the game since firing a rocket.
func (m *Match) scoreKill(w *world.World, attacker, victim world.Entity) {
	PilotChannel.Get(victim).Deaths++
	if pilot := PilotChannel.Get(attacker); pilot != nil {
		pilot.Kills++
	}
	score := ScoreChannel.Get(w.Root())
	otherTeam := 1 - teamOf(victim)
	score.Kills[otherTeam]++
	if _, won := rules.Winner(score.Kills[:], KillsToWin); won {
		score.resetAt = w.Tick() + restTicks
	}
	m.check(KillRPC.Broadcast(w, Kill{Killer: attacker.ID(), Victim: victim.ID()}))
}
