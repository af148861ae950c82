package game

import (
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// botTurnRate is the most that a bot turns its aim in one tick, in degrees.
	botTurnRate = 7
	// botRange is the distance that a bot likes to keep from its enemy, in metres.
	botRange = 10
	// maxAimError is the most by which a bot's aim is off, in degrees.
	maxAimError = 6
)

// Bot flies a ship, on the server or on a client. It uses only what a player in that ship would see.
type Bot struct {
	random *rand.Rand
	// aim is the direction in which the ship points, in degrees.
	aim float32
	// aimError is added to the enemy's bearing, so that the bot sometimes misses.
	aimError float32
	// course is the direction in which the bot flies, as -1, 0 or 1 on each axis.
	course Vec
	// courseTicks counts down the ticks until the bot chooses a new course.
	courseTicks int
}

// NewBot returns a bot that uses the given random number generator for its choices.
func NewBot(random *rand.Rand) *Bot { return &Bot{random: random} }

// Think returns a ship's controls for this tick.
func (b *Bot) Think(w *world.World, e world.Entity) Controls {
	me := ShipChannel.Get(e).Pos
	enemy, visible := nearestEnemy(w, e)

	blocked := !isClear(me, b.course, 1.5)
	b.courseTicks--
	if b.courseTicks <= 0 || blocked {
		b.chooseCourse(me, enemy, visible)
	}

	turn := wrapDegrees(me.Bearing(enemy) + b.aimError - b.aim)
	b.aim = wrapDegrees(b.aim + clamp(turn, botTurnRate))
	onTarget := visible && abs(turn) < botTurnRate
	return Controls{
		MoveX:  int8(b.course.X),
		MoveY:  int8(b.course.Y),
		Aim:    b.aim,
		Laser:  onTarget,
		Rocket: onTarget && b.random.IntN(120) == 0,
		Dash:   b.random.IntN(240) == 0,
	}
}

// chooseCourse picks one of the eight directions. The bot circles a visible enemy, and flies towards a hidden one.
func (b *Bot) chooseCourse(me, enemy Vec, visible bool) {
	b.courseTicks = 20 + b.random.IntN(40)
	b.aimError = maxAimError * (2*b.random.Float32() - 1)

	toEnemy := enemy.minus(me)
	wanted := toEnemy.unit()
	if visible {
		sideways := Vec{-wanted.Y, wanted.X}.times(sign(b.random.Float32() - 0.5))
		inwards := wanted.times((toEnemy.length() - botRange) / botRange)
		wanted = sideways.plus(inwards)
	}

	bestScore := float32(math.Inf(-1))
	for _, course := range [...]Vec{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
		score := course.unit().dot(wanted) + b.random.Float32()/2
		if score > bestScore && isClear(me, course, 3) {
			bestScore = score
			b.course = course
		}
	}
}

// isClear reports whether a ship can fly a distance in a direction without meeting a wall.
func isClear(from, direction Vec, distance float32) bool {
	margin := Vec{ShipRadius / 2, ShipRadius / 2}
	path := ray{from: from, direction: direction.unit(), length: distance}
	for _, wall := range Walls() {
		path.stopAtBox(Box{Centre: wall.Centre, Half: wall.Half.plus(margin)})
	}
	return path.length == distance
}

// nearestEnemy returns the position of the nearest enemy that a laser could reach, or else of the nearest hidden enemy.
// If there is no enemy at all, it returns the middle of the floor.
func nearestEnemy(w *world.World, e world.Entity) (pos Vec, visible bool) {
	me := ShipChannel.Get(e).Pos
	nearest := float32(math.Inf(1))
	for other, pilot := range PilotChannel.All(w) {
		ship := ShipChannel.View(other)
		if ship == nil || !ship.isTarget() || pilot.Team == teamOf(e) {
			continue
		}
		toShip := ship.Pos.minus(me)
		distance := toShip.length()
		sight := ray{from: me, direction: toShip.unit(), length: min(distance, laserRange)}
		sight.stopAtWalls()
		inSight := sight.length == distance

		isFirstInSight := inSight && !visible
		isNearer := inSight == visible && distance < nearest
		if isFirstInSight || isNearer {
			pos = ship.Pos
			visible = inSight
			nearest = distance
		}
	}
	return pos, visible
}
