//go:build js

package main

import (
	"errors"

	"github.com/netgen-go/netgen/examples/football/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// sizes holds what the page needs for drawing and that never changes, in metres.
type sizes struct {
	Outline    []game.Vec
	GoalLine   float64
	CarLength  float64
	CarWidth   float64
	BallRadius float64
}

func newSizes() sizes {
	return sizes{
		Outline:    game.Outline(),
		GoalLine:   game.GoalLine,
		CarLength:  game.CarLength,
		CarWidth:   game.CarWidth,
		BallRadius: game.BallRadius,
	}
}

// scene is what the page shows in one frame.
type scene struct {
	// News is a line for the middle of the screen, or is empty.
	News  string
	Goals [2]uint16
	// Ball is nil until the ball has arrived.
	Ball *game.Body
	Cars []car

	RoundTripMillis int64
	Rollbacks       uint64
}

// car is one car as it is drawn.
type car struct {
	game.Body
	Team     game.Team
	Mine     bool
	Boosting bool
	// Fuel is from 0 to 1.
	Fuel float64
}

func newScene(c *client.Client) scene {
	stats := c.Stats()
	s := scene{Cars: []car{}, RoundTripMillis: stats.RoundTrip.Milliseconds(), Rollbacks: stats.Rollbacks}
	if c.State() != client.Connected {
		s.News = connectionNews(c)
		return s
	}

	w := c.World()
	if score := game.ScoreChannel.Get(w.Root()); score != nil {
		s.Goals = score.Goals
		if w.Tick() < score.KickOff {
			s.News = "Goal!"
		}
	}
	for e := range game.BodyChannel.All(w) {
		body := game.BodyChannel.View(e)
		if game.IsBall(e) {
			s.Ball = body
		} else if body != nil {
			state := game.CarChannel.Get(e)
			s.Cars = append(s.Cars, car{
				Body:     *body,
				Team:     game.SeatChannel.Get(e).Team(),
				Mine:     e.Owner() == w.Local(),
				Boosting: state.Boosting,
				Fuel:     float64(state.Fuel) / game.FullTank,
			})
		}
	}
	return s
}

// connectionNews tells the player why the client is not in the game.
func connectionNews(c *client.Client) string {
	switch {
	case c.State() != client.Disconnected:
		return "Joining…"
	case errors.Is(c.Err(), protocol.Refused):
		return "All four cars are taken. Reload to try again."
	default:
		return "The connection has ended. Reload to join again."
	}
}
