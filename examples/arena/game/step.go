package game

import "github.com/netgen-go/netgen/runtime/world"

// Sizes are in metres, and cooldowns in ticks.
const (
	ShipRadius   = 0.7
	CrateRadius  = 1.1
	DashCooldown = 75

	shipSpeed     = 9
	shipThrust    = 60
	dashSpeed     = 26
	crateFriction = 14
	cratePush     = 5
)

// Step advances the game by one tick: all of it on the server, and on a client what it predicts.
//
//net:predicted
func (m *Match) Step(w *world.World) {
	if w.IsServer() {
		m.driveBots(w)
	}
	for e, controls := range ControlsCommand.Each(w) {
		if ship := ShipChannel.Get(e); ship != nil && !ship.Wrecked {
			fly(w, e, ship, controls)
			m.useWeapons(w, e, ship, controls)
			ship.burn()
		}
	}
	for _, rocket := range RocketChannel.Simulated(w) {
		rocket.fly(w)
	}
	for _, crate := range CrateChannel.Simulated(w) {
		crate.Vel = crate.Vel.approach(Vec{}, crateFriction*w.Delta())
		crate.Pos = crate.Pos.plus(crate.Vel.times(w.Delta()))
		blockByWalls(&crate.Pos, &crate.Vel, CrateRadius)
	}
	if w.IsServer() {
		m.referee(w)
	}
}

func fly(w *world.World, e world.Entity, ship *Ship, controls *Controls) {
	move := Vec{float32(controls.MoveX), float32(controls.MoveY)}.unit()
	ship.Aim = controls.Aim
	ship.Vel = ship.Vel.approach(move.times(shipSpeed), shipThrust*w.Delta())
	if ready(&ship.Cooldowns.Dash) && ControlsCommand.Pressed(e, func(c *Controls) bool { return c.Dash }) {
		if move == (Vec{}) {
			move = heading(ship.Aim)
		}
		ship.Vel, ship.Cooldowns.Dash = move.times(dashSpeed), DashCooldown
	}
	ship.Pos = ship.Pos.plus(ship.Vel.times(w.Delta()))
	for _, crate := range CrateChannel.Simulated(w) {
		if out, depth := crate.box().overlap(ship.Pos, ShipRadius); depth > 0 {
			wanted := max(-ship.Vel.dot(out), cratePush)
			crate.Vel = crate.Vel.minus(out.times(max(wanted+crate.Vel.dot(out), 0)))
		}
	}
	for _, crate := range CrateChannel.All(w) {
		crate.box().block(&ship.Pos, &ship.Vel, ShipRadius)
	}
	blockByWalls(&ship.Pos, &ship.Vel, ShipRadius)
}

// ready counts a cooldown down, and reports whether it is over.
func ready(cooldown *uint8) bool {
	*cooldown -= min(*cooldown, 1)
	return *cooldown == 0
}

func (s *Ship) burn() {
	if s.Fuse > 0 && ready(&s.Fuse) {
		*s = Ship{Pos: s.Pos, Aim: s.Aim, Wrecked: true}
	}
}

func (c *Crate) box() Box { return Box{c.Pos, Vec{CrateRadius, CrateRadius}} }
