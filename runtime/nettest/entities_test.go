package nettest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAListEditedThreeWaysInOneTick(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, BagChannel.With(Bag{Items: []int32{1, 2, 3}}))
	clients := []*client.Client{m.join(rough()), m.join(rough())}
	want := []int32{0, 1, 2, 4}
	BagChannel.Watch(clients[0].World(), func(_ world.Entity, _, cur *Bag) {
		if !slices.Equal(cur.Items, want) {
			t.Errorf("saw the list %v", cur.Items)
		}
	})
	bag := BagChannel.Get(e)
	bag.Items = slices.Insert(append(bag.Items[:2], 4), 0, 0)
	m.Advance(3 * time.Second)
	for _, c := range append(clients, m.join(rough())) {
		if got := seen(m, c, BagChannel, e).Items; !slices.Equal(got, want) {
			t.Errorf("peer %d has %v", peerOf(c), got)
		}
	}
}

func watchScores(w *world.World, log *[]string) {
	show := func(s *Score) string {
		if s == nil {
			return "none"
		}
		return fmt.Sprint(s.Points)
	}
	ScoreChannel.Watch(w, func(e world.Entity, old, cur *Score) {
		*log = append(*log, fmt.Sprintf("%v: %s to %s", e, show(old), show(cur)))
	})
}

func TestWatchIsTheSameOnBothEnds(t *testing.T) {
	m := newMatch(t, server.Config{})
	c := m.join(nettest.Link{Delay: 10 * ms})
	var onServer, onClient []string
	watchScores(m.world, &onServer)
	watchScores(c.World(), &onClient)

	e := m.spawn(world.Server, BodyChannel.With(Body{}))
	for _, change := range []func(){
		func() { m.must(ScoreChannel.Set(e, Score{Points: 1})) },
		func() { ScoreChannel.Get(e).Points = 2 },
		func() { BodyChannel.Get(e).Yaw = 9 },
		func() { m.must(BagChannel.Set(e, Bag{})) },
		func() { m.must(ScoreChannel.Remove(e)) },
		func() { m.must(m.spawn(world.Server, ScoreChannel.With(Score{})).Despawn()) },
		func() { m.must(ScoreChannel.Set(e, Score{Points: 3})) },
		func() { m.must(e.Despawn()) },
	} {
		change()
		m.settle()
	}
	want := []string{"entity 2: none to 1", "entity 2: 1 to 2", "entity 2: 2 to none", "entity 2: none to 3", "entity 2: 3 to none"}
	if diff := cmp.Diff([][]string{want, want}, [][]string{onServer, onClient}); diff != "" {
		t.Errorf("server, then client (-want +got):\n%s", diff)
	}
}

func TestAClientsEntityOutlivesAChangeOfChannels(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, BodyChannel.With(Body{}))
	c := m.join(rough())
	held := on(c, e)
	BodyChannel.Get(held).Sprite = "knight"
	m.must(ScoreChannel.Set(e, Score{Target: e.ID()}))
	BodyChannel.Get(e).Yaw = 90
	m.settle()
	expect(t, "the handle", on(c, e), held)
	expect(t, "the body", *BodyChannel.Get(held), Body{Yaw: 90, Sprite: "knight"})
	target, _ := c.World().Find(ScoreChannel.Get(held).Target)
	expect(t, "the reference", target, held)
}

func TestTheRootHoldsTheMatchsState(t *testing.T) {
	m := newMatch(t, server.Config{Setup: func(w *world.World) error { return ScoreChannel.Set(w.Root(), Score{Points: 7}) }})
	c := m.join(rough())
	expect(t, "points", ScoreChannel.Get(c.World().Root()).Points, 7)
	expectError(t, "despawn", m.world.Root().Despawn(), world.ErrRoot)
	expectError(t, "give away", m.world.Root().SetOwner(peerOf(c)), world.ErrRoot)
}

func TestIterationSurvivesSpawnsAndDespawns(t *testing.T) {
	m := newMatch(t, server.Config{})
	var all []world.Entity
	for range 5 {
		all = append(all, m.spawn(world.Server))
	}
	for _, e := range slices.Backward(all) {
		m.must(ScoreChannel.Set(e, Score{}))
	}
	var visited []world.Entity
	for e := range ScoreChannel.All(m.world) {
		if visited = append(visited, e); e == all[1] {
			m.must(errors.Join(all[1].Despawn(), all[2].Despawn()))
			m.spawn(world.Server, ScoreChannel.With(Score{}))
			m.Advance(2 * snapshot)
		}
	}
	if want := []world.Entity{all[0], all[1], all[3], all[4]}; !slices.Equal(visited, want) {
		t.Errorf("visited %v, want %v", visited, want)
	}
	m.Advance(2 * snapshot)
	successor := m.spawn(world.Server, ScoreChannel.With(Score{}))
	if all[1].Alive() || all[2].Alive() || ScoreChannel.Get(all[2]) != nil || successor.ID() <= all[4].ID() {
		t.Error("an old handle reaches a new entity")
	}
}

func TestRefusedChangesLeaveNothingBehind(t *testing.T) {
	m := newMatch(t, server.Config{})
	c := m.join(nettest.Link{})
	e := m.spawn(world.Server, HeavyChannel.With(Heavy{}))
	m.settle()
	spawn := func(w *world.World, owner world.Peer, parts ...world.Part) error {
		_, err := w.Spawn(owner, parts...)
		return err
	}
	expectError(t, "too large", spawn(m.world, world.Server, HeavyChannel.With(Heavy{}), HeavierChannel.With(Heavier{})), world.ErrTooLarge)
	expectError(t, "too large later", HeavierChannel.Set(e, Heavier{}), world.ErrTooLarge)
	expectError(t, "bad enum", spawn(m.world, world.Server, BodyChannel.With(Body{}), ScoreChannel.With(Score{Mood: 9})), wire.ErrEnum)
	expectError(t, "no such owner", spawn(m.world, 99), world.ErrUnknownPeer)
	expectError(t, "on a client", spawn(c.World(), world.Server), world.ErrNotServer)
	expectError(t, "despawn on a client", on(c, e).Despawn(), world.ErrNotServer)
	expectError(t, "no entity", ScoreChannel.Set(world.Entity{}, Score{}), world.ErrDead)
	expect(t, "entities", len(slices.Collect(m.world.Entities())), 2)
	m.settle()
}

func TestBadValuesAreReportedAndTheLastGoodOneStays(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, BodyChannel.With(Body{}), BagChannel.With(Bag{Items: []int32{1}}), BadgeChannel.With(Badge{Number: 5}))
	c := m.join(nettest.Link{})
	BodyChannel.Get(e).Pos.Y = 5000
	*BagChannel.Get(e) = Bag{Items: make([]int32, 2001), Coins: 1}
	BadgeChannel.Get(e).Number = 6
	m.Advance(5 * time.Second)

	expect(t, "Y", seen(m, c, BodyChannel, e).Pos.Y, 1000)
	expect(t, "the server's own Y", BodyChannel.Get(e).Pos.Y, 5000)
	expect(t, "bag", fmt.Sprint(seen(m, c, BagChannel, e)), "{[1] 0 }")
	expect(t, "badge", seen(m, c, BadgeChannel, e).Number+BadgeChannel.Get(e).Number, 10)
	errs := m.reported()
	if len(errs) != 3 || !errors.Is(errs[0], protocol.ReadOnly) || !errors.Is(errs[1], wire.ErrTooLong) ||
		!strings.Contains(errs[2].Error(), "channel body of entity 2: Pos.Y: out of range") {
		t.Errorf("want each reported once, got: %v", errs)
	}
	BagChannel.Get(e).Items = nil
	m.settle()
	m.reported()
}

func TestIntervalSpacesChanges(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, ClockChannel.With(Clock{}))
	m.step = func() { ClockChannel.Get(e).Tick++ }
	c := m.join(nettest.Link{})
	changes := 0
	ClockChannel.Watch(c.World(), func(_ world.Entity, old, cur *Clock) {
		changes++
		expect(t, "ticks between changes", cur.Tick-old.Tick, 30)
	})
	m.Advance(5*time.Second + snapshot)
	expect(t, "changes", changes, 10)
}

func TestOnErrorMayDespawnTheCulprit(t *testing.T) {
	var s *server.Server
	s, _ = server.New(Protocol, server.Config{OnError: func(err error) {
		if fault, ok := errors.AsType[*world.ValueError](err); ok {
			culprit, _ := s.World().Find(fault.Entity)
			_ = culprit.Despawn()
		}
	}})
	network := nettest.ForTest(t, s, 1)
	c, _ := client.New(Protocol, client.Config{})
	network.Join(c, nettest.Link{})
	e, _ := s.World().Spawn(world.Server, BodyChannel.With(Body{}))
	network.Advance(time.Second)
	BodyChannel.Get(e).Pos.Y = -5000
	expect(t, "Settle", network.Settle(), nil)
	expect(t, "it lives", e.Alive(), false)
}
