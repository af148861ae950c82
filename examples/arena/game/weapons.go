package game

import "github.com/netgen-go/netgen/runtime/world"

const (
	// RocketCooldown is the number of ticks between two rockets.
	RocketCooldown = 200
	// BlastRadius is how far a rocket's blast reaches, in metres.
	BlastRadius = 3.5

	laserCooldown = 24 // in ticks
	laserRange    = 26 // in metres
	laserDamage   = 17 // in hull points
	rocketSpeed   = 22 // in metres a second
	rocketDamage  = 70 // in hull points, for a direct hit
	// blastPush is the speed that a direct hit gives the crate, in metres a second.
	blastPush = 14
	// burstTicks is how long a rocket is kept after it bursts, so that every player sees the blast.
	burstTicks = 12
)

// useWeapons fires each weapon whose trigger is held and whose cooldown is over.
func (m *Match) useWeapons(w *world.World, e world.Entity, ship *Ship, controls *Controls) {
	countDown(&ship.Cooldowns.Laser)
	if ship.Cooldowns.Laser == 0 && controls.Laser {
		ship.Cooldowns.Laser = laserCooldown
		m.fireLaser(w, e, ship)
	}

	countDown(&ship.Cooldowns.Rocket)
	if ship.Cooldowns.Rocket == 0 && controls.Rocket {
		ship.Cooldowns.Rocket = RocketCooldown
		rocket := Rocket{Pos: ship.Pos, Heading: ship.Aim, Team: teamOf(e), shooter: e}
		_, err := w.SpawnPredicted(e, RocketChannel.With(rocket))
		m.check(err)
	}
}

// fireLaser shows a beam on every screen. On the server it also damages the first enemy in the beam's way.
func (m *Match) fireLaser(w *world.World, e world.Entity, ship *Ship) {
	// The beam passes over the crate. Every client predicts the crate, so no two screens quite agree on its position.
	beam := ray{from: ship.Pos, direction: heading(ship.Aim), length: laserRange}
	beam.stopAtWalls()

	// Inside Rewind, the other ships are where the shooter saw them.
	var target world.Entity
	w.Rewind(e, func() {
		target = beam.stopAtEnemy(w, teamOf(e))
	})
	m.check(ShotRPC.Play(e, Shot{End: beam.end(), Target: target.ID()}))
	if w.IsServer() && target.Alive() {
		m.OnHit(e, target)
		m.damage(w, e, target, laserDamage)
	}
}

// stopAtEnemy shortens the ray to the nearest of a team's enemies that is in its way.
// It returns that enemy, or the zero Entity if there is none.
func (r *ray) stopAtEnemy(w *world.World, team Team) (enemy world.Entity) {
	for e, ship := range ShipChannel.All(w) {
		if ship.isTarget() && teamOf(e) != team && r.stopAtCircle(ship.Pos, ShipRadius) {
			enemy = e
		}
	}
	return enemy
}

// isTarget reports whether the ship can still be damaged.
func (s *Ship) isTarget() bool { return !s.Burning && !s.Wrecked }

// fly moves the rocket for one tick, and bursts the rocket if anything is in its way.
func (r *Rocket) fly(w *world.World) {
	if r.Burst {
		return
	}
	reach := rocketSpeed * w.Delta()
	path := ray{from: r.Pos, direction: heading(r.Heading), length: reach}
	path.stopAtWalls()
	for _, crate := range CrateChannel.All(w) {
		path.stopAtBox(crate.box())
	}
	// A client knows only where other ships were a moment ago, so it does not predict a hit on a ship.
	if w.IsServer() {
		path.stopAtEnemy(w, r.Team)
	}
	r.Pos = path.end()
	r.Burst = path.length < reach
}

// explode hurts the enemies near a rocket, and throws the crate.
func (m *Match) explode(w *world.World, rocket *Rocket) {
	for e, ship := range ShipChannel.All(w) {
		strength := rocket.blastStrength(ship.Pos, ShipRadius)
		if strength > 0 && teamOf(e) != rocket.Team {
			m.damage(w, rocket.shooter, e, int16(strength*rocketDamage))
		}
	}
	for _, crate := range CrateChannel.All(w) {
		if strength := rocket.blastStrength(crate.Pos, CrateRadius); strength > 0 {
			crate.Vel = crate.Pos.minus(rocket.Pos).unit().times(strength * blastPush)
		}
	}
}

// blastStrength returns 1 for a circle that touches the rocket, and falls to 0 for a circle that is BlastRadius away.
// Beyond that distance it is negative.
func (r *Rocket) blastStrength(centre Vec, radius float32) float32 {
	gap := centre.distance(r.Pos) - radius
	return min(1-gap/BlastRadius, 1)
}
