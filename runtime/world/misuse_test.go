package world_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestANilFunctionIsReportedAtTheCall(t *testing.T) {
	// A call that returns no error reports to OnError instead. reporting turns those reports into a returned error.
	reporting := func(call func(m *Match)) func(m *Match) error {
		return func(m *Match) error {
			call(m)
			return errors.Join(m.TakeReports()...)
		}
	}
	for name, misuse := range map[string]func(m *Match) error{
		"Watch":          reporting(func(m *Match) { BodyChannel.Watch(m.World, nil) }),
		"WatchOwners":    reporting(func(m *Match) { m.World.WatchOwners(nil) }),
		"Guard":          func(m *Match) error { return BoardChannel.Guard(m.World, nil) },
		"Message.Handle": reporting(func(m *Match) { SayRPC.Handle(m.World, nil) }),
		"Request.Handle": reporting(func(m *Match) { AskRPC.Handle(m.World, nil) }),
		"HandleAsync":    reporting(func(m *Match) { AskRPC.HandleAsync(m.World, nil) }),
		"Stream.Handle":  reporting(func(m *Match) { ListRPC.Handle(m.World, nil) }),
		"Rewind":         reporting(func(m *Match) { m.World.Rewind(m.World.Root(), nil) }),
		"Mirror.Follow":  reporting(func(m *Match) { world.NewMirror[int](m.World).Follow(nil, nil) }),
		"Meter":          reporting(func(m *Match) { m.Server.Meter(nil)() }),
		"Listen":         reporting(func(m *Match) { m.Server.Listen(nil) }),
		"Run":            func(m *Match) error { return m.Server.Run(t.Context(), nil) },
		"Go": func(m *Match) error {
			_, err := world.Go[int](m.World, nil).Result()
			return err
		},
		"Spawn": func(m *Match) error {
			_, err := m.World.Spawn(world.Server, BodyAt(0), nil)
			return err
		},
		"a prefab": func(m *Match) error {
			_, err := world.NewPrefab("x", nil).Spawn(m.World, world.Server)
			return err
		},
		"NewCatalog": func(*Match) error {
			_, err := world.NewCatalog(nil)
			return err
		},
		"NewLog": func(m *Match) error { return world.NewLog[Terrain](nil, DigRPC).Append(m.World.Root(), Dig{}) },
		"Compose": func(*Match) error {
			_, err := client.New(world.Compose(Protocol, nil), client.Config{})
			return err
		},
		"Position": func(*Match) error {
			interest := server.Interest{Radius: 1, Positions: []world.Position{BodyChannel.Position(nil)}}
			_, err := server.New(Protocol, server.Config{Interest: interest})
			return err
		},
		"Connect": func(m *Match) error {
			c := m.Join(nettest.Link{})
			c.Connect(nil)
			return c.Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{})
			err := misuse(m)
			if err == nil || !strings.Contains(err.Error(), "nil") {
				t.Errorf("the error is: %v", err)
			}
			c := m.Join(nettest.Link{})
			e := m.Spawn(world.Server, BodyAt(0))
			m.Settle()
			m.Must(e.SetOwner(PeerOf(c)))
			m.Settle()
			Expect(t, "entities", len(slices.Collect(m.World.Entities())), 2)
		})
	}
}

func TestNilIsAcceptedWhereItHasAMeaning(t *testing.T) {
	m := NewMatch(t, server.Config{Admit: func(a server.Applicant) (string, error) {
		if a.Token != "" {
			return "", (*protocol.Refusal)(nil)
		}
		return "", nil
	}})
	m.World.WatchEntities(nil, nil)
	kicked := m.Join(SteadyLink())
	last := m.Join(SteadyLink())
	stranger := m.Dial(SteadyLink(), client.Config{Token: "x"})
	m.Await(stranger, client.Disconnected)
	ExpectError(t, "a nil refusal from Admit", stranger.Err(), protocol.Denied)
	Expect(t, "reports of it", len(m.TakeReports()), 1)
	m.Spawn(PeerOf(kicked))
	m.Settle()
	m.Must(m.Server.Remove(PeerOf(kicked), nil))
	m.Await(kicked, client.Disconnected)
	ExpectError(t, "Remove", kicked.Err(), protocol.Kicked)
	m.Must(m.Server.End(nil))
	m.Await(last, client.Disconnected)
	ExpectError(t, "End", last.Err(), protocol.ServerClosed)
}

func TestCallsFromAnotherGoroutineFailWhileRunHasTheWorld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(Protocol, server.Config{})
		ExpectError(t, "the server", err, nil)
		w := s.World()
		bot, err := w.Spawn(world.Server, PadCommand.Attach())
		ExpectError(t, "the spawn", err, nil)
		ended := make(chan error)
		go func() { ended <- s.Run(t.Context()) }()
		synctest.Wait()
		for name, call := range map[string]func() error{
			"Broadcast": func() error { return TellRPC.Broadcast(w, Tell{}) },
			"Send":      func() error { return SayRPC.Send(w, Say{}) },
			"SendAbout": func() error { return TellRPC.SendAbout(bot, Tell{}) },
			"Call": func() error {
				_, err := AskRPC.Call(w, Ask{}).Result()
				return err
			},
			"RequestOwnership": func() error {
				_, err := bot.RequestOwnership().Result()
				return err
			},
			"Command.Set": func() error { return PadCommand.Set(bot, Pad{}) },
			"Go": func() error {
				_, err := world.Go(w, slowWork).Result()
				return err
			},
			"Kick": func() error { return s.Kick(1, "") },
			"Local": func() error {
				_, err := s.Local("")
				return err
			},
			"Save": func() error {
				_, err := s.Save()
				return err
			},
		} {
			ExpectError(t, name, call(), world.ErrWrongGoroutine)
		}
		ExpectError(t, "Close, which is passed to Run's goroutine", s.Close(), nil)
		ExpectError(t, "Run", <-ended, nil)
	})
}
