package load_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/load"
	"github.com/netgen-go/netgen/runtime/world"
)

func expectBetween[T int | int64 | float64](t *testing.T, what string, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want from %v to %v", what, got, least, most)
	}
}

// stallRooms holds up every room of a server for a time.
func stallRooms(server *room.Server, d time.Duration) {
	for _, status := range server.Rooms() {
		status.World.Post(func() { time.Sleep(d) })
	}
}

func TestAHealthyServer(t *testing.T) {
	simulate(t, func(s *site) {
		server := s.start("first:1", nil, room.Limits{})
		var progress strings.Builder
		config := s.config(12, 10*time.Second)
		config.Progress = &progress
		r := s.run(config)

		if r.Playing != 12 || r.Joins.Count != 12 || r.Waiting+r.Stuck+len(r.Refusals)+len(r.Endings) != 0 {
			t.Error("every bot should have joined once and stayed")
		}
		if r.MissedTicks+r.LateFrames+r.Moves.Count+r.Reconnections.Count != 0 || r.Errors.Count != 0 {
			t.Error("nothing should have gone wrong")
		}
		expectBetween(t, "ticks of three rooms", r.Ticks, 3*60*8, 3*60*10)
		expectBetween(t, "frames", r.Frames, 12*60*9, 12*60*10+12)
		expectBetween(t, "round trips", r.RoundTrips.Count, 12*4*8, 12*4*10)

		counted := server.Stats().Kinds[0]
		down, up := float64(counted.BytesSent)/12/10, float64(counted.BytesReceived)/12/10
		expectBetween(t, "bytes down", r.Payload.Down, down*0.7, down*1.2)
		expectBetween(t, "bytes up", r.Payload.Up, up*0.7, up*1.2)

		lines := strings.Split(strings.TrimSpace(progress.String()), "\n")
		if len(lines) != 9 || !strings.Contains(lines[8], "9s  playing 12/12") {
			t.Errorf("the progress is:\n%s", &progress)
		}

		encoded, err := json.Marshal(r)
		var decoded load.Report
		if errors.Join(err, json.Unmarshal(encoded, &decoded)) != nil || !reflect.DeepEqual(decoded, r) {
			t.Errorf("the report does not survive JSON: %s", encoded)
		}
	})
}

func TestMissedTicksAgreeWithTheServer(t *testing.T) {
	for _, stall := range []time.Duration{150 * time.Millisecond, 600 * time.Millisecond, 2 * time.Second} {
		t.Run(stall.String(), func(t *testing.T) {
			simulate(t, func(s *site) {
				server := s.start("first:1", nil, room.Limits{})
				time.AfterFunc(3*time.Second, func() { stallRooms(server, stall) })
				r := s.run(s.config(8, 10*time.Second))

				want := int64(server.Stats().Kinds[0].MissedTicks)
				if isLong := stall > 250*time.Millisecond; isLong != (want > 0) {
					t.Fatalf("the server missed %d ticks", want)
				}
				expectBetween(t, "missed ticks of two rooms", r.MissedTicks, want-min(want, 2), want+min(want, 2))
				milliseconds := float64(stall.Milliseconds())
				expectBetween(t, "the longest gap", r.SnapshotGaps.Max, milliseconds, milliseconds+100)
			})
		})
	}
}

func TestAnotherBotCountsTicksWhenTheFirstLeaves(t *testing.T) {
	simulate(t, func(s *site) {
		server := s.start("first:1", nil, room.Limits{})
		time.AfterFunc(5*time.Second, func() { stallRooms(server, time.Second) })
		config := s.config(2, 10*time.Second, func(n int, bot *load.Bot) {
			bot.Stay = time.Duration(1-n) * 2 * time.Second
		})
		config.Ramp, config.Pause = 2, time.Minute
		r := s.run(config)

		want := int64(server.Stats().Kinds[0].MissedTicks)
		expectBetween(t, "missed ticks", r.MissedTicks, max(want-1, 1), want+1)
		expectBetween(t, "departures", r.Endings[protocol.Left].Count, 1, 1)
	})
}

func TestAMoveIsNotMissedTicks(t *testing.T) {
	simulate(t, func(s *site) {
		var shared cluster.Memory
		first := s.start("first:1", &shared, room.Limits{})
		s.start("second:1", &shared, room.Limits{})
		var moved int
		drained := make(chan error)
		time.AfterFunc(3*time.Second, func() {
			moved = first.Stats().Kinds[0].Players
			drained <- first.Drain(s.ctx)
		})
		r := s.run(s.config(16, 10*time.Second))

		if err := <-drained; err != nil || moved == 0 {
			t.Fatalf("the drain moved %d players, with error %v", moved, err)
		}
		if r.Moves.Count != int64(moved) || r.Reconnections.Count != 0 || r.MissedTicks != 0 || r.Joins.Count != 16 {
			t.Errorf("want %d moves and nothing else", moved)
		}
	})
}

func TestAReconnectionIsNotMissedTicks(t *testing.T) {
	simulate(t, func(s *site) {
		s.start("first:1", nil, room.Limits{})
		time.AfterFunc(3*time.Second, func() { s.cuts.Add(1) })
		r := s.run(s.config(4, 15*time.Second))
		if r.Reconnections.Count != 4 || r.Moves.Count != 0 || r.MissedTicks != 0 || r.Joins.Count != 4 {
			t.Error("want 4 reconnections and nothing else")
		}
	})
}

func TestRefusedBotsAskAgainAndTheUserIsToldOfTheExemption(t *testing.T) {
	simulate(t, func(s *site) {
		s.start("first:1", nil, room.Limits{Creations: room.Rate{Burst: 1, Every: 3 * time.Second}})
		var progress strings.Builder
		config := s.config(8, 10*time.Second)
		config.Progress = &progress
		r := s.run(config)

		expectBetween(t, "refusals", r.Refusals[protocol.RateLimited].Count, 4, 16)
		expectBetween(t, "bots that got in at last", r.Playing, 8, 8)
		if strings.Count(progress.String(), "--net-exempt") != 1 || !strings.Contains(r.String(), "--net-exempt") {
			t.Errorf("the progress and the report should each name the flag once:\n%s", &progress)
		}
	})
}

func TestBotsReturnAfterTheirMatchEnds(t *testing.T) {
	simulate(t, func(s *site) {
		server := s.start("first:1", nil, room.Limits{})
		time.AfterFunc(3*time.Second, func() {
			server.Rooms()[0].World.Post(func() { panic("the test has broken the room") })
		})
		r := s.run(s.config(4, 10*time.Second))
		if r.Endings[room.Failed].Count != 4 || r.Joins.Count != 8 || r.Playing != 4 || r.Panics.Count != 0 {
			t.Error("each bot should have been told that its room failed, and then have joined another")
		}
	})
}

func TestAPanicInABotIsReported(t *testing.T) {
	places := map[string]func(*load.Bot){
		"Bot":   func(*load.Bot) { panic("a bug in the bot") },
		"Frame": func(bot *load.Bot) { bot.Frame = func(*room.Client) { panic("a bug in the bot") } },
		"Input": func(bot *load.Bot) { bot.Game.Client.Input = func(*world.World) { panic("a bug in the bot") } },
	}
	for name, spoil := range places {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *site) {
				s.start("first:1", nil, room.Limits{})
				r := s.run(s.config(4, 5*time.Second, func(n int, bot *load.Bot) {
					if n == 3 {
						spoil(bot)
					}
				}))
				expectBetween(t, "panics", r.Panics.Count, 2, 5)
				expectBetween(t, "bots still playing", r.Playing, 3, 4)
				if !strings.Contains(r.String(), "a bug in the bot") {
					t.Error("the report does not show the panic")
				}
			})
		})
	}
}

func TestSlowBotsAreNotBlamedOnTheServer(t *testing.T) {
	simulate(t, func(s *site) {
		s.start("first:1", nil, room.Limits{})
		r := s.run(s.config(4, 10*time.Second, func(_ int, bot *load.Bot) {
			bot.Frame = func(*room.Client) { time.Sleep(70 * time.Millisecond) }
		}))
		expectBetween(t, "late frames", r.LateFrames, r.Frames*7/10, r.Frames*8/10)
		if r.MissedTicks != 0 || !strings.Contains(r.String(), "The bots' machine could not keep up") {
			t.Error("the report should blame the bots' machine, and not the server")
		}
	})
}

func TestARunEndsEvenIfABotHangs(t *testing.T) {
	simulate(t, func(s *site) {
		s.start("first:1", nil, room.Limits{})
		r := s.run(s.config(1, time.Second, func(_ int, bot *load.Bot) {
			bot.Frame = func(*room.Client) { <-s.ctx.Done() }
		}))
		expectBetween(t, "stuck bots", r.Stuck, 1, 1)
	})
}

func TestARunThatIsCutShortOrRefusedStillReports(t *testing.T) {
	simulate(t, func(s *site) {
		s.start("first:1", nil, room.Limits{})
		ctx, cancel := context.WithTimeout(s.ctx, 2*time.Second)
		defer cancel()
		r, err := load.Run(ctx, s.config(4, time.Hour))
		if !errors.Is(err, context.DeadlineExceeded) || r.Playing != 4 || r.Seconds != 2 {
			t.Errorf("got %v, and\n%v", err, r)
		}

		r, err = load.Run(s.ctx, s.config(2, time.Second, func(n int, bot *load.Bot) {
			bot.Request = []room.Request{room.QuickPlay("chess", nil), {}}[n]
		}))
		isCounted := r.Refusals[room.UnknownKind].Count == 1 && r.Refusals[protocol.Invalid].Count == 1
		if !errors.Is(err, load.ErrNobodyPlayed) || !isCounted {
			t.Errorf("got %v, and\n%v", err, r)
		}
	})
}

func TestAConfigMustBeBounded(t *testing.T) {
	mistakes := []struct {
		field string
		spoil func(*load.Config)
	}{
		{"Address", func(c *load.Config) { c.Address = "" }},
		{"Bot function", func(c *load.Config) { c.Bot = nil }},
		{"Bots", func(c *load.Config) { c.Bots = 0 }},
		{"Bots", func(c *load.Config) { c.Bots = load.MaxBots + 1 }},
		{"Duration", func(c *load.Config) { c.Duration = 0 }},
		{"Duration", func(c *load.Config) { c.Duration = load.MaxDuration + 1 }},
		{"FrameRate", func(c *load.Config) { c.FrameRate = -1 }},
		{"Pause", func(c *load.Config) { c.Pause = -1 }},
		{"Ramp", func(c *load.Config) { c.Ramp = -1 }},
		{"Ramp", func(c *load.Config) { c.Bots = 101 }},
	}
	simulate(t, func(s *site) {
		for _, mistake := range mistakes {
			config := s.config(1, time.Second)
			mistake.spoil(&config)
			if _, err := load.Run(s.ctx, config); err == nil || !strings.Contains(err.Error(), mistake.field) {
				t.Errorf("got %v, want an error about %s", err, mistake.field)
			}
		}
	})
}
