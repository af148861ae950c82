package world_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAClientsEntityOutlivesAChangeOfChannels(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, BodyChannel.With(Body{}))
	c := m.Join(RoughLink())
	held := CopyOn(c, e)
	BodyChannel.Get(held).Sprite = "knight"
	m.Must(ScoreChannel.Set(e, Score{Target: e.ID()}))
	BodyChannel.Get(e).Yaw = 90
	m.Settle()
	Expect(t, "the handle", CopyOn(c, e), held)
	Expect(t, "the body", *BodyChannel.Get(held), Body{Yaw: 90, Sprite: "knight"})
	target, _ := c.World().Find(ScoreChannel.Get(held).Target)
	Expect(t, "the reference", target, held)
}

func TestTheRootHoldsTheMatchsState(t *testing.T) {
	m := NewMatch(t, server.Config{Setup: func(w *world.World) error {
		return ScoreChannel.Set(w.Root(), Score{Points: 7})
	}})
	c := m.Join(RoughLink())
	Expect(t, "points", ScoreChannel.Get(c.World().Root()).Points, 7)
	ExpectError(t, "despawn", m.World.Root().Despawn(), world.ErrRoot)
	ExpectError(t, "give away", m.World.Root().SetOwner(PeerOf(c)), world.ErrRoot)
}

func TestIterationSurvivesSpawnsAndDespawns(t *testing.T) {
	m := NewMatch(t, server.Config{})
	var all []world.Entity
	for range 5 {
		all = append(all, m.Spawn(world.Server))
	}
	for _, e := range slices.Backward(all) {
		m.Must(ScoreChannel.Set(e, Score{}))
	}
	var visited []world.Entity
	for e := range ScoreChannel.All(m.World) {
		visited = append(visited, e)
		if e == all[1] {
			m.Must(errors.Join(all[1].Despawn(), all[2].Despawn()))
			m.Spawn(world.Server, ScoreChannel.With(Score{}))
			m.Net.Advance(2 * SnapshotInterval)
		}
	}
	if want := []world.Entity{all[0], all[1], all[3], all[4]}; !slices.Equal(visited, want) {
		t.Errorf("visited %v, want %v", visited, want)
	}
	m.Net.Advance(2 * SnapshotInterval)
	successor := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	if all[1].Alive() || all[2].Alive() || ScoreChannel.Get(all[2]) != nil || successor.ID() <= all[4].ID() {
		t.Error("an old handle reaches a new entity")
	}
}

func TestRefusedChangesLeaveNothingBehind(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	e := m.Spawn(world.Server, HeavyChannel.With(Heavy{}))
	m.Settle()
	spawn := func(w *world.World, owner world.Peer, parts ...world.Part) error {
		_, err := w.Spawn(owner, parts...)
		return err
	}
	err := spawn(m.World, world.Server, HeavyChannel.With(Heavy{}), HeavierChannel.With(Heavier{}))
	ExpectError(t, "too large", err, world.ErrTooLarge)
	ExpectError(t, "too large later", HeavierChannel.Set(e, Heavier{}), world.ErrTooLarge)
	err = spawn(m.World, world.Server, BodyChannel.With(Body{}), ScoreChannel.With(Score{Mood: 9}))
	ExpectError(t, "bad enum", err, wire.ErrEnum)
	ExpectError(t, "no such owner", spawn(m.World, 99), world.ErrUnknownPeer)
	ExpectError(t, "on a client", spawn(c.World(), world.Server), world.ErrNotServer)
	ExpectError(t, "despawn on a client", CopyOn(c, e).Despawn(), world.ErrNotServer)
	ExpectError(t, "no entity", ScoreChannel.Set(world.Entity{}, Score{}), world.ErrDead)
	Expect(t, "entities", len(slices.Collect(m.World.Entities())), 2)
	m.Settle()
}

func TestOwnedByFindsAPlayersEntityWithAChannel(t *testing.T) {
	m := NewMatch(t, server.Config{})
	ann := m.Join(nettest.Link{})
	bob := m.Join(nettest.Link{})
	m.Spawn(PeerOf(bob), BodyChannel.With(Body{}))
	m.Spawn(PeerOf(ann), ScoreChannel.With(Score{Points: 1}))
	want := m.Spawn(PeerOf(bob), ScoreChannel.With(Score{Points: 2}))
	m.Settle()
	e, score := ScoreChannel.OwnedBy(ann.World(), PeerOf(bob))
	Expect(t, "the entity and its points", fmt.Sprint(e.ID(), score.Points), fmt.Sprint(want.ID(), 2))
	e, body := BodyChannel.OwnedBy(m.World, PeerOf(ann))
	Expect(t, "one that has none", e.Alive() || body != nil, false)
}

func TestSpawningInSteadyStateDoesNotAllocate(t *testing.T) {
	m := NewMatch(t, server.Config{SnapshotRate: 60})
	bullet := world.NewPrefab("bullet", BodyChannel.With(Body{}), ScoreChannel.With(Score{}))
	var ring [50]world.Entity
	m.Step = func() {
		slot := &ring[m.World.Tick()%50]
		if slot.Alive() {
			m.Must(slot.Despawn())
		}
		*slot, _ = bullet.Spawn(m.World, world.Server)
		for _, body := range BodyChannel.All(m.World) {
			body.Pos.X++
		}
	}
	for range 500 {
		m.Server.Tick()
	}
	Expect(t, "allocations a tick", testing.AllocsPerRun(500, m.Server.Tick), 0)
	Expect(t, "the newest is alive", ring[m.World.Tick()%50].Alive(), true)
}

func TestMemoryIsReusedThoughAWatcherKeepsRemovingAChannel(t *testing.T) {
	m := NewMatch(t, server.Config{})
	flag := m.Spawn(world.Server)
	bullet := m.Spawn(world.Server, BodyAt(0))
	ScoreChannel.Watch(m.World, func(e world.Entity, _, cur *Score) {
		if cur != nil {
			m.Must(ScoreChannel.Remove(e))
		}
	})
	values := map[*Body]bool{}
	m.Step = func() {
		m.Must(errors.Join(ScoreChannel.Set(flag, Score{Points: int64(m.World.Tick())}), bullet.Despawn()))
		bullet = m.Spawn(world.Server, BodyAt(0))
		values[BodyChannel.Get(bullet)] = true
	}
	m.Net.Advance(5 * time.Second)
	if len(values) > 10 {
		t.Errorf("300 bullets, one at a time, took %d values", len(values))
	}
}

func TestADespawnReleasesWhatLocalFieldsPointAt(t *testing.T) {
	type sprite [1 << 20]byte
	type drawn struct{ Sprite *sprite }
	policy := protocol.Policy{Prediction: protocol.PredictionInterpolate}
	layout := wire.EmptyLayout[drawn]()
	layout.Shift = func(_, _, _ *drawn, _ float64) {}
	channel := world.NewChannel("drawn", policy, layout)
	s := serverWith(t, channel)
	_, err := s.Local("")
	ExpectError(t, "Local", err, nil)
	tickForASecond := func() {
		for range 60 {
			s.Tick()
		}
	}

	e, err := s.World().Spawn(world.Server, channel.With(drawn{Sprite: &sprite{}}))
	ExpectError(t, "Spawn", err, nil)
	held := weak.Make(channel.Get(e).Sprite)
	tickForASecond()
	Expect(t, "the sprite is drawn", channel.View(e).Sprite, held.Value())
	ExpectError(t, "Despawn", e.Despawn(), nil)
	tickForASecond()

	runtime.GC()
	Expect(t, "the sprite was collected", held.Value() == nil, true)
	runtime.KeepAlive(s)
}
