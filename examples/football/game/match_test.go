package game

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newServer returns a server for a match. With [Step] as its step, the server has no bots and no referee.
func newServer(t testing.TB, match *Match, step func(*world.World)) *server.Server {
	t.Helper()
	s, err := server.New(Protocol, server.Config{
		Setup:   match.Setup,
		OnJoin:  match.Join,
		Step:    step,
		OnError: func(err error) { t.Error(err) },
	})
	must(t, err)
	return s
}

func runTicks(s *server.Server, ticks int) {
	for range ticks {
		s.Tick()
	}
}

// join connects a client over a clean link with a round trip of 120 ms.
func join(t *testing.T, network *nettest.Net, input func(*world.World)) *client.Client {
	t.Helper()
	c, err := client.New(Protocol, client.Config{
		Setup:   SetupClient,
		Input:   input,
		Step:    Step,
		OnError: func(err error) { t.Error(err) },
	})
	must(t, err)
	network.Join(c, nettest.Link{Delay: 60 * time.Millisecond})
	return c
}

func TestBotsContestTheBallAndScoreWithoutLeavingThePitch(t *testing.T) {
	for seed := range uint64(3) {
		match := NewMatch(seed)
		s := newServer(t, match, match.Step)
		var fastestCar float64
		for range 60 * 60 {
			s.Tick()
			for e, body := range BodyChannel.All(s.World()) {
				if at := body.position(); math.Abs(at.X) > GoalLine+goalDepth || math.Abs(at.Y) > sideLine {
					t.Fatalf("seed %d: %v has left the pitch, and is at %v", seed, e, at)
				}
				if !IsBall(e) {
					fastestCar = max(fastestCar, body.velocity().length())
				}
			}
		}
		goals := ScoreChannel.Get(s.World().Root()).Goals
		if match.Touches < 60 || goals == [2]uint16{} || fastestCar < 20 {
			t.Errorf("seed %d: %d touches, %v goals, and cars up to %.1f m/s", seed, match.Touches, goals, fastestCar)
		}
	}
}

func TestAGoalCountsOnceAndLeadsToAKickOff(t *testing.T) {
	match := NewMatch(1)
	s := newServer(t, match, match.Step)
	*BodyChannel.Get(match.ball) = Body{X: GoalLine + BallRadius, VX: 1}
	runTicks(s, 1+celebrationTicks)

	if goals := ScoreChannel.Get(s.World().Root()).Goals; goals != [2]uint16{Orange: 1} {
		t.Errorf("the score is %v", goals)
	}
	if ball := *BodyChannel.Get(match.ball); ball != (Body{}) {
		t.Errorf("the ball is %+v", ball)
	}
	for e, seat := range SeatChannel.All(s.World()) {
		if body := *BodyChannel.Get(e); body != seat.kickOffPlace() {
			t.Errorf("car %d is %+v", seat.Number, body)
		}
	}
}

func TestPushingTheBallIsOneTouch(t *testing.T) {
	match := NewMatch(1)
	newServer(t, match, Step)
	push := []contact{{a: match.ball, b: match.seats[0].car}}
	crash := []contact{{a: match.seats[1].car, b: match.seats[2].car}}
	for tick := world.Tick(100); tick < 200; tick += 5 {
		match.countTouches(tick, push)
		match.countTouches(tick, crash)
	}
	match.countTouches(300, push)
	if match.Touches != 2 {
		t.Errorf("two pushes and a crash count as %d touches", match.Touches)
	}
}

func TestAFifthPlayerIsRefusedUntilACarIsFree(t *testing.T) {
	match := NewMatch(1)
	network := nettest.ForTest(t, newServer(t, match, match.Step), 1)
	var clients []*client.Client
	for range Seats + 1 {
		clients = append(clients, join(t, network, nil))
		network.Advance(400 * time.Millisecond)
	}
	if err := clients[Seats].Err(); !errors.Is(err, protocol.Refused) {
		t.Fatalf("the fifth player got %v", err)
	}

	car := match.seats[0].car
	network.Drop(clients[0])
	network.Advance(500 * time.Millisecond)
	if car.Owner() != world.Server || BodyChannel.Get(car).velocity().length() < 1 {
		t.Errorf("no bot has taken over the car, whose owner is %v", car.Owner())
	}
	late := join(t, network, nil)
	network.Advance(time.Second)
	if late.State() != client.Connected || car.Owner() != late.World().Local() {
		t.Errorf("the next player is %v, and the car's owner is %v", late.State(), car.Owner())
	}
}

// The other cars are parked, so the client knows every command, and only an impure engine could make it wrong.
func TestALonePlayerOnACleanLinkIsNeverRolledBack(t *testing.T) {
	match := NewMatch(1)
	s := newServer(t, match, func(w *world.World) {
		match.referee(w, advance(w))
	})
	network := nettest.ForTest(t, s, 1)
	bot := NewBot(1, 0)
	isDriving := false
	c := join(t, network, func(w *world.World) {
		for car := range ControlsCommand.Each(w) {
			if isDriving {
				bot.Drive(w, car)
			}
		}
	})
	network.Advance(time.Second) // The client's clock has to settle before its commands are on time.
	isDriving = true
	network.Advance(time.Minute)

	goals := ScoreChannel.Get(s.World().Root()).Goals
	if match.Touches < 10 || goals == [2]uint16{} {
		t.Errorf("the player had only %d touches and %v goals", match.Touches, goals)
	}
	if rollbacks := c.Stats().Rollbacks; rollbacks != 0 {
		t.Errorf("the player was rolled back %d times", rollbacks)
	}
}
