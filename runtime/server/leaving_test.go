package server_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestEachWayToLeaveGivesItsReasonAndCleansUp(t *testing.T) {
	for name, test := range map[string]struct {
		leave func(*Match, *client.Client)
		// onServer is the reason that OnLeave must be given.
		onServer protocol.Code
		// onClient is the error that the client must end with.
		onClient protocol.Code
	}{
		"close": {
			leave:    func(m *Match, c *client.Client) { m.Must(c.Close()) },
			onServer: protocol.Left,
			onClient: protocol.Left,
		},
		"kick": {
			leave:    func(m *Match, c *client.Client) { m.Must(m.Server.Kick(PeerOf(c), "rude")) },
			onServer: protocol.Kicked,
			onClient: protocol.Kicked,
		},
		"drop": {
			leave:    func(m *Match, c *client.Client) { m.Net.Drop(c) },
			onServer: protocol.ConnectionLost,
			onClient: protocol.ConnectionLost,
		},
		"outage": {
			leave:    func(m *Match, c *client.Client) { m.Net.SetLink(c, nettest.Link{CutUp: true, CutDown: true}) },
			onServer: protocol.TimedOut,
			onClient: protocol.TimedOut,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var reason error
			m := NewMatch(t, server.Config{OnLeave: func(_ *world.World, _ world.Peer, why error) { reason = why }})
			departing := m.Join(nettest.Link{Delay: 30 * time.Millisecond, Loss: 0.2})
			remaining := m.Join(RoughLink())
			avatar := m.Spawn(PeerOf(departing))
			house := m.Spawn(PeerOf(departing))
			m.Must(house.Keep())
			m.Net.Advance(2 * time.Second)
			Expect(t, "peers before", len(slices.Collect(remaining.World().Peers())), 2)

			test.leave(m, departing)
			m.Net.Advance(12 * time.Second)
			m.Settle()
			ExpectError(t, "OnLeave", reason, test.onServer)
			ExpectError(t, "the client's error", departing.Err(), test.onClient)
			Expect(t, "the avatar lives", CopyOn(remaining, avatar).Alive(), false)
			Expect(t, "the house lives", CopyOn(remaining, house).Alive(), true)
			Expect(t, "its owner", CopyOn(remaining, house).Owner(), world.Server)
			peers := slices.Collect(remaining.World().Peers())
			Expect(t, "peers after", fmt.Sprint(peers), fmt.Sprint([]world.Peer{PeerOf(remaining)}))
		})
	}
}

func TestAKicksReasonOvertakesALargeMessage(t *testing.T) {
	m := NewMatch(t, server.Config{Budget: 1000})
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond})
	for range 50 {
		m.Spawn(world.Server, BagChannel.With(Bag{Items: make([]int32, 2000)}))
	}
	m.Net.Advance(time.Second)
	m.Must(m.Server.Kick(PeerOf(c), "too\nrude"))
	m.Net.Advance(SnapshotInterval)
	if refusal, ok := errors.AsType[*protocol.Refusal](c.Err()); !ok || refusal.Reason != "too rude" {
		t.Errorf("got %v", c.Err())
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	var leftAt time.Time
	var reason error
	var m *Match
	m = NewMatch(t, server.Config{Timeout: 5 * time.Second, OnLeave: func(_ *world.World, _ world.Peer, why error) {
		leftAt = m.Net.Now()
		reason = why
	}})
	e := m.Spawn(world.Server, BagChannel.With(Bag{}), ScoreChannel.With(Score{}))
	m.Step = func() {
		BagChannel.Get(e).Items = append(make([]int32, 1999), int32(m.World.Tick()))
		ScoreChannel.Get(e).Points++
	}
	hung := m.Join(nettest.Link{})
	blocked := m.Join(nettest.Link{})
	healthy := m.Join(nettest.Link{})
	updates := 0
	BagChannel.Watch(healthy.World(), func(world.Entity, *Bag, *Bag) { updates++ })
	m.Net.Advance(SnapshotInterval)
	start := m.Net.Now()
	ticks := m.Server.Stats().Ticks
	updates = 0

	m.Net.Pause(hung, true)
	m.Net.Advance(6 * time.Second)
	ExpectError(t, "a hung client", reason, protocol.TimedOut)
	Expect(t, "dropped after", leftAt.Sub(start).Round(200*time.Millisecond), 5*time.Second)

	m.Net.Intercept(func(p *nettest.Packet) bool { return p.Client != blocked || !p.Stream })
	m.Net.Advance(6 * time.Second)
	ExpectError(t, "a client that acknowledges datagrams only", reason, protocol.TooSlow)

	Expect(t, "ticks", m.Server.Stats().Ticks-ticks, 12*60)
	Expect(t, "the healthy client's updates", updates, 12*20)
	Expect(t, "peers left", len(m.Server.Stats().Peers), 1)
}

func TestClosingTheServerTellsEveryone(t *testing.T) {
	var left []world.Peer
	onLeave := func(_ *world.World, peer world.Peer, _ error) { left = append(left, peer) }
	m := NewMatch(t, server.Config{OnLeave: onLeave})
	host, err := m.Server.Local("")
	m.Must(err)
	c := m.Join(nettest.Link{Delay: 10 * time.Millisecond})
	m.Step = func() { m.Must(m.Server.Close()) }
	m.Await(c, client.Disconnected)
	ExpectError(t, "the client's error", c.Err(), protocol.ServerClosed)
	Expect(t, "who left", fmt.Sprint(left), fmt.Sprint([]world.Peer{PeerOf(c), host}))
}

func TestAClientThatFallsBehindOnRPCsIsDropped(t *testing.T) {
	m := NewMatch(t, server.Config{Budget: 1000})
	c := m.Join(nettest.Link{})
	for range 100 {
		_ = TellRPC.Broadcast(m.World, Tell{Text: strings.Repeat("x", 100_000)})
	}
	m.Await(c, client.Disconnected)
	ExpectError(t, "its error", c.Err(), protocol.TooSlow)
}
