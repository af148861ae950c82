package game

import (
	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// KillsToWin ends a round.
const KillsToWin = 25

const (
	fullHull     = 100
	fuseTicks    = 24
	respawnTicks = 150
	restTicks    = 300
)

// referee is the part of a tick that only the server decides.
func (m *Match) referee(w *world.World) {
	for e, rocket := range RocketChannel.All(w) {
		switch {
		case rocket.Burst && rocket.despawnAt == 0:
			rocket.despawnAt = w.Tick() + burstTicks
			m.explode(w, rocket)
		case rocket.despawnAt == w.Tick():
			m.check(e.Despawn())
		}
	}
	for e, hull := range HullChannel.All(w) {
		if hull.respawnAt == w.Tick() {
			*hull, *ShipChannel.Get(e) = Hull{Points: fullHull}, newShip(w, teamOf(e))
			e.Teleport()
		}
	}
	if score := ScoreChannel.Get(w.Root()); score.resetAt == w.Tick() {
		*score = Score{}
		for _, pilot := range PilotChannel.All(w) {
			pilot.Kills, pilot.Deaths = 0, 0
		}
	}
}

func (m *Match) damage(w *world.World, attacker, victim world.Entity, points int16) {
	hull, score := HullChannel.Get(victim), ScoreChannel.Get(w.Root())
	if roundOver := score.resetAt != 0; hull.Points == 0 || roundOver {
		return
	}
	if hull.Points = max(hull.Points-points, 0); hull.Points > 0 {
		return
	}
	ShipChannel.Get(victim).Fuse, hull.respawnAt = fuseTicks, w.Tick()+respawnTicks
	PilotChannel.Get(victim).Deaths++
	if pilot := PilotChannel.Get(attacker); pilot != nil {
		pilot.Kills++
	}
	score.Kills[1-teamOf(victim)]++
	if _, won := rules.Winner(score.Kills[:], KillsToWin); won {
		score.resetAt = w.Tick() + restTicks
	}
	m.check(KillRPC.Broadcast(w, Kill{Killer: attacker.ID(), Victim: victim.ID()}))
}
