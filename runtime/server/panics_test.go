package server_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// everyCallback is a game that sets every callback of the server and the client, and makes one of them panic.
type everyCallback struct {
	// panicking names the callback that panics.
	panicking string
	// armed turns the panics on.
	armed bool
}

// mayPanic panics if the game is armed and the named callback is the chosen one.
func (g *everyCallback) mayPanic(name string) {
	if g.armed && name == g.panicking {
		panic("planned in " + name)
	}
}

func (g *everyCallback) Knock(string) error {
	g.mayPanic("Door.Knock")
	return nil
}

func (g *everyCallback) Refused(string, *protocol.Refusal) { g.mayPanic("Door.Refused") }
func (g *everyCallback) Returned(world.Peer)               {}

func (g *everyCallback) Hold(world.Peer, error) bool {
	g.mayPanic("Door.Hold")
	return false
}

func (g *everyCallback) Returning(a server.Applicant) (world.Peer, error) {
	g.mayPanic("Door.Returning")
	if a.Token != "" {
		return 0, &protocol.Refusal{Code: protocol.Denied}
	}
	return 0, nil
}

// watch adds one watcher of each kind. The side is a prefix for the watchers' names.
func (g *everyCallback) watch(w *world.World, side string) error {
	w.WatchEntities(func(world.Entity) { g.mayPanic(side + "WatchEntities") }, nil)
	w.WatchOwners(func(world.Entity, world.Peer, world.Peer) { g.mayPanic(side + "WatchOwners") })
	BodyChannel.Watch(w, func(world.Entity, *Body, *Body) { g.mayPanic(side + "Watch") })
	return nil
}

func (g *everyCallback) server() server.Config {
	return server.Config{
		Door: g,
		Admit: func(server.Applicant) (string, error) {
			g.mayPanic("Admit")
			return "", nil
		},
		OnLeave: func(*world.World, world.Peer, error) { g.mayPanic("OnLeave") },
		Input:   func(*world.World) { g.mayPanic("Input") },
		Relevance: func(world.Peer, world.Entity) bool {
			g.mayPanic("Relevance")
			return true
		},
		Interest: server.Interest{Radius: 90, Positions: []world.Position{
			BodyChannel.Position(func(b *Body) (x, y float32) {
				g.mayPanic("Position")
				return b.Pos.X, 0
			}),
		}},
		OnJoin: func(w *world.World, peer world.Peer) error {
			_, err := w.Spawn(peer,
				BodyAt(0),
				RunnerChannel.With(Runner{}),
				HandChannel.With(Hand{}),
				PadCommand.Attach(),
			)
			g.mayPanic("OnJoin")
			return err
		},
		Step: func(w *world.World) {
			for e, pad := range PadCommand.Each(w) {
				// The client does not predict this move, so it rolls back and calls OnRestore.
				RunnerChannel.Get(e).X += pad.X
				BodyChannel.Get(e).Yaw++
				g.mayPanic("Step")
			}
		},
		Setup: func(w *world.World) error {
			show := func(world.Peer, world.Entity) bool {
				g.mayPanic("ShowIf")
				return true
			}
			return errors.Join(g.watch(w, ""), HandChannel.ShowIf(w, show))
		},
	}
}

func (g *everyCallback) client() client.Config {
	return client.Config{
		Setup:     func(w *world.World) error { return g.watch(w, "client ") },
		Step:      func(*world.World) { g.mayPanic("client Step") },
		OnRestore: func(*world.World) { g.mayPanic("client OnRestore") },
		Input: func(w *world.World) {
			g.mayPanic("client Input")
			for e := range PadCommand.Each(w) {
				_ = PadCommand.Set(e, Pad{X: 1}) // The test checks that the command arrives.
			}
		},
	}
}

func TestAPanicInAnyCallbackIsReportedAndTheMatchGoesOn(t *testing.T) {
	// A panic in one of these callbacks turns the joining player away.
	turnedAway := []string{"Door.Knock", "Door.Returning", "Admit", "OnJoin"}
	for _, name := range append([]string{
		"Door.Refused", "Door.Hold", "OnLeave", "Input", "Step", "Relevance", "ShowIf", "Position", "Meter",
		"Watch", "WatchEntities", "WatchOwners",
		"client Input", "client Step", "client OnRestore", "client Watch", "client WatchEntities", "client WatchOwners",
	}, turnedAway...) {
		t.Run(name, func(t *testing.T) {
			g := &everyCallback{panicking: name}
			m := NewMatch(t, g.server())
			m.Server.Meter(func(server.Traffic) { g.mayPanic("Meter") })
			_, err := m.Server.Local("")
			m.Must(err)
			c := m.Dial(SteadyLink(), g.client())
			departing := m.Join(SteadyLink())
			ball := m.Spawn(world.Server, BodyAt(1))
			m.Net.Advance(time.Second)

			g.armed = true
			newcomer := m.Dial(SteadyLink(), client.Config{})
			m.Dial(SteadyLink(), client.Config{Token: "a stranger's"})
			m.Must(errors.Join(departing.Close(), ball.SetOwner(PeerOf(c))))
			m.Net.Advance(5 * time.Second)
			g.armed = false

			reports := m.TakeReports()
			if len(reports) == 0 || len(reports) > 16 {
				t.Fatalf("there were %d reports", len(reports))
			}
			if !errors.Is(reports[0], world.ErrPanic) || !strings.Contains(reports[0].Error(), "panics_test.go") {
				t.Errorf("the report has no ErrPanic, or no stack: %v", reports[0])
			}
			if slices.Contains(turnedAway, name) {
				ExpectError(t, "the newcomer", newcomer.Err(), protocol.Internal)
			}
			hero, runner := RunnerChannel.OwnedBy(m.World, PeerOf(c))
			before := runner.X
			m.Net.Advance(time.Second)
			if moved := RunnerChannel.Get(hero).X - before; moved < 59 || c.World().IsReplaying() {
				t.Errorf("afterwards the player moves %v in 60 ticks", moved)
			}
			_, left := RunnerChannel.OwnedBy(m.World, PeerOf(departing))
			Expect(t, "the departed player's entity is gone", left == nil, true)
			m.Settle()
		})
	}
}

func TestARuleThatPanicsHides(t *testing.T) {
	// The rule dereferences nil for an entity that has no Score.
	relevance := func(_ world.Peer, e world.Entity) bool { return ScoreChannel.Get(e).Points == 0 }
	m := NewMatch(t, server.Config{Relevance: relevance})
	m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { panic("planned") }))
	scored := m.Spawn(world.Server, ScoreChannel.With(Score{}), HandChannel.With(Hand{}))
	unscored := m.Spawn(world.Server)
	c := m.Join(SteadyLink())
	Expect(t, "the entity on which Relevance panics", CopyOn(c, unscored).Alive(), false)
	Expect(t, "the other entity", CopyOn(c, scored).Alive(), true)
	Expect(t, "its filtered channel is missing", HandChannel.Get(CopyOn(c, scored)) == nil, true)
	m.TakeReports()
}

func TestPanicsInSetupOnErrorAndMarshallingAreRecovered(t *testing.T) {
	setup := func(*world.World) error { panic("planned") }
	_, err := server.New(Protocol, server.Config{Setup: setup})
	ExpectError(t, "a server's Setup", err, world.ErrPanic)
	_, err = client.New(Protocol, client.Config{Setup: setup})
	ExpectError(t, "a client's Setup", err, world.ErrPanic)

	reports := 0
	defer slog.SetDefault(slog.Default())
	var logged strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	s, err := server.New(ProtocolWithEdges(), server.Config{OnError: func(error) {
		reports++
		panic("planned")
	}})
	ExpectError(t, "the server", err, nil)
	e, err := s.World().Spawn(world.Server, edges.ParcelChannel.With(edges.Parcel{}))
	ExpectError(t, "the spawn", err, nil)
	edges.ParcelChannel.Get(e).Content.N = 13
	for range 6 {
		s.Tick()
	}
	Expect(t, "reports", reports, 1)
	Expect(t, "OnError's panic was logged", strings.Contains(logged.String(), "OnError panicked"), true)
	Expect(t, "values that could not travel", s.Stats().Unsendable, 2)
}

func TestAnEntityWhosePositionPanicsStaysWhereItWas(t *testing.T) {
	m := NewMatch(t, server.Config{Interest: server.Interest{Radius: 90, Positions: []world.Position{
		BodyChannel.Position(func(b *Body) (x, y float32) {
			if b.Yaw != 0 {
				panic("planned")
			}
			return b.Pos.X, 0
		}),
	}}})
	atOrigin := m.Join(SteadyLink())
	beside := m.Join(SteadyLink())
	m.Spawn(PeerOf(atOrigin), BodyAt(0))
	m.Spawn(PeerOf(beside), BodyAt(500))
	e := m.Spawn(world.Server, BodyAt(510))
	m.Settle()
	BodyChannel.Get(e).Yaw = 1
	m.Settle()
	Expect(t, "seen from beside it", CopyOn(beside, e).Alive(), true)
	Expect(t, "seen from the origin", CopyOn(atOrigin, e).Alive(), false)
	m.TakeReports()
}
