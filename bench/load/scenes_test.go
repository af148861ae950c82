//go:build linux

package main

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/bench/load/steer"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	testClients = 10
	testSeconds = 4
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lossyDialer dials connections that lose one in 25 of the server's datagrams, and that count the client's datagrams.
type lossyDialer struct {
	*memory.Listener
	sent int
}

func (d *lossyDialer) Dial() transport.Conn { return &lossyConn{Conn: d.Listener.Dial(), dialer: d} }

type lossyConn struct {
	transport.Conn
	dialer   *lossyDialer
	received int
}

func (c *lossyConn) SendDatagram(p []byte) {
	c.dialer.sent++
	c.Conn.SendDatagram(p)
}

func (c *lossyConn) ReceiveDatagram() []byte {
	data := c.Conn.ReceiveDatagram()
	if data == nil {
		return nil
	}
	c.received++
	if c.received%25 == 0 {
		return c.ReceiveDatagram()
	}
	return data
}

// joinFunc connects one player, and returns the player's frame.
type joinFunc func(transport.Dialer) func(now time.Time)

func realClients[T any](
	t *testing.T, protocol *world.Protocol, command *world.Command[T], input func(world.ID, world.Tick) T,
) joinFunc {
	return func(dialer transport.Dialer) func(time.Time) {
		c, err := client.New(protocol, client.Config{Input: func(w *world.World) {
			for e := range command.Each(w) {
				must(t, command.Set(e, input(e.ID(), w.Tick())))
			}
		}})
		must(t, err)
		c.Connect(dialer)
		return c.Update
	}
}

// play runs a scene in virtual time, and returns the server's work over testSeconds after every player has joined.
func play(t *testing.T, s scene, join joinFunc) map[string]float64 {
	dialer := &lossyDialer{Listener: new(memory.Listener)}
	onTime := 0
	host, err := s.serve(dialer.Listener, testClients, &onTime)
	must(t, err)
	var frames []func(time.Time)
	for range testClients {
		frames = append(frames, join(dialer))
	}

	now := time.Unix(0, 0)
	run := func(seconds int) map[string]float64 {
		for range seconds * tickRate {
			now = host.Update(now)
			for _, frame := range frames {
				frame(now)
			}
		}
		stats := host[0].Stats()
		totals := map[string]float64{
			"commands on time": float64(onTime),
			"datagrams up":     float64(dialer.sent),
			"bytes up":         float64(stats.BytesReceived),
			"bytes down":       float64(stats.BytesSent),
			"malformed":        float64(stats.Malformed),
			"refusals":         float64(len(stats.Refusals)),
		}
		for _, peer := range stats.Peers {
			totals["datagrams down"] += float64(peer.Datagrams)
			totals["records"] += float64(peer.Records)
		}
		return totals
	}
	before := run(3)
	work := run(testSeconds)
	for name := range work {
		work[name] -= before[name]
	}
	return work
}

func TestBotsCostTheServerWhatRealClientsDo(t *testing.T) {
	for name, joinReal := range map[string]joinFunc{
		"matches": realClients(t, match.Protocol, match.InputCommand, match.Steer),
		"world":   realClients(t, worldProtocol(), steer.SteerCommand, steer.At),
	} {
		s := newScene(name)
		var bots []*bot.Bot
		got := play(t, s, func(dialer transport.Dialer) func(time.Time) {
			b, err := s.game.Join(dialer)
			must(t, err)
			bots = append(bots, b)
			return b.Update
		})
		for figure, want := range play(t, s, joinReal) {
			t.Logf("%s: %s: %.0f with bots, %.0f with real clients", name, figure, got[figure], want)
			if math.Abs(got[figure]-want) > 0.03*want {
				t.Errorf("%s: %s differs by more than 3%%", name, figure)
			}
		}
		if got["commands on time"] != testClients*testSeconds*tickRate {
			t.Errorf("%s: some of the bots' commands were late", name)
		}
		for _, b := range bots {
			must(t, b.Err())
			if b.Joining() || b.Sent() < testSeconds*tickRate || b.Snapshots() < testSeconds*snapshotRate {
				t.Errorf("%s: a bot sent %d datagrams, and received %d snapshots", name, b.Sent(), b.Snapshots())
			}
		}
	}
}

func TestCommandsThatNeverComeAreNotOnTime(t *testing.T) {
	for _, name := range []string{"matches", "world"} {
		s := newScene(name)
		stopAt := time.Unix(2, 0)
		got := play(t, s, func(dialer transport.Dialer) func(time.Time) {
			b, err := s.game.Join(dialer)
			must(t, err)
			return func(now time.Time) {
				if now.Before(stopAt) {
					b.Update(now)
				}
			}
		})
		if onTime := got["commands on time"]; onTime > 0 {
			t.Errorf("%s: %.0f commands counted as on time", name, onTime)
		}
	}
}
