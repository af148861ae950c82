package server_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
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

func TestWhatWasSentArrivesBeforeTheServerHangsUp(t *testing.T) {
	for name, hangUp := range map[string]func(*Match, world.Peer) error{
		"Kick":  func(m *Match, peer world.Peer) error { return m.Server.Kick(peer, "bye") },
		"Close": func(m *Match, _ world.Peer) error { return m.Server.Close() },
	} {
		for _, when := range []string{"between ticks", "in Step", "in a watcher", "behind a large message"} {
			t.Run(name+" "+when, func(t *testing.T) {
				hidden := world.Entity{}
				relevance := func(_ world.Peer, e world.Entity) bool { return e != hidden }
				m := NewMatch(t, server.Config{Relevance: relevance})
				c := m.Join(SteadyLink())
				hero := m.Spawn(PeerOf(c), ScoreChannel.With(Score{}))
				secret := m.Spawn(world.Server, ScoreChannel.With(Score{}))
				var heard []string
				TellRPC.Handle(c.World(), func(call world.Call, tell Tell) {
					if score := ScoreChannel.Get(call.Entity); score != nil {
						heard = append(heard, fmt.Sprint(tell.Text, " ", score.Points))
					}
				})
				followed := FollowTerrain(m, c.World())
				truth := FollowTerrain(m, m.World)
				var reply world.Reply[Answer]
				AskRPC.HandleAsync(m.World, func(_ world.Call, _ Ask, r world.Reply[Answer]) { reply = r })
				asked := AskRPC.Call(c.World(), Ask{})
				m.Settle()
				// finish changes the world, sends one of each kind of message and hangs up, all within one tick.
				finish := sync.OnceFunc(func() {
					hidden = secret
					ScoreChannel.Get(secret).Points = 666
					ScoreChannel.Get(hero).Points = 3
					trophy := m.Spawn(world.Server, ScoreChannel.With(Score{Points: 4}))
					m.Must(errors.Join(
						TellRPC.SendAbout(hero, Tell{Text: "hero"}),
						TellRPC.SendAbout(secret, Tell{Text: "secret"}),
						TellRPC.SendAbout(trophy, Tell{Text: "trophy"}),
						world.NewLog(TerrainRPC, DigRPC).Append(m.World.Root(), Dig{Depth: 5}),
						reply.Send(Answer{N: 6}),
						hangUp(m, PeerOf(c)),
					))
					// This call may fail, because the hero may have been despawned when its owner left.
					_ = TellRPC.SendAbout(hero, Tell{Text: "too late"})
				})
				switch when {
				case "in Step":
					m.Step = finish
				case "in a watcher":
					BodyChannel.Watch(m.World, func(world.Entity, *Body, *Body) { finish() })
					m.Spawn(world.Server, BodyAt(0))
				case "behind a large message":
					m.ClogStream()
					fallthrough
				default:
					finish()
				}
				m.Await(c, client.Disconnected)
				Expect(t, "messages", strings.Join(heard, ", "), "hero 3, trophy 4")
				Expect(t, "the log", followed.ByEntity[1], truth.ByEntity[1])
				Expect(t, "the hidden entity", CopyOn(c, secret).Alive(), false)
				answer, err := asked.Result()
				Expect(t, "the reply", fmt.Sprint(answer, err), "{6} <nil>")
			})
		}
	}
}

func TestCloseSendsTheFinalStateAndTheHostsOwnMessages(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	host, err := m.Server.Local("")
	m.Must(err)
	heard := 0
	TellRPC.Handle(m.World, func(world.Call, Tell) { heard++ })
	m.Must(ScoreChannel.Set(m.World.Root(), Score{Points: 1}))
	m.Settle()
	var watched int64
	ScoreChannel.Watch(m.World, func(_ world.Entity, _, cur *Score) { watched = cur.Points })
	ScoreChannel.Get(m.World.Root()).Points = 2
	m.Must(errors.Join(TellRPC.Send(m.World, Tell{}, host), m.Server.Close()))
	m.Await(c, client.Disconnected)
	Expect(t, "the final score", ScoreChannel.Get(c.World().Root()).Points, 2)
	Expect(t, "the score that the host's watcher heard", watched, 2)
	Expect(t, "the host's messages", heard, 1)
}

func TestAMessageFromOnJoinArrivesBeforeAKickFromOnJoin(t *testing.T) {
	var m *Match
	m = NewMatch(t, server.Config{OnJoin: func(w *world.World, peer world.Peer) error {
		return errors.Join(TellRPC.Send(w, Tell{Text: "banned"}, peer), m.Server.Kick(peer, ""))
	}})
	c := m.Dial(SteadyLink(), client.Config{})
	heard := ""
	TellRPC.Handle(c.World(), func(_ world.Call, tell Tell) { heard = tell.Text })
	m.Await(c, client.Disconnected)
	Expect(t, "the message", heard, "banned")
	ExpectError(t, "the end", c.Err(), protocol.Kicked)
}

func TestTheLastMessageBeforeAKickUsesCurrentPositions(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	leaving := m.Spawn(world.Server, BodyAt(5))
	coming := m.Spawn(world.Server, BodyAt(900))
	m.Settle()
	var about []world.ID
	TellRPC.Handle(c.World(), func(call world.Call, _ Tell) { about = append(about, call.Entity.ID()) })
	BodyChannel.Get(leaving).Pos.X = 900
	BodyChannel.Get(coming).Pos.X = 5
	m.Must(errors.Join(
		TellRPC.SendAbout(leaving, Tell{}),
		TellRPC.SendAbout(coming, Tell{}),
		m.Server.Kick(PeerOf(c), ""),
	))
	m.Await(c, client.Disconnected)
	Expect(t, "what the messages were about", fmt.Sprint(about), fmt.Sprint([]world.ID{coming.ID()}))
	Expect(t, "the entity that left is seen", CopyOn(c, leaving).Alive(), false)
}

func TestTheLastMessageFindsAReliableChangeInALargeWorld(t *testing.T) {
	m := NewMatch(t, server.Config{})
	spawnCrowd(m, 10_000)
	e := m.Spawn(world.Server, BagChannel.With(Bag{}))
	c := m.Join(nettest.Link{})
	var found int32
	TellRPC.Handle(c.World(), func(world.Call, Tell) { found = BagChannel.Get(CopyOn(c, e)).Coins })
	BagChannel.Get(e).Coins = 7
	m.Must(errors.Join(TellRPC.Broadcast(m.World, Tell{}), m.Server.Kick(PeerOf(c), "")))
	m.Await(c, client.Disconnected)
	Expect(t, "coins", found, 7)
}

func TestKicksAtJoinShareOneTicksWork(t *testing.T) {
	var m *Match
	m = NewMatch(t, server.Config{OnJoin: func(w *world.World, peer world.Peer) error {
		return errors.Join(TellRPC.Send(w, Tell{}, peer), m.Server.Kick(peer, "the match has begun"))
	}})
	spawnCrowd(m, 3000)
	for depth := range uint32(50_000) {
		m.Must(world.NewLog(TerrainRPC, DigRPC).Append(m.World.Root(), Dig{Depth: depth}))
	}
	heard := 0
	for range 100 {
		TellRPC.Handle(m.Dial(nettest.Link{}, client.Config{}).World(), func(world.Call, Tell) { heard++ })
	}
	m.Net.Advance(time.Second)
	if sent := m.Server.Stats().BytesSent; heard != 100 || sent > 200_000 {
		t.Errorf("%d of 100 heard their message, and %d bytes were sent", heard, sent)
	}
}
