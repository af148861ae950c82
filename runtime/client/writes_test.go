package client_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAWriteInsideAHandlerIsKept(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	e := m.Spawn(PeerOf(c), CursorChannel.With(Cursor{}), BodyChannel.With(Body{}))
	m.Step = func() { BodyChannel.Get(e).Yaw++ }
	m.Net.Advance(time.Second)
	TellRPC.Handle(c.World(), func(call world.Call, _ Tell) { CursorChannel.Get(call.Entity).X = 7 })
	m.Must(TellRPC.SendAbout(e, Tell{}))
	m.Net.Advance(time.Second)
	Expect(t, "X", CursorChannel.Get(e).X, 7)
}

func TestWritesPrecedeRPCsAndAllSurviveClose(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond})
	e := m.Spawn(PeerOf(c), LoadoutChannel.With(Loadout{}))
	m.Net.Advance(time.Second)
	var names []string
	SayRPC.Handle(m.World, func(world.Call, Say) { names = append(names, LoadoutChannel.Get(e).Name) })
	LoadoutChannel.Get(CopyOn(c, e)).Name = "new"
	m.Must(SayRPC.Send(c.World(), Say{}))
	m.Net.Advance(time.Second)
	LoadoutChannel.Get(CopyOn(c, e)).Name = "last"
	for range 3 {
		m.Must(SayRPC.Send(c.World(), Say{Text: strings.Repeat("x", 200_000)}))
	}
	m.Must(c.Close())
	m.Net.Advance(time.Second)
	Expect(t, "what the handler saw", fmt.Sprint(names), "[new last last last]")
}

func TestAWriteThatCannotBeSentIsUndone(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	e := m.Spawn(PeerOf(c), LoadoutChannel.With(Loadout{Name: "rifle"}))
	m.Settle()
	LoadoutChannel.Get(CopyOn(c, e)).Name = strings.Repeat("x", 1025)
	m.Net.Advance(SnapshotInterval)
	Expect(t, "the client's value", ValueOn(m, c, LoadoutChannel, e).Name, "rifle")
	if _, reported := errors.AsType[*world.ValueError](errors.Join(m.TakeReports()...)); !reported {
		t.Error("the write was not reported")
	}
}

func TestAClientsRPCArrivesAfterItsEarlierWrites(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	c := m.Join(RoughLink())
	e := m.Spawn(PeerOf(c),
		edges.PaintChannel.With(edges.Paint{}),
		CursorChannel.With(Cursor{}),
		LoadoutChannel.With(Loadout{}),
	)
	m.Settle()
	reliable, unreliable := 0, 0
	SayRPC.Handle(m.World, func(_ world.Call, say Say) {
		reliable++
		coats := edges.PaintChannel.Get(e).Coats
		name := LoadoutChannel.Get(e).Name
		if coats < say.N || len(name) < int(say.N) {
			t.Errorf("call %d found %d coats and a name of %d", say.N, coats, len(name))
		}
	})
	PingRPC.Handle(m.World, func(_ world.Call, ping Ping) {
		unreliable++
		if x := CursorChannel.Get(e).X; int32(x) < ping.N {
			t.Errorf("unreliable call %d found %v", ping.N, x)
		}
	})
	for n := range int32(100) {
		edges.PaintChannel.Get(CopyOn(c, e)).Coats = n
		LoadoutChannel.Get(CopyOn(c, e)).Name = strings.Repeat("x", int(n))
		m.Must(SayRPC.Send(c.World(), Say{N: n}))
		m.Net.Advance(SnapshotInterval)
		CursorChannel.Get(CopyOn(c, e)).X = float32(n)
		m.Must(PingRPC.Send(c.World(), Ping{N: n}))
		m.Net.Advance(SnapshotInterval)
	}
	m.Settle()
	if reliable != 100 || unreliable < 50 {
		t.Errorf("%d reliable and %d unreliable calls ran", reliable, unreliable)
	}
}
