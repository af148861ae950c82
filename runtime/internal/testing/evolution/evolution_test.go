// Package evolution tests that builds with different minor versions of one schema can play together and can open
// each other's saves. The packages v0, v1 and v2 hold the versions 1.0, 1.1 and 1.2 of the schema.
package evolution

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v1 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v1"
	v2 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v2"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

// own returns a channel's value on the entity that the local player owns.
func own[T any](w *world.World, ch *world.Channel[T]) *T {
	for e, v := range ch.All(w) {
		if e.Owner() == w.Local() {
			return v
		}
	}
	return nil
}

// hold returns an Input callback that sets a command to the same value on every tick.
func hold[T any](command *world.Command[T], v T) func(*world.World) {
	return func(w *world.World) {
		for e := range command.Each(w) {
			_ = command.Set(e, v) // The test checks that the command arrives.
		}
	}
}

func TestTheNewestServerServesEveryMinorVersion(t *testing.T) {
	report := func(err error) { t.Error(err) }
	s, err := server.New(v2.Protocol, server.Config{
		OnError: report,
		OnJoin: func(w *world.World, peer world.Peer) error {
			_, err := w.Spawn(peer,
				v2.BodyChannel.With(v2.Body{Secret: 1, Pin: 2}),
				v2.AuraChannel.With(v2.Aura{Colour: 3}),
				v2.LookChannel.With(v2.Look{Hat: 4, Badges: []string{"gold"}}),
				v2.WalkCommand.Attach(),
				v2.AimCommand.Attach(),
			)
			return err
		},
		Step: func(w *world.World) {
			for e, walk := range v2.WalkCommand.Each(w) {
				body := v2.BodyChannel.Get(e)
				body.X = min(body.X+float32(walk.Speed)/8, float32(10*walk.Speed))
				body.Y = min(body.Y+0.1, 5)
				body.Z = min(body.Z+0.3, 6)
			}
		},
	})
	must(t, err)
	network := nettest.ForTest(t, s, 1)
	join := func(p *world.Protocol, input func(*world.World)) *world.World {
		c, err := client.New(p, client.Config{Input: input, OnError: report})
		must(t, err)
		link := nettest.Link{Delay: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2, Reorder: 0.1}
		network.Join(c, link)
		network.Advance(3 * time.Second)
		return c.World()
	}
	w0 := join(v0.Protocol, hold(v0.WalkCommand, v0.Walk{Speed: 1}))
	w1 := join(v1.Protocol, hold(v1.WalkCommand, v1.Walk{Speed: 2}))
	w2 := join(v2.Protocol, hold(v2.WalkCommand, v2.Walk{Speed: 3}))

	heard := map[string]int32{}
	v0.WarnRPC.Handle(w0, func(_ world.Call, m v0.Warn) { heard["0 warn"] = m.Level })
	v1.WarnRPC.Handle(w1, func(_ world.Call, m v1.Warn) { heard["1 warn"] = m.Level })
	v2.WarnRPC.Handle(w2, func(_ world.Call, m v2.Warn) { heard["2 warn"] = m.Level })
	v1.AlarmRPC.Handle(w1, func(_ world.Call, m v1.Alarm) { heard["1 alarm"] = m.Level })
	v2.AlarmRPC.Handle(w2, func(_ world.Call, m v2.Alarm) { heard["2 alarm"] = m.Level })
	must(t, v2.WarnRPC.Broadcast(s.World(), v2.Warn{Level: 7}))
	must(t, v2.AlarmRPC.Broadcast(s.World(), v2.Alarm{Level: 8}))
	if err := v2.AlarmRPC.Send(s.World(), v2.Alarm{}, w0.Local()); !errors.Is(err, protocol.ClientTooOld) {
		t.Errorf("an RPC that the client does not have: got %v", err)
	}

	v2.OrderRPC.Handle(s.World(), func(_ world.Call, order v2.Order) (v2.Bill, error) {
		return v2.Bill{Price: order.Item + order.Count, Tax: 9}, nil
	})
	bill0 := v0.OrderRPC.Call(w0, v0.Order{Item: 10})
	bill1 := v1.OrderRPC.Call(w1, v1.Order{Item: 10, Count: 1})
	bill2 := v2.OrderRPC.Call(w2, v2.Order{Item: 10, Count: 2})
	own(w0, v0.LookChannel).Name = "zero"
	*own(w1, v1.LookChannel) = v1.Look{Name: "one", Hat: 5}
	own(w2, v2.LookChannel).Badges = nil
	network.Advance(5 * time.Second)
	must(t, network.Settle())

	expect(t, "1.0", fmt.Sprint(*own(w0, v0.BodyChannel)), "{10 1}")
	expect(t, "1.1", fmt.Sprint(*own(w1, v1.BodyChannel), *own(w1, v1.AuraChannel)), "{20 1 5} {3}")
	expect(t, "1.2", fmt.Sprint(*own(w2, v2.BodyChannel)), "{30 1 5 2 6}")
	expect(t, "messages", fmt.Sprint(heard), "map[0 warn:7 1 alarm:8 1 warn:7 2 alarm:8 2 warn:7]")
	expect(t, "the reply to 1.0", fmt.Sprint(bill0.Result()), "{10} <nil>")
	expect(t, "the reply to 1.1", fmt.Sprint(bill1.Result()), "{11} <nil>")
	expect(t, "the reply to 1.2", fmt.Sprint(bill2.Result()), "{12 9} <nil>")
	var looks []v2.Look
	for _, look := range v2.LookChannel.All(s.World()) {
		looks = append(looks, *look)
	}
	// An older client's write must leave the fields that it does not know alone.
	expect(t, "the looks", fmt.Sprint(looks), "[{zero 4 [gold]} {one 5 [gold]} { 4 []}]")
}

// newServerFor returns a server of version 1.1 that admits no client older than the given minor version.
func newServerFor(oldestMinor int) (*server.Server, error) {
	oldest := map[string]protocol.Version{"game": {Major: 1, Minor: oldestMinor}}
	return server.New(v1.Protocol, server.Config{Oldest: oldest})
}

func TestAVersionMismatchIsRefusedWithAReasonForThePlayer(t *testing.T) {
	other := func(major int, hashes ...uint64) *world.Protocol {
		return world.NewProtocol(protocol.Package{Name: "game", Major: major, Hashes: hashes})
	}
	for _, test := range []struct {
		client *world.Protocol
		code   protocol.Code
		reason string
	}{
		{
			v2.Protocol, protocol.ServerTooOld,
			"ask its host to update it (game: yours is 1.2.0, and the server's 1.1.0)",
		},
		{v0.Protocol, protocol.ClientTooOld, "update it to 1.1.0 or later"},
		{other(2, 1), protocol.IncompatibleMajor, "an older edition"},
		{other(1, 1, 2), protocol.LayoutMismatch, "package game differs"},
		{other(0, 1), protocol.LayoutMismatch, "package game differs"},
	} {
		s, err := newServerFor(1)
		must(t, err)
		c, err := client.New(test.client, client.Config{})
		must(t, err)
		network := nettest.New(s, 1)
		network.Join(c, nettest.Link{})
		network.Advance(time.Second)
		if !errors.Is(c.Err(), test.code) || !strings.Contains(c.Err().Error(), test.reason) {
			t.Errorf("got %v, want %s and %q", c.Err(), test.code, test.reason)
		}
	}
	if _, err := newServerFor(2); err == nil {
		t.Error("a minimum above the server's own version was accepted")
	}
}
