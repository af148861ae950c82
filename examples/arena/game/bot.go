package game

import (
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	botTurnRate = 7  // degrees a tick
	botRange    = 10 // metres that it likes to keep
	botWobble   = 6  // degrees that its hand is off by, at most
)

// Bot flies a ship from what a player in it would see, on the server or on a client.
type Bot struct {
	random      *rand.Rand
	aim, wobble float32
	move        Vec
	changeIn    int
}

// NewBot returns a bot that makes its choices from random.
func NewBot(random *rand.Rand) *Bot { return &Bot{random: random} }

// Think returns a ship's controls for this tick.
func (b *Bot) Think(w *world.World, e world.Entity) Controls {
	me := ShipChannel.Get(e).Pos
	enemy, visible := nearestEnemy(w, e)
	blocked := !isClear(me, b.move, 1.5)
	if b.changeIn--; b.changeIn <= 0 || blocked {
		b.chooseCourse(me, enemy, visible)
	}
	turn := float32(math.Remainder(float64(me.Bearing(enemy)+b.wobble-b.aim), 360))
	b.aim = float32(math.Remainder(float64(b.aim+min(max(turn, -botTurnRate), botTurnRate)), 360))
	onTarget := visible && abs(turn) < botTurnRate
	return Controls{
		MoveX: int8(b.move.X), MoveY: int8(b.move.Y), Aim: b.aim,
		Laser: onTarget, Rocket: onTarget && b.random.IntN(120) == 0, Dash: b.random.IntN(240) == 0,
	}
}

// chooseCourse picks the best of the eight ways to go: round an enemy that it can see, and else towards one.
func (b *Bot) chooseCourse(me, enemy Vec, visible bool) {
	b.changeIn, b.wobble = 20+b.random.IntN(40), botWobble*(2*b.random.Float32()-1)
	to := enemy.minus(me)
	wanted := to.unit()
	if visible {
		sideways := Vec{-wanted.Y, wanted.X}.times(sign(b.random.Float32() - 0.5))
		wanted = sideways.plus(wanted.times((to.length() - botRange) / botRange))
	}
	best := float32(math.Inf(-1))
	for _, way := range [...]Vec{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
		if score := way.unit().dot(wanted) + b.random.Float32()/2; score > best && isClear(me, way, 3) {
			best, b.move = score, way
		}
	}
}

// isClear reports whether a ship can go a distance without meeting a wall.
func isClear(from, way Vec, distance float32) bool {
	path := ray{from, way.unit(), distance}
	for _, wall := range Walls() {
		path.stopAtBox(Box{wall.Centre, wall.Half.plus(Vec{ShipRadius / 2, ShipRadius / 2})})
	}
	return path.length == distance
}

// nearestEnemy prefers one that can be shot. With none at all it returns the middle of the floor.
func nearestEnemy(w *world.World, e world.Entity) (at Vec, visible bool) {
	me, nearest := ShipChannel.Get(e).Pos, float32(math.Inf(1))
	for other, pilot := range PilotChannel.All(w) {
		ship := ShipChannel.View(other)
		if ship == nil || ship.Wrecked || pilot.Team == teamOf(e) {
			continue
		}
		to := ship.Pos.minus(me)
		sight := ray{me, to.unit(), min(to.length(), laserRange)}
		sight.stopAtWalls()
		if inSight := sight.length == to.length(); inSight && !visible || inSight == visible && to.length() < nearest {
			at, visible, nearest = ship.Pos, inSight, to.length()
		}
	}
	return at, visible
}
