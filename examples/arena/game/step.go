package game

import "github.com/netgen-go/netgen/runtime/world"

const (
	// ShipRadius is the radius of a ship's collision circle, in metres.
	ShipRadius = 0.7
	// CrateRadius is half of the crate's side, in metres.
	CrateRadius = 1.1
	// DashCooldown is the number of ticks between two dashes.
	DashCooldown = 75

	shipSpeed     = 9  // in metres a second
	dashSpeed     = 26 // in metres a second
	shipThrust    = 60 // in metres a second squared
	crateFriction = 14 // in metres a second squared
	// minPushSpeed is the least speed that a ship's touch gives the crate, in metres a second.
	minPushSpeed = 5
)

// Step advances the game by one tick. The server runs it for every entity.
// A client runs it for the entities that the client predicts: its own ship, its own rockets and the crate.
//
//net:predicted
func (m *Match) Step(w *world.World) {
	if w.IsServer() {
		m.driveBots(w)
	}
	for e, controls := range ControlsCommand.Each(w) {
		if ship := ShipChannel.Get(e); ship != nil && !ship.Wrecked {
			flyShip(w, e, ship, controls)
			m.useWeapons(w, e, ship, controls)
			ship.burn()
		}
	}
	for _, rocket := range RocketChannel.Simulated(w) {
		rocket.fly(w)
	}
	for _, crate := range CrateChannel.Simulated(w) {
		crate.slide(w.Delta())
	}
	if w.IsServer() {
		m.referee(w)
	}
}

// flyShip moves a ship by one tick's controls, and resolves its collisions.
func flyShip(w *world.World, e world.Entity, ship *Ship, controls *Controls) {
	move := Vec{float32(controls.MoveX), float32(controls.MoveY)}.unit()
	ship.Aim = controls.Aim
	ship.Vel = ship.Vel.approach(move.times(shipSpeed), shipThrust*w.Delta())

	countDown(&ship.Cooldowns.Dash)
	if ship.Cooldowns.Dash == 0 && ControlsCommand.Pressed(e, isDashHeld) {
		if move == (Vec{}) {
			move = heading(ship.Aim)
		}
		ship.Vel = move.times(dashSpeed)
		ship.Cooldowns.Dash = DashCooldown
	}
	ship.Pos = ship.Pos.plus(ship.Vel.times(w.Delta()))

	for _, crate := range CrateChannel.Simulated(w) {
		crate.pushBy(ship)
	}
	for _, crate := range CrateChannel.All(w) {
		crate.box().block(&ship.Pos, &ship.Vel, ShipRadius)
	}
	blockByWalls(&ship.Pos, &ship.Vel, ShipRadius)
}

func isDashHeld(c *Controls) bool { return c.Dash }

// countDown takes one tick from a timer, unless the timer has already reached zero.
func countDown(timer *uint8) { *timer -= min(*timer, 1) }

// burn shortens a lit fuse, and wrecks the ship when the fuse runs out.
func (s *Ship) burn() {
	if s.Fuse == 0 {
		return
	}
	s.Fuse--
	if s.Fuse == 0 {
		*s = Ship{Pos: s.Pos, Aim: s.Aim, Wrecked: true}
	}
}

// pushBy makes the crate move away from a ship that touches it, at least as fast as the ship is approaching.
func (c *Crate) pushBy(ship *Ship) {
	towardsShip, depth := c.box().overlap(ship.Pos, ShipRadius)
	if depth > 0 {
		wantedSpeed := max(-ship.Vel.dot(towardsShip), minPushSpeed)
		missingSpeed := max(wantedSpeed+c.Vel.dot(towardsShip), 0)
		c.Vel = c.Vel.minus(towardsShip.times(missingSpeed))
	}
}

// slide moves the crate for one tick, while friction slows it.
func (c *Crate) slide(seconds float32) {
	c.Vel = c.Vel.approach(Vec{}, crateFriction*seconds)
	c.Pos = c.Pos.plus(c.Vel.times(seconds))
	blockByWalls(&c.Pos, &c.Vel, CrateRadius)
}

func (c *Crate) box() Box { return Box{Centre: c.Pos, Half: Vec{CrateRadius, CrateRadius}} }
