package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/football/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// warmUp is the time that the clients have for joining, before the measurement starts. A longer round trip adds to it.
const warmUp = 2 * time.Second

// simulation is a match between four bots, each on a client of its own, in virtual time.
type simulation struct {
	network *nettest.Net
	match   *game.Match
	server  *server.Server
	clients []*client.Client
	// samples collects the measurements of all the clients.
	samples samples
	// failures collects every error that was reported.
	failures error
}

// simulate plays a match for the time that the options give, and measures it.
func simulate(opts options) (figures, error) {
	s := &simulation{network: nettest.Open(opts.Seed), match: game.NewMatch(opts.Seed)}
	address, err := s.startServer()
	if err != nil {
		return figures{}, err
	}
	for number := range game.Seats {
		if err := s.startClient(number, address, opts); err != nil {
			return figures{}, err
		}
	}

	s.network.Advance(warmUp + 4*opts.RTT)
	s.samples = samples{}
	before := s.count()
	s.network.Advance(opts.Simulate)

	for number, c := range s.clients {
		if state := c.State(); state != client.Connected {
			s.report(errors.Join(fmt.Errorf("bot %d is %v at the end", number+1, state), c.Err()))
		}
	}
	return newFigures(&s.samples, before, s.count(), opts.Simulate), s.failures
}

func (s *simulation) report(err error) { s.failures = errors.Join(s.failures, err) }

func (s *simulation) startServer() (address string, err error) {
	s.server, err = server.New(game.Protocol, server.Config{
		Setup:   s.match.Setup,
		OnJoin:  s.match.Join,
		Step:    s.match.Step,
		OnError: s.report,
	})
	if err != nil {
		return "", err
	}
	machine := s.network.Machine("server", nettest.Link{})
	listener, address, err := machine.Listen()
	if err != nil {
		return "", err
	}
	s.server.Listen(listener)
	machine.Run(func(now time.Time) { s.server.Update(now) })
	return address, nil
}

// startClient starts a client that a bot drives, and that draws 60 frames a second.
func (s *simulation) startClient(number int, address string, opts options) error {
	bot := game.NewBot(opts.Seed, number)
	meter := newMeter(&s.samples)
	c, err := client.New(game.Protocol, client.Config{
		Setup: func(w *world.World) error {
			w.WatchCorrections(func(c world.Correction) { meter.noteCorrection(w, c) })
			return game.SetupClient(w)
		},
		Input: func(w *world.World) {
			for car := range game.ControlsCommand.Each(w) {
				bot.Drive(w, car)
			}
		},
		Step: func(w *world.World) {
			game.Step(w)
			meter.noteTick(w)
		},
		InputDelay: opts.InputDelay,
		OnError:    s.report,
	})
	if err != nil {
		return err
	}
	s.clients = append(s.clients, c)

	machine := s.network.Machine(fmt.Sprint("bot", number), nettest.Link{Delay: opts.RTT / 2, Loss: opts.Loss / 100})
	c.Connect(machine.Dial(address))
	// A machine runs 120 times a second. Drawing that often would flatter the jump in each frame.
	isFrame := false
	machine.Run(func(now time.Time) {
		isFrame = !isFrame
		if isFrame {
			c.Update(now)
			meter.noteFrame(c.World(), now)
		}
	})
	return nil
}

// count returns the running totals of the server and the clients.
func (s *simulation) count() totals {
	goals := game.ScoreChannel.Get(s.server.World().Root()).Goals
	sum := totals{touches: s.match.Touches, goals: int(goals[game.Orange]) + int(goals[game.Blue])}
	for _, c := range s.clients {
		stats := c.Stats()
		sum.bytesDown += stats.BytesReceived
		sum.rollbacks += stats.Rollbacks
	}
	return sum
}
