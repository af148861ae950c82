package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/internal/conformance/matches/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// requestTimeout is how long the player waits for the answer to an Ask.
const requestTimeout = 1500 * time.Millisecond

// subject is a Go client that records what it does. The test of a client in another language mirrors this file and
// describe.go.
type subject struct {
	client *client.Client
	tap    *tap
	// current is the update that is being recorded.
	current update
	// waiting holds the requests that have not ended, oldest first.
	waiting []waitingRequest
}

type waitingRequest struct {
	number int
	// result returns the request's result in words, or false if the request has not ended.
	result func() (string, bool)
}

func newSubject(settings header, dialer transport.Dialer, onePacket bool) (*subject, error) {
	s := &subject{}
	s.tap = &tap{dialer: dialer, current: &s.current, onePacket: onePacket}
	config := client.Config{
		Token:      settings.Token,
		Timeout:    time.Duration(settings.Timeout) * time.Millisecond,
		Delay:      time.Duration(settings.Delay) * time.Millisecond,
		SendRate:   settings.SendRate,
		InputDelay: settings.InputDelay,
		Input:      s.input,
		OnRestore:  func(w *world.World) { s.note("restore", uint64(w.Tick())) },
		OnError:    func(err error) { s.note("error", codeOf(err)) },
		Setup: func(w *world.World) error {
			s.watch(w)
			smoothing := world.Smoothing[game.Hero]{Snap: settings.Snap}
			return errors.Join(s.handle(w), game.HeroChannel.SetSmoothing(w, smoothing))
		},
	}
	if settings.HasStep {
		config.Step = s.step
	}
	var err error
	s.client, err = client.New(game.Protocol, config)
	return s, err
}

func (s *subject) note(words ...any) { s.noteRow(rowOf(words...)) }

func (s *subject) noteRow(event row) { s.current.Events = append(s.current.Events, event) }

func (s *subject) input(w *world.World) {
	for e := range game.PadCommand.Each(w) {
		must(game.PadCommand.Set(e, game.Pad(s.current.Pad)))
	}
}

// step runs the game's step. It also notes where the player sees each Pose when they fire.
func (s *subject) step(w *world.World) {
	for e := range game.PadCommand.Each(w) {
		if e.Owner() != w.Local() || w.IsReplaying() || !game.PadCommand.Pressed(e, game.IsFiring) {
			continue
		}
		w.Rewind(e, func() {
			for target, pose := range game.PoseChannel.All(w) {
				s.noteRow(rowOf("aim", nameOf(target)).with(pose.Pos.X))
			}
		})
	}
	game.Step(w)
}

func (s *subject) watch(w *world.World) {
	came := func(e world.Entity) { s.note("came", nameOf(e)) }
	went := func(e world.Entity) { s.note("went", nameOf(e)) }
	w.WatchEntities(came, went)
	w.WatchOwners(func(e world.Entity, old, cur world.Peer) { s.note("owner", nameOf(e), uint64(old), uint64(cur)) })
	w.WatchCorrections(func(c world.Correction) {
		event := rowOf("correction", nameOf(c.Entity), c.Channel, uint64(c.Tick), nameOf(c.Cause), c.Field)
		s.noteRow(event.with(float32(c.Size), float32(c.Predicted), float32(c.Actual)))
	})
	for _, channel := range describers() {
		channel.watch(w, s.noteRow)
	}
}

func (s *subject) handle(w *world.World) error {
	game.TellRPC.Handle(w, func(call world.Call, v game.Tell) { s.note("tell", nameOf(call.Entity), v.N) })
	game.BangRPC.Handle(w, func(call world.Call, v game.Bang) { s.note("bang", nameOf(call.Entity), v.N) })
	game.QuizRPC.Handle(w, func(_ world.Call, v game.Quiz) (game.Answer, error) {
		if v.N < 0 {
			return game.Answer{}, world.Refuse("too hard")
		}
		return game.Answer{N: 2 * v.N}, nil
	})
	game.SurveyRPC.Handle(w, func(_ world.Call, v game.Survey, replies world.Replies[game.Answer]) {
		s.note("survey", v.N)
		for n := range v.N {
			must(replies.Send(game.Answer{N: n}))
		}
		replies.Close()
	})
	reset := func(e world.Entity, v game.Terrain) { s.note("terrain", nameOf(e), v.N) }
	apply := func(e world.Entity, v game.Dig) { s.note("dig", nameOf(e), v.N) }
	return game.Digs.Follow(w, reset, apply)
}

// perform does one action, and records it.
func (s *subject) perform(a action) {
	s.current.Actions = append(s.current.Actions, a)
	w := s.client.World()
	e, _ := w.Find(world.ID(a.Entity))
	// A call fails while the client is not connected, and the other client's then sends nothing either.
	switch a.Do {
	case "connect":
		s.client.Connect(s.tap)
	case "close":
		must(s.client.Close())
	case "predictOwnOnly":
		w.PredictOwnOnly(a.N != 0)
	case "say":
		_ = game.SayRPC.Send(w, game.Say{Text: strings.Repeat("é", int(a.N))})
	case "sayAbout":
		_ = game.SayRPC.SendAbout(e, game.Say{})
	case "ping":
		_ = game.PingRPC.Send(w, game.Ping{N: a.N})
	case "ask":
		pending := game.AskRPC.Call(w, game.Ask{N: a.N}).Timeout(requestTimeout)
		await(s, a, pending, func(v game.Answer) int { return int(v.N) })
	case "count":
		pending := game.CountRPC.Call(w, game.Count{N: a.N}, func(v game.Answer) { s.note("count", v.N) })
		await(s, a, pending, func(replies int) int { return replies })
	case "requestOwnership":
		await(s, a, e.RequestOwnership(), func(struct{}) int { return 0 })
	case "moveToken":
		game.TokenChannel.Get(e).X = float32(a.N) / 16
	case "teleportToken":
		game.TokenChannel.Get(e).X = float32(a.N) / 16
		e.Teleport()
	case "moveBoard":
		game.BoardChannel.Get(e).X = float32(a.N) / 16
	case "vote":
		game.SignChannel.Get(e).Votes = a.N
	case "rename":
		game.LoadoutChannel.Get(e).Name = fmt.Sprint("kit ", a.N)
	default:
		panic("there is no action " + a.Do)
	}
}

// await notes a request, so that its result is recorded in the update in which it ends.
func await[R any](s *subject, a action, pending *world.Pending[R], number func(R) int) {
	s.waiting = append(s.waiting, waitingRequest{number: a.Request, result: func() (string, bool) {
		if !pending.Done() {
			return "", false
		}
		value, err := pending.Result()
		if err != nil {
			return codeOf(err), true
		}
		return fmt.Sprint(number(value)), true
	}})
}

// update updates the client, and returns the record of that and of the actions before it.
func (s *subject) update(now time.Time, sinceStart time.Duration) update {
	s.current.Now = sinceStart.Seconds() * 1000
	s.client.Update(now)
	s.waiting = slices.DeleteFunc(s.waiting, func(request waitingRequest) bool {
		result, hasEnded := request.result()
		if hasEnded {
			s.current.Results = append(s.current.Results, rowOf(request.number, result))
		}
		return hasEnded
	})
	s.current.State = describeClient(s.client)
	recorded := s.current
	s.current = update{Pad: recorded.Pad}
	return recorded
}
