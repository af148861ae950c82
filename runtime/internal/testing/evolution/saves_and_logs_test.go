package evolution

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v2 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v2"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestASaveOpensInALaterMinorVersion(t *testing.T) {
	old, err := server.New(v0.Protocol, server.Config{})
	must(t, err)
	e, err := old.World().Spawn(world.Server,
		v0.BodyChannel.With(v0.Body{X: 1.234, Secret: 5}),
		v0.LookChannel.With(v0.Look{Name: "Ann"}),
		v0.WalkCommand.Attach(),
	)
	must(t, err)
	oldLog := world.NewLog(v0.WarnRPC, v0.WarnRPC)
	must(t, errors.Join(oldLog.Compact(e, v0.Warn{Level: 7}), oldLog.Append(e, v0.Warn{Level: 8})))
	saved, err := old.Save()
	must(t, err)

	for format, saved := range map[int][]byte{1: hooks.SaveInOldestFormat(saved), 2: saved} {
		var log []v2.Warn
		note := func(_ world.Entity, warn v2.Warn) { log = append(log, warn) }
		s, err := server.New(v2.Protocol, server.Config{Restore: saved, Setup: func(w *world.World) error {
			return errors.Join(
				world.NewLog(v2.WarnRPC, v2.WarnRPC).Follow(w, note, note),
				v2.AuraChannel.Set(w.Root(), v2.Aura{Colour: 3}),
				v2.LookChannel.Set(w.Root(), v2.Look{}),
			)
		}})
		must(t, err)
		w := s.World()
		restored, _ := w.Find(e.ID())
		hasCommand := v2.WalkCommand.Previous(restored) != nil
		got := fmt.Sprint(*v2.BodyChannel.Get(restored), *v2.LookChannel.Get(restored), hasCommand, log)
		expect(t, fmt.Sprint("format ", format), got, "{1.234 5 0 0 0} {Ann 0 []} true [{7 0} {8 0}]")
		// Of the channels that Setup gave the root, only the one that the older version lacks is kept.
		got = fmt.Sprint(v2.AuraChannel.Get(w.Root()), v2.LookChannel.Get(w.Root()))
		expect(t, "the root's channels", got, "&{3} <nil>")

		newer, err := s.Save()
		must(t, err)
		if _, err := server.New(v0.Protocol, server.Config{Restore: newer}); !errors.Is(err, server.ErrOtherBuild) {
			t.Errorf("an earlier version opens a later one's save with: %v", err)
		}
	}
}

func TestOlderClientsGetALongLogInTheirOwnFields(t *testing.T) {
	// The server needs several snapshots to encode this many events for an older version.
	const events = 40_000
	report := func(err error) { t.Error(err) }
	s, err := server.New(v2.Protocol, server.Config{Budget: 1 << 20, OnError: report})
	must(t, err)
	root := s.World().Root()
	log := world.NewLog(v2.WarnRPC, v2.WarnRPC)
	must(t, log.Compact(root, v2.Warn{Level: 100, Source: 1}))
	for i := range int32(events) {
		must(t, log.Append(root, v2.Warn{Level: 101 + i, Source: 2}))
	}
	network := nettest.New(s, 1)
	// join connects a client of version 1.0, and returns the Level of the last log entry that the client has seen.
	join := func() *int32 {
		last := new(int32)
		reset := func(_ world.Entity, base v0.Warn) { *last = base.Level }
		apply := func(_ world.Entity, event v0.Warn) {
			if event.Level != *last+1 {
				t.Fatalf("event %d follows %d", event.Level, *last)
			}
			*last = event.Level
		}
		c, err := client.New(v0.Protocol, client.Config{OnError: report, Setup: func(w *world.World) error {
			return world.NewLog(v0.WarnRPC, v0.WarnRPC).Follow(w, reset, apply)
		}})
		must(t, err)
		network.Join(c, nettest.Link{Delay: 10 * time.Millisecond})
		network.Advance(2 * time.Second)
		return last
	}
	first := join()
	second := join()
	must(t, log.Compact(root, v2.Warn{Level: 100 + events}))
	must(t, log.Append(root, v2.Warn{Level: 101 + events, Source: 3}))
	third := join()
	expect(t, "the last events", fmt.Sprint(*first, *second, *third), "40101 40101 40101")
}
