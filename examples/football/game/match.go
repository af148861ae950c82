package game

import (
	"errors"
	"math"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// celebrationTicks is the time from a goal to the kick-off.
	celebrationTicks = 90
	// ticksBetweenTouches is how long a car must have been clear of the ball for a contact to count as a new touch.
	ticksBetweenTouches = 15
)

// Match is the server's side of the game: the seats, the bots that fill the empty seats, and the referee.
type Match struct {
	// Touches counts the times that a car has hit the ball in play. Pushing the ball along is one touch.
	Touches int

	ball  world.Entity
	seats [Seats]seat
}

// seat is what the server keeps for one car.
type seat struct {
	car world.Entity
	// bot drives the car while no player owns it.
	bot *Bot
	// touchedAt is the last tick on which the car was in contact with the ball.
	touchedAt world.Tick
}

// NewMatch returns a match whose bots make their choices from a seed.
func NewMatch(seed uint64) *Match {
	m := &Match{}
	for number := range m.seats {
		m.seats[number].bot = NewBot(seed, number)
	}
	return m
}

// Setup spawns the ball and the four cars, and has every client predict them all.
func (m *Match) Setup(w *world.World) (err error) {
	m.ball, err = w.Spawn(world.Server, BodyChannel.With(Body{}))
	err = errors.Join(err, m.ball.PredictForAll(true), ScoreChannel.Set(w.Root(), Score{}))
	for number := range m.seats {
		place := Seat{Number: uint8(number)}
		car, spawnErr := w.Spawn(world.Server,
			SeatChannel.With(place),
			BodyChannel.With(place.kickOffPlace()),
			CarChannel.With(Car{Fuel: FullTank}),
			ControlsCommand.Attach(),
		)
		err = errors.Join(err, spawnErr, car.PredictForAll(true))
		m.seats[number].car = car
	}
	return err
}

// Join gives a new player the first car that a bot is driving. The bot gets the car back when the player leaves.
func (m *Match) Join(_ *world.World, player world.Peer) error {
	for _, s := range m.seats {
		if s.car.Owner() == world.Server {
			return errors.Join(s.car.SetOwner(player), s.car.Keep())
		}
	}
	return world.Refuse("All four cars are taken.")
}

// Step is the server's tick: the bots drive, the bodies move, and the referee looks at the ball.
func (m *Match) Step(w *world.World) {
	for _, s := range m.seats {
		if s.car.Owner() == world.Server {
			s.bot.Drive(w, s.car)
		}
	}
	m.referee(w, advance(w))
}

// referee counts touches and goals, except between a goal and the kick-off.
func (m *Match) referee(w *world.World, contacts []contact) {
	if score := ScoreChannel.Get(w.Root()); w.Tick() > score.KickOff {
		m.countTouches(w.Tick(), contacts)
		m.awardGoal(w.Tick(), score)
	}
}

func (m *Match) countTouches(now world.Tick, contacts []contact) {
	for _, c := range contacts {
		car, other := c.a, c.b
		if car == m.ball {
			car, other = other, car
		}
		if other != m.ball {
			continue
		}
		s := &m.seats[SeatChannel.Get(car).Number]
		if now-s.touchedAt > ticksBetweenTouches {
			m.Touches++
		}
		s.touchedAt = now
	}
}

// awardGoal counts a goal and schedules the kick-off, if the whole ball has crossed a goal line.
func (m *Match) awardGoal(now world.Tick, score *Score) {
	x := BodyChannel.Get(m.ball).position().X
	if math.Abs(x) < GoalLine+BallRadius {
		return
	}
	scorer := Orange
	if x < 0 {
		scorer = Blue
	}
	score.Goals[scorer]++
	score.KickOff = now + celebrationTicks
}
