//go:build linux

package main

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

// dialerNetwork is a [session.Network] that only dials.
type dialerNetwork struct {
	session.Network
	dialer transport.Dialer
}

func (n dialerNetwork) Dial(string) transport.Dialer { return n.dialer }

// playRooms runs two rooms in virtual time, and returns the server's work over testSeconds after all have joined.
func playRooms(t *testing.T, join joinFunc) (work map[string]float64) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // Every goroutine must have ended by then, or synctest fails the test.
		var meter match.Meter
		rooms, err := newRoomServer(&meter)
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		dialer := &lossyDialer{Listener: new(memory.Listener)}
		go func() { _ = rooms.Run(ctx, dialer.Listener) }()
		var frames []func(time.Time)
		for range 2 * roomSeats {
			frames = append(frames, join(dialer))
		}

		run := func(seconds int) map[string]float64 {
			for range seconds * tickRate {
				time.Sleep(bot.Tick)
				synctest.Wait()
				for _, frame := range frames {
					frame(time.Now())
				}
			}
			counts := rooms.Stats().Kinds[0]
			return map[string]float64{
				"commands on time": float64(meter.Read().Commands),
				"datagrams up":     float64(dialer.sent),
				"bytes up":         float64(counts.BytesReceived),
				"bytes down":       float64(counts.BytesSent),
			}
		}
		before := run(3)
		work = run(testSeconds)
		for name := range work {
			work[name] -= before[name]
		}
	})
	return work
}

func TestBotsCostARoomWhatRealClientsDo(t *testing.T) {
	game := newScene(roomsScene).game
	withBots := playRooms(t, func(dialer transport.Dialer) func(time.Time) {
		b, err := game.Join(dialer)
		must(t, err)
		return b.Update
	})
	withClients := playRooms(t, func(dialer transport.Dialer) func(time.Time) {
		whole := session.Game{Protocol: match.Protocol, Client: client.Config{Input: match.SteerOwnBody}}
		options := session.Options{Network: dialerNetwork{dialer: dialer}}
		c, err := room.Join(whole, "server", room.QuickPlay(roomKind, nil), options)
		must(t, err)
		return c.Update
	})
	for figure, want := range withClients {
		t.Logf("%s: %.0f with bots, %.0f with real clients", figure, withBots[figure], want)
		if want == 0 || math.Abs(withBots[figure]-want) > 0.03*want {
			t.Errorf("%s differs by more than 3%%", figure)
		}
	}
}
