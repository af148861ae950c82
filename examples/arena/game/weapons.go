package game

import "github.com/netgen-go/netgen/runtime/world"

// Sizes are in metres, and cooldowns in ticks.
const (
	RocketCooldown = 200
	BlastRadius    = 3.5

	laserCooldown = 24
	laserRange    = 26
	laserDamage   = 17
	rocketSpeed   = 22
	rocketDamage  = 70
	blastPush     = 14
	// burstTicks keeps a burst rocket long enough for everyone to see it go off.
	burstTicks = 12
)

func (m *Match) useWeapons(w *world.World, e world.Entity, ship *Ship, controls *Controls) {
	if ready(&ship.Cooldowns.Laser) && controls.Laser {
		ship.Cooldowns.Laser = laserCooldown
		m.fireLaser(w, e, ship)
	}
	if ready(&ship.Cooldowns.Rocket) && controls.Rocket {
		ship.Cooldowns.Rocket = RocketCooldown
		_, err := w.SpawnPredicted(e, RocketChannel.With(Rocket{Pos: ship.Pos, Heading: ship.Aim, Team: teamOf(e), shooter: e}))
		m.check(err)
	}
}

func (m *Match) fireLaser(w *world.World, e world.Entity, ship *Ship) {
	beam := ray{ship.Pos, heading(ship.Aim), laserRange}
	// It passes over the crate: everyone predicts that, so no two screens quite agree on where it is.
	beam.stopAtWalls()
	var target world.Entity
	w.Rewind(e, func() { target = beam.stopAtEnemy(w, teamOf(e)) })
	m.check(ShotRPC.Play(e, Shot{End: beam.end(), Target: target.ID()}))
	if w.IsServer() && target.Alive() {
		m.OnHit(e, target)
		m.damage(w, e, target, laserDamage)
	}
}

// stopAtEnemy returns the nearest ship in the way that is not of a team, or the zero Entity.
func (r *ray) stopAtEnemy(w *world.World, team Team) (enemy world.Entity) {
	for e, ship := range ShipChannel.All(w) {
		if !ship.Wrecked && teamOf(e) != team && r.stopAtCircle(ship.Pos, ShipRadius) {
			enemy = e
		}
	}
	return enemy
}

func (r *Rocket) fly(w *world.World) {
	if r.Burst {
		return
	}
	reach := rocketSpeed * w.Delta()
	path := ray{r.Pos, heading(r.Heading), reach}
	path.stopAtWalls()
	for _, crate := range CrateChannel.All(w) {
		path.stopAtBox(crate.box())
	}
	// A client has no other ship's present position, and would only guess.
	if w.IsServer() {
		path.stopAtEnemy(w, r.Team)
	}
	r.Pos, r.Burst = path.end(), path.length < reach
}

// explode hurts the enemies near a rocket, and throws the crate.
func (m *Match) explode(w *world.World, rocket *Rocket) {
	strength := func(at Vec, radius float32) float32 {
		return min(1-(at.minus(rocket.Pos).length()-radius)/BlastRadius, 1)
	}
	for e, ship := range ShipChannel.All(w) {
		if share := strength(ship.Pos, ShipRadius); share > 0 && teamOf(e) != rocket.Team {
			m.damage(w, rocket.shooter, e, int16(share*rocketDamage))
		}
	}
	for _, crate := range CrateChannel.All(w) {
		if share := strength(crate.Pos, CrateRadius); share > 0 {
			crate.Vel = crate.Pos.minus(rocket.Pos).unit().times(share * blastPush)
		}
	}
}
