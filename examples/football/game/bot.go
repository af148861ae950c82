package game

import (
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// stuckTicks is how long a bot pushes without moving before it backs away.
	stuckTicks = 25
	// aimTicks is how long a bot keeps to one place in the goal.
	aimTicks = 120
	// meanSpeed is the speed that a bot expects to average on its way to the ball.
	meanSpeed = 12
)

// Bot drives a car. It decides from the world that it is given, so on a client it sees only the prediction.
type Bot struct {
	random *rand.Rand
	// aimY is the place across the other team's goal at which the bot shoots.
	aimY float64
	// aimUntil is the tick on which the bot chooses a new aimY.
	aimUntil world.Tick
	// slowTicks counts the ticks in a row on which the car has hardly moved.
	slowTicks int
	// reverseUntil is the tick on which the bot stops backing away.
	reverseUntil world.Tick
}

// NewBot returns a bot. The same seed and number always give the same choices.
func NewBot(seed uint64, number int) *Bot {
	return &Bot{random: rand.New(rand.NewPCG(seed, uint64(number)))}
}

// Drive sets a car's command for this tick. It panics if the command is refused, because that is a bug in the bot.
// The runtime passes such a panic to OnError.
func (b *Bot) Drive(w *world.World, car world.Entity) {
	if err := ControlsCommand.Set(car, b.decide(w, car)); err != nil {
		panic(err)
	}
}

func (b *Bot) decide(w *world.World, car world.Entity) Controls {
	body := BodyChannel.Get(car)
	ball := ballOf(w)
	if ball == nil {
		return Controls{}
	}
	if w.Tick() >= b.aimUntil {
		b.aimY = (2*b.random.Float64() - 1) * (goalPost - 2)
		b.aimUntil = w.Tick() + aimTicks
	}
	way := b.target(body, ball, SeatChannel.Get(car).Team()).minus(body.position())
	turn := math.Atan2(way.dot(body.heading().across()), way.dot(body.heading()))
	// Allowing for the spin that the car already has keeps it from weaving.
	steer := float32(clamp(3*turn-0.15*float64(body.Spin), 1))

	if b.shouldReverse(w.Tick(), body) {
		return Controls{Throttle: -1, Steer: -steer}
	}
	if way.length() < 16*math.Sin(min(math.Abs(turn), math.Pi/2)) && body.velocity().dot(body.heading()) > 9 {
		return Controls{Throttle: -1, Steer: steer} // At this speed the car would circle round its target.
	}
	return Controls{Throttle: 1, Steer: steer, Boost: math.Abs(turn) < 0.3 && way.length() > 8}
}

// target returns the place to drive at: behind where the ball will be, as seen from the other team's goal.
func (b *Bot) target(body, ball *Body, team Team) Vec {
	distance := ball.position().minus(body.position()).length()
	meeting := meetingPlace(body, ball)
	shot := Vec{team.forwards() * (GoalLine + 2), b.aimY}.minus(meeting).unit()
	approach := meeting.minus(body.position())

	// The worse the car is lined up for the shot, the further behind the ball it aims.
	misaligned := 1 - approach.unit().dot(shot)
	target := meeting.minus(shot.times(min(0.1+0.08*misaligned*distance, 4)))
	if misaligned > 1.8 {
		// The car is between the ball and the goal, so it passes to one side and does not score an own goal.
		side := math.Copysign(3, -approach.dot(shot.across()))
		target = meeting.minus(shot.times(3)).plus(shot.across().times(side))
	}
	return Vec{clamp(target.X, GoalLine-1), clamp(target.Y, sideLine-1)}
}

// meetingPlace follows the ball's path, with its bounces, to the first place that the car can reach in time.
func meetingPlace(body, ball *Body) Vec {
	const step = 0.05
	const horizon = 2.0
	place := ball.position()
	velocity := ball.velocity()
	for t := 0.0; t < horizon; t += step {
		way := place.minus(body.position())
		turnTime := 0.45 * (1 - way.unit().dot(body.heading()))
		if turnTime+(way.length()-CarLength/2-BallRadius)/meanSpeed < t {
			break
		}
		place = place.plus(velocity.times(step))
		velocity = velocity.times(1 - ballDamping*step)
		if math.Abs(place.X) > GoalLine-BallRadius && place.X*velocity.X > 0 {
			velocity.X *= -ballBounce
		}
		if math.Abs(place.Y) > sideLine-BallRadius && place.Y*velocity.Y > 0 {
			velocity.Y *= -ballBounce
		}
	}
	return place
}

// shouldReverse notices a car that is stuck against a wall or another car, and reports whether it is backing away.
func (b *Bot) shouldReverse(now world.Tick, body *Body) bool {
	b.slowTicks++
	if body.velocity().length() > 2 {
		b.slowTicks = 0
	}
	if b.slowTicks > stuckTicks {
		b.slowTicks = 0
		b.reverseUntil = now + world.Tick(25+b.random.IntN(20))
	}
	return now < b.reverseUntil
}

// ballOf returns the ball's body, or nil on a client that has yet to hear of the ball.
func ballOf(w *world.World) *Body {
	for e, body := range BodyChannel.All(w) {
		if IsBall(e) {
			return body
		}
	}
	return nil
}
