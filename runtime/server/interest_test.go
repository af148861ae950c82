package server_test

import (
	"fmt"
	"math"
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

// newInterestMatch returns a match with spatial interest, a client, and the client's entity at the origin.
func newInterestMatch(t *testing.T, config server.Config) (*Match, *client.Client, world.Entity) {
	config.Interest = InterestWithin90()
	m := NewMatch(t, config)
	c := m.Join(nettest.Link{})
	return m, c, m.Spawn(PeerOf(c), BodyAt(0))
}

// sees waits long enough for the server to check every distance again. It then reports, for each entity,
// whether the client has that entity, as text such as "true false".
func sees(m *Match, c *client.Client, entities ...world.Entity) string {
	m.Net.Advance(8 * SnapshotInterval)
	var has []bool
	for _, e := range entities {
		has = append(has, CopyOn(c, e).Alive())
	}
	return strings.Trim(fmt.Sprint(has), "[]")
}

func TestAnEntityIsSeenWithinTheRadiusAndKeptWithinTheMargin(t *testing.T) {
	for _, whoMoves := range []string{"the entity", "the player"} {
		m, c, avatar := newInterestMatch(t, server.Config{})
		e := m.Spawn(world.Server, BodyAt(500))
		for _, step := range []struct {
			distance float32
			want     string
		}{
			{500, "false"}, {91, "false"}, {89, "true"}, {98, "true"},
			{100, "false"}, {98, "false"}, {0, "true"}, {-1000, "false"},
		} {
			if whoMoves == "the entity" {
				BodyChannel.Get(e).Pos.X = step.distance
			} else {
				BodyChannel.Get(avatar).Pos.X = 500 - max(step.distance, -400)
			}
			Expect(t, fmt.Sprintf("%s moves to %v apart", whoMoves, step.distance), sees(m, c, e), step.want)
		}
		m.Settle()
	}
}

func TestSpawnsAndJumpsDoNotWaitForAScan(t *testing.T) {
	m, c, avatar := newInterestMatch(t, server.Config{})
	far := m.Spawn(world.Server, BodyAt(500))
	for i := range 8 {
		place := float32(500 * (i % 2))
		BodyChannel.Get(avatar).Pos.X = place
		spawned := m.Spawn(world.Server, BodyAt(place))
		m.Net.Advance(SnapshotInterval + time.Millisecond)
		Expect(t, "the new entity is seen", CopyOn(c, spawned).Alive(), true)
		Expect(t, "the entity at 500 is seen", CopyOn(c, far).Alive(), place == 500)
	}
}

func TestDistantEntitiesAreSentLessOften(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	entities := []world.Entity{
		m.Spawn(world.Server, BodyAt(29)),
		m.Spawn(world.Server, BodyAt(59)),
		m.Spawn(world.Server, BodyAt(89)),
	}
	updates := map[world.ID]int{}
	m.Step = func() {
		for _, e := range entities {
			BodyChannel.Get(e).Yaw++
		}
	}
	m.Net.Advance(time.Second)
	BodyChannel.Watch(c.World(), func(e world.Entity, _, _ *Body) { updates[e.ID()]++ })
	m.Net.Advance(40 * SnapshotInterval)
	for i, want := range []int{40, 20, 10} {
		Expect(t, fmt.Sprint("updates at level of detail ", i), updates[entities[i].ID()], want)
	}
	m.Settle()
}

func TestADistantEntityStillMovesEvenlyAndStopsInPlace(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	e := m.Spawn(world.Server, PoseChannel.With(Pose{X: 70}))
	m.Step = func() { PoseChannel.Get(e).X += 0.024 }
	m.Net.Advance(2 * time.Second)
	frames := DrawPoses(m, c, e, 2*time.Second)
	for i := 1; i < len(frames); i++ {
		ExpectNear(t, "the move in a frame", frames[i].X-frames[i-1].X, 0.01, 0.002)
	}
	m.Step = func() {}
	m.Net.Advance(time.Second)
	ExpectNear(t, "at rest", PoseChannel.View(CopyOn(c, e)).X, PoseChannel.Get(e).X, 0.001)
}

func TestEntitiesWithNoPositionOrAlwaysRelevantAreSeenByEveryone(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	placeless := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	boss := m.Spawn(world.Server, BodyAt(900))
	later := m.Spawn(world.Server)
	m.Must(boss.AlwaysRelevant(true))
	Expect(t, "at first", sees(m, c, placeless, boss, later), "true true true")
	newcomer := m.Join(nettest.Link{})
	placed := m.Spawn(world.Server, BodyAt(0))
	Expect(t, "for a player who owns nothing", sees(m, newcomer, placeless, boss, placed), "true true false")
	m.Must(boss.AlwaysRelevant(false))
	m.Must(BodyChannel.Set(later, Body{Pos: Vec{Z: 900}}))
	Expect(t, "afterwards", sees(m, c, placeless, boss, later), "true false false")
}

func TestAPlayerSeesFromWhatTheyOwnOrFromAFocus(t *testing.T) {
	m, c, avatar := newInterestMatch(t, server.Config{})
	home := m.Spawn(world.Server, BodyAt(10))
	away := m.Spawn(world.Server, BodyAt(510))
	camera := m.Spawn(world.Server, BodyAt(500))
	m.Must(camera.SetOwner(PeerOf(c)))
	Expect(t, "owning both", sees(m, c, home, away), "true true")
	m.Must(camera.SetOwner(world.Server))
	Expect(t, "owning one", sees(m, c, home, away), "true false")
	m.Must(m.World.Focus(PeerOf(c), camera))
	Expect(t, "with a focus", sees(m, c, home, away, avatar), "false true true")
	m.Must(camera.Despawn())
	Expect(t, "once that has gone", sees(m, c, home, away), "true false")
	m.Must(avatar.Despawn())
	Expect(t, "with nothing left", sees(m, c, home, away), "true false")
	ExpectError(t, "a dead focus", m.World.Focus(PeerOf(c), camera), world.ErrDead)
	ExpectError(t, "a stranger", m.World.Focus(99, home), world.ErrUnknownPeer)
	ExpectError(t, "on a client", c.World().Focus(PeerOf(c)), world.ErrNotServer)
}

func TestVisibilityRulesRunOnlyForNearbyEntities(t *testing.T) {
	var cloaked, far world.Entity
	m, c, _ := newInterestMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool {
		if e == far {
			t.Error("Relevance was asked about what is far")
		}
		return e != cloaked
	}})
	shown := false
	m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return shown }))
	far = m.Spawn(world.Server, BodyAt(500))
	cloaked = m.Spawn(world.Server, BodyAt(10))
	dealer := m.Spawn(world.Server, BodyAt(10), HandChannel.With(Hand{}))
	Expect(t, "the entities at first", sees(m, c, cloaked, dealer), "false true")
	Expect(t, "the hand at first", HandChannel.Get(CopyOn(c, dealer)) != nil, false)
	was := cloaked
	cloaked = world.Entity{}
	shown = true
	Expect(t, "the entities afterwards", sees(m, c, was, dealer), "true true")
	Expect(t, "the hand afterwards", HandChannel.Get(CopyOn(c, dealer)) != nil, true)
}

func TestAPlayerCannotRequestAnEntityThatHasMovedOutOfRange(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{AllowTransfer: func(world.Peer, world.Entity) error { return nil }})
	e := m.Spawn(world.Server, BodyAt(10), BoardChannel.With(Board{}))
	m.Net.Advance(time.Second)
	BodyChannel.Get(e).Pos.X = 500
	request := CopyOn(c, e).RequestOwnership()
	m.Must(m.Net.Until(time.Second, request.Done))
	_, err := request.Result()
	ExpectError(t, "the request", err, protocol.UnknownEntity)
}

func TestIdleEntitiesInAndOutOfViewCostNoBytes(t *testing.T) {
	sent := func(entities int) uint64 {
		m, _, _ := newInterestMatch(t, server.Config{})
		for i := range entities {
			m.Spawn(world.Server, BodyAt(float32(i%200)))
		}
		m.Net.Advance(3 * time.Second)
		before := m.Server.Stats().BytesSent
		m.Net.Advance(time.Second)
		Expect(t, "pending", m.Server.Stats().Peers[0].Pending, 0)
		return m.Server.Stats().BytesSent - before
	}
	Expect(t, "bytes with 2,000 idle entities", sent(2000), sent(0))
}

func TestTheRootIsSeenWhateverItsPosition(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	m.Must(BodyChannel.Set(m.World.Root(), Body{Pos: Vec{X: 900}}))
	m.Join(nettest.Link{})
	m.Settle()
	Expect(t, "its place", ValueOn(m, c, BodyChannel, m.World.Root()).Pos.X, 900)
}

func TestAPositionThatWasNeverSentDoesNotAffectInterest(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	e := m.Spawn(world.Server, DriftChannel.With(Drift{X: 10}))
	m.Net.Advance(SnapshotInterval + time.Millisecond)
	DriftChannel.Get(e).X = 500
	m.Must(ScoreChannel.Set(e, Score{}))
	m.Net.Advance(SnapshotInterval)
	DriftChannel.Get(e).X = 10
	Expect(t, "seen", sees(m, c, e), "true")
}

func TestAnRPCAboutAnEntityThatHasJustComeIntoRangeArrives(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	told := 0
	TellRPC.Handle(c.World(), func(world.Call, Tell) { told++ })
	for range 8 {
		e := m.Spawn(world.Server, BodyAt(500))
		m.Net.Advance(5 * SnapshotInterval)
		BodyChannel.Get(e).Pos.X = 60
		m.Must(TellRPC.SendAbout(e, Tell{}))
	}
	m.Settle()
	Expect(t, "messages", told, 8)
}

func TestAPlayerWithManyEntitiesSeesAroundEachCluster(t *testing.T) {
	m, c, _ := newInterestMatch(t, server.Config{})
	for i := range 600 {
		m.Spawn(PeerOf(c), BodyAt(float32(i%3*400+i%7)))
	}
	// The camps are at 0, 400 and 800.
	nearSecond := m.Spawn(world.Server, BodyAt(450))
	between := m.Spawn(world.Server, BodyAt(600))
	nearThird := m.Spawn(world.Server, BodyAt(750))
	Expect(t, "seen", sees(m, c, nearSecond, between, nearThird), "true false true")
}

func TestABadInterestConfigIsRefusedByName(t *testing.T) {
	positions := InterestWithin90().Positions
	for want, interest := range map[string]server.Interest{
		"no Positions":  {Radius: 10},
		"Radius is 0":   {Positions: positions},
		"Radius is NaN": {Positions: positions, Radius: float32(math.NaN())},
		"Margin is -1":  {Positions: positions, Radius: 10, Margin: -1},
		"Full is 8":     {Positions: positions, Radius: 10, Full: 8, Half: 4},
		"Positions[0]":  {Positions: []world.Position{{}}, Radius: 10},
	} {
		_, err := server.New(Protocol, server.Config{Interest: interest})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
