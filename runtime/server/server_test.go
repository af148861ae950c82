package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// A game with no network is a server with no listener.
func Example() {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		panic(err)
	}
	if _, err := s.Local(""); err != nil {
		panic(err)
	}
	for range 30 {
		s.Tick()
	}
	for e, hero := range game.HeroChannel.All(s.World()) {
		fmt.Println(e.Owner() == s.World().Local(), hero.Score)
	}
	// Output: true 20
}

func TestBadConfigsAreRefused(t *testing.T) {
	for want, config := range map[string]server.Config{
		"TickRate is -1":       {TickRate: -1},
		"must divide TickRate": {SnapshotRate: 25},
		"Budget of 10":         {Budget: 10},
		"MaxPeers is -1":       {MaxPeers: -1},
		"Timeout of 10ns":      {Timeout: 10},
		"setup: no map":        {Setup: func(*world.World) error { return errors.New("no map") }},
	} {
		if _, err := server.New(game.Protocol, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	twin := world.NewProtocol(protocol.Package{Name: "twin", Hashes: []uint64{1}}, game.HeroChannel)
	_, err := server.New(world.Compose(game.Protocol, twin), server.Config{})
	if err == nil || !strings.Contains(err.Error(), `both have a channel named "hero"`) {
		t.Errorf("got %v", err)
	}
}

func TestUpdateKeepsTimeAndSkipsAStall(t *testing.T) {
	s, _ := server.New(game.Protocol, server.Config{})
	now := time.Unix(1e9, 0)
	for range 36_000 {
		s.Update(now)
		now = now.Add(100 * time.Millisecond)
	}
	s.Update(now)
	if s.Stats().Ticks != 60*3600+1 {
		t.Errorf("an hour had %d ticks", s.Stats().Ticks)
	}
	s.Update(now.Add(time.Minute))
	if stats := s.Stats(); stats.Ticks+stats.MissedTicks != 60*3660+1 || stats.MissedTicks < 3580 {
		t.Errorf("after a minute's stall: %+v", stats)
	}
}

func TestRunServesUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
		c, _ := client.New(game.Protocol, client.Config{})
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		var link memory.Listener
		done := make(chan error)
		go func() { done <- s.Run(ctx, &link) }()
		c.Connect(&link)
		for frames := time.Tick(10 * time.Millisecond); c.Err() == nil; {
			c.Update(<-frames)
		}
		score := int32(0)
		for _, hero := range game.HeroChannel.All(c.World()) {
			score += hero.Score
		}
		if err := <-done; err != nil || score != 40 || !errors.Is(c.Err(), protocol.ServerClosed) {
			t.Errorf("Run returned %v; the client has %d points and %v", err, score, c.Err())
		}
	})
}

func TestASlowTickRateStillTicksWhenUpdatedLate(t *testing.T) {
	s, _ := server.New(game.Protocol, server.Config{TickRate: 2})
	s.Update(time.Unix(1, 0))
	s.Update(time.Unix(1, 8e8))
	if s.Stats().Ticks != 2 {
		t.Errorf("%+v", s.Stats())
	}
}

// synctest.Test fails if a goroutine that the test started is still blocked when the test ends.
func TestNoGoroutineOutlivesClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := server.New(game.Protocol, server.Config{Workers: 4, Step: game.Step})
		var link memory.Listener
		s.Listen(&link)
		worlds := []*world.World{s.World()}
		closers := []func() error{s.Close}
		for range 4 {
			c, _ := client.New(game.Protocol, client.Config{})
			c.Connect(&link)
			worlds = append(worlds, c.World())
			closers = append(closers, c.Close)
		}
		for range 1000 {
			_ = game.Join(s.World(), world.Server)
		}
		for _, w := range worlds {
			world.Go(w, func(ctx context.Context) (int, error) {
				<-ctx.Done()
				return 0, nil
			})
		}
		for range 6 {
			s.Tick()
		}
		for _, closer := range closers {
			if err := closer(); err != nil {
				t.Error(err)
			}
		}
		if s.Stats().BytesSent == 0 {
			t.Error("nothing was sent")
		}
	})
}

func TestAChangeFromAnotherGoroutineIsRefusedWhileRunSleeps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(game.Protocol, server.Config{})
		if err != nil {
			t.Fatal(err)
		}
		go func() { _ = s.Run(t.Context()) }()
		synctest.Wait()
		spawned := make(chan error, 1)
		spawn := func() {
			_, err := s.World().Spawn(world.Server)
			spawned <- err
		}
		spawn()
		if err := <-spawned; !errors.Is(err, world.ErrWrongGoroutine) {
			t.Errorf("directly: %v", err)
		}
		s.World().Post(spawn)
		if err := <-spawned; err != nil {
			t.Errorf("through Post: %v", err)
		}
	})
}
