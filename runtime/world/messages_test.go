package world_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAMessageArrivesAfterEarlierChangesToItsEntity(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{Budget: 2000})
	c := m.Join(RoughLink())
	e := m.Spawn(world.Server,
		edges.CounterChannel.With(edges.Counter{}),
		edges.SlowCounterChannel.With(edges.SlowCounter{}),
	)
	heard := 0
	check := func(e world.Entity, n int32) {
		heard++
		quick := edges.CounterChannel.Get(e).N
		slow := edges.SlowCounterChannel.Get(e).N
		if int32(quick) < n || slow < n {
			t.Errorf("the message for %d found %v and %d", n, quick, slow)
		}
	}
	log := world.NewLog(TerrainRPC, DigRPC)
	edges.CountedRPC.Handle(c.World(), func(call world.Call, counted edges.Counted) { check(call.Entity, counted.N) })
	m.Must(log.Follow(c.World(), nil, func(e world.Entity, dig Dig) { check(e, int32(dig.Depth)) }))
	for n := range int32(200) {
		edges.CounterChannel.Get(e).N = float32(n)
		edges.SlowCounterChannel.Get(e).N = n
		if n%2 == 0 {
			m.Must(edges.CountedRPC.SendAbout(e, edges.Counted{N: n}))
		} else {
			m.Must(log.Append(e, Dig{Depth: uint32(n)}))
		}
		m.Net.Advance(3 * SnapshotInterval)
	}
	m.Settle()
	Expect(t, "messages", heard, 200)
	Expect(t, "where it is drawn at rest", edges.CounterChannel.View(CopyOn(c, e)).N, 199)
}

func TestReliableMessagesRunOnceAndInOrder(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		var up, down []int32
		SayRPC.Handle(m.World, func(call world.Call, say Say) {
			Expect(m.T, "the sender", call.From, player.Local())
			up = append(up, say.N)
			m.Must(TellRPC.Send(m.World, Tell{N: say.N}, call.From))
		})
		TellRPC.Handle(player, func(call world.Call, tell Tell) {
			Expect(m.T, "the sender", call.From, world.Server)
			down = append(down, tell.N)
		})
		for n := range int32(2000) {
			m.Must(SayRPC.Send(player, Say{N: n}))
			if n < 100 {
				m.Net.Advance(10 * time.Millisecond)
			}
		}
		m.Net.Advance(10 * time.Second)
		if !slices.Equal(up, UpTo(2000)) || !slices.Equal(down, UpTo(2000)) {
			m.T.Errorf("%d went up and %d came down", len(up), len(down))
		}
	})
}

func TestUnreliableMessagesRunAtMostOnce(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{Delay: 30 * time.Millisecond, Loss: 0.2, Duplicate: 0.5, Reorder: 0.2})
	up := map[int32]int{}
	down := map[int32]int{}
	PingRPC.Handle(m.World, func(_ world.Call, ping Ping) { up[ping.N]++ })
	FlashRPC.Handle(c.World(), func(_ world.Call, flash Flash) { down[flash.N]++ })
	for n := range int32(500) {
		m.Must(errors.Join(PingRPC.Send(c.World(), Ping{N: n}), FlashRPC.Broadcast(m.World, Flash{N: n})))
		m.Net.Advance(SnapshotInterval)
	}
	for name, counts := range map[string]map[int32]int{"up": up, "down": down} {
		for n, count := range counts {
			Expect(t, fmt.Sprint(name, n), count, 1)
		}
		if len(counts) < 350 || len(counts) > 450 {
			t.Errorf("%s: %d of 500 arrived at 20%% loss", name, len(counts))
		}
	}
}

func TestSendBroadcastAndSendAboutReachTheirRecipientsOnly(t *testing.T) {
	var hidden world.Peer
	relevance := func(viewer world.Peer, _ world.Entity) bool { return viewer != hidden }
	m := NewMatch(t, server.Config{Relevance: relevance})
	host, _ := m.Server.Local("")
	a := m.Join(RoughLink())
	b := m.Join(RoughLink())
	hidden = PeerOf(b)
	heard := map[world.Peer]string{}
	for _, w := range []*world.World{m.World, a.World(), b.World()} {
		TellRPC.Handle(w, func(_ world.Call, tell Tell) { heard[w.Local()] += tell.Text + " " })
	}
	m.Must(errors.Join(
		TellRPC.Send(m.World, Tell{Text: "nobody"}),
		TellRPC.Send(m.World, Tell{Text: "chosen"}, host, PeerOf(b)),
		TellRPC.Broadcast(m.World, Tell{Text: "all"}),
		TellRPC.SendAbout(m.Spawn(world.Server), Tell{Text: "about"}),
	))
	ExpectError(t, "a peer that is not there", TellRPC.Send(m.World, Tell{}, 99), world.ErrUnknownPeer)
	m.Net.Advance(3 * time.Second)
	Expect(t, "the host", heard[host], "chosen all about ")
	Expect(t, "a", heard[PeerOf(a)], "all about ")
	Expect(t, "b", heard[PeerOf(b)], "chosen all ")
}

func TestAMessageAboutAnEntityFollowsItsSpawnAndNeverReachesALaterEntity(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(RoughLink())
	var heard []int32
	TellRPC.Handle(c.World(), func(call world.Call, tell Tell) {
		heard = append(heard, tell.N)
		Expect(t, "the entity's own number", ScoreChannel.Get(call.Entity).Points, int64(tell.N))
	})
	SayRPC.Handle(m.World, func(call world.Call, say Say) {
		Expect(t, "the entity's own number, on the server", ScoreChannel.Get(call.Entity).Points, int64(say.N))
	})
	ScoreChannel.Watch(c.World(), func(e world.Entity, old, cur *Score) {
		if old == nil {
			m.Must(SayRPC.SendAbout(e, Say{N: int32(cur.Points)}))
		}
	})
	// Each entity lives for two snapshots, so a later entity reuses its slot and its memory.
	for n := range int32(100) {
		e := m.Spawn(PeerOf(c), ScoreChannel.With(Score{Points: int64(n)}))
		m.Must(TellRPC.SendAbout(e, Tell{N: n}))
		m.Net.Advance(2 * SnapshotInterval)
		m.Must(errors.Join(TellRPC.SendAbout(e, Tell{N: -1}), e.Despawn()))
	}
	m.Settle()
	if !slices.Equal(heard, UpTo(100)) {
		t.Errorf("heard %v", heard)
	}
	if m.Server.Stats().Refusals[protocol.UnknownEntity] == 0 {
		t.Error("no message arrived after its entity had gone")
	}
	m.TakeReports()
}

func TestRefusedMessagesAreCountedAndNamed(t *testing.T) {
	for code, send := range map[protocol.Code]func(m *Match, player *world.World) error{
		protocol.NoHandler: func(_ *Match, player *world.World) error { return MoveRPC.Send(player, Move{}) },
		protocol.Invalid:   func(_ *Match, player *world.World) error { return PokeRPC.Send(player, Poke{Who: 13}) },
		protocol.RateLimited: func(_ *Match, player *world.World) (err error) {
			for range 6 {
				err = errors.Join(err, PokeRPC.Send(player, Poke{Who: 1}))
			}
			return err
		},
		protocol.NotOwner: func(_ *Match, player *world.World) error {
			return PokeRPC.SendAbout(player.Root(), Poke{Who: 1})
		},
	} {
		t.Run(string(code), func(t *testing.T) {
			EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
				PokeRPC.Handle(m.World, func(_ world.Call, poke Poke) { Expect(m.T, "who", poke.Who, 1) })
				m.Must(send(m, player))
				m.Net.Advance(3 * time.Second)
				Expect(m.T, "counted", m.Server.Stats().Refusals[code], 1)
				errs := m.TakeReports()
				if len(errs) != 1 || !errors.Is(errs[0], code) || strings.Contains(errs[0].Error(), "secret") {
					m.T.Errorf("the sender was told %v", errs)
				}
			})
		})
	}
}

func TestTagsAreCheckedBeforeTheHandler(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	PokeRPC.Handle(m.World, func(_ world.Call, poke Poke) { t.Errorf("handled %+v", poke) })
	m.Must(PokeRPC.Send(c.World(), Poke{}))
	m.Must(PokeRPC.Send(c.World(), Poke{Who: 1, Force: float32(math.NaN())}))
	m.Net.Advance(time.Second)
	got := fmt.Sprint(m.TakeReports())
	if !strings.Contains(got, "testgame.Poke: INVALID: Who: must not be zero") || !strings.Contains(got, "Force") {
		t.Errorf("the sender was told %s", got)
	}
}

func TestMistakesOfTheSenderAreReturned(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Dial(nettest.Link{}, client.Config{})
	w := c.World()
	ExpectError(t, "before it is connected", SayRPC.Send(w, Say{}), protocol.NotConnected)
	m.Await(c, client.Connected)
	ExpectError(t, "to clients, from a client", TellRPC.Broadcast(w, Tell{}), protocol.WrongDirection)
	ExpectError(t, "to the server, to a peer", SayRPC.Send(m.World, Say{}, PeerOf(c)), protocol.WrongDirection)
	ExpectError(t, "over its len", PingRPC.Send(w, Ping{Padding: make([]byte, 2001)}), wire.ErrTooLong)
	ExpectError(t, "over a datagram", PingRPC.Send(w, Ping{Padding: make([]byte, 1001)}), protocol.TooLarge)
	tooLarge := Say{Text: strings.Repeat("x", protocol.MaxPayload)}
	ExpectError(t, "over a message", SayRPC.Send(w, tooLarge), protocol.TooLarge)
	var err error
	for i := 0; err == nil && i < 10; i++ {
		err = SayRPC.Send(w, Say{Text: strings.Repeat("x", protocol.MaxPayload-20)})
	}
	ExpectError(t, "over the queue", err, protocol.QueueFull)
	heard := 0
	SayRPC.Handle(m.World, func(world.Call, Say) { heard++ })
	m.Net.Advance(2 * time.Second)
	Expect(t, "large messages that were accepted and arrived", heard, 5)
}

func TestAHandlersPanicDoesNotEndTheMatch(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		AskRPC.Handle(m.World, func(_ world.Call, ask Ask) (Answer, error) { return Answer{N: 6 / ask.N}, nil })
		bad := AskRPC.Call(player, Ask{})
		good := AskRPC.Call(player, Ask{N: 3})
		m.Must(m.Net.Until(time.Minute, good.Done))
		_, err := bad.Result()
		Expect(m.T, "what the caller learns", err.Error(), "testgame.Ask: INTERNAL")
		if errs := m.TakeReports(); len(errs) != 1 || !strings.Contains(errs[0].Error(), "divide by zero") {
			m.T.Errorf("reported %v", errs)
		}
		answer, _ := good.Result()
		Expect(m.T, "the next answer", answer.N, 2)
	})
}

func TestWhatIsSentBeforeCloseArrives(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond})
	heard := 0
	SayRPC.Handle(m.World, func(world.Call, Say) { heard++ })
	m.Must(errors.Join(SayRPC.Send(c.World(), Say{}), c.Close()))
	m.Net.Advance(time.Second)
	Expect(t, "heard", heard, 1)
}

func TestACallNamesItsEntityThoughValidationDespawnedIt(t *testing.T) {
	type poke struct{}
	layout := wire.EmptyLayout[poke]()
	pokes := world.NewMessage(protocol.RPC{Name: "Poke"}, layout)
	s := serverWith(t, pokes)
	player, err := s.Local("")
	ExpectError(t, "Local", err, nil)
	e, err := s.World().Spawn(player)
	ExpectError(t, "Spawn", err, nil)
	var subject world.Entity
	pokes.Handle(s.World(), func(call world.Call, _ poke) { subject = call.Entity })

	ExpectError(t, "SendAbout", pokes.SendAbout(e, poke{}), nil)
	// Check stands for a Validate method that calls back into the world.
	layout.Check = func(*wire.Packer, *poke) { ExpectError(t, "Despawn", e.Despawn(), nil) }
	s.Tick()
	Expect(t, "the subject", subject, e)
	Expect(t, "the subject is alive", subject.Alive(), false)
}
