package entity_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func newServer(t *testing.T, policy protocol.Policy) fixture.World {
	return fixture.NewWorld(t, true, fixture.Channel(policy))
}

func TestAReferenceNeverReachesTheNextEntityInItsRecord(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	first := w.Spawn(0, fixture.Counter{}).Entity
	ref := first.Ref()
	first.Destroy()
	w.Snapshot()

	second := w.Spawn(0, fixture.Counter{}).Entity
	if second != first {
		t.Fatal("the record was not reused")
	}
	if ref.Live() != nil || ref.ID() == second.ID {
		t.Errorf("the reference to entity %d reaches entity %d", ref.ID(), second.ID)
	}
}

func TestALoopSkipsWhatItDestroysAndWhatItCreates(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	w.Spawn(0, fixture.Counter{Public: 1})
	doomed := w.Spawn(0, fixture.Counter{Public: 2})
	w.Spawn(0, fixture.Counter{Public: 3})

	var visited []int32
	for c := range w.Table.All {
		visited = append(visited, fixture.ValueOf(c).Public)
		if len(visited) == 1 {
			doomed.Entity.Destroy()
			w.Spawn(0, fixture.Counter{Public: 4})
			w.Entities.Recycle()
		}
	}
	fixture.Same(t, "the values visited", visited, []int32{1, 3})
}

func TestHistoryHasTheLanesOfEveryRecentSnapshot(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	c := w.Spawn(0, fixture.Counter{})
	random := rand.New(rand.NewPCG(1, 0))
	held := map[timeline.Snapshot]uint32{}
	for range 200 {
		if random.IntN(5) == 0 {
			fixture.ValueOf(c).Public++
		}
		w.Snapshot()
		now := w.Clock.Snapshot()
		held[now] = uint32(fixture.ValueOf(c).Public)
		for at := now; at > 0 && now-at < limits.History; at-- {
			newest, lanes := c.LanesAt(now, at, new([]uint32))
			fixture.Same(t, "the newest lane", newest[0], held[now])
			if got := lanes[0]; got != held[at] {
				t.Fatalf("at snapshot %d, snapshot %d has %d, want %d", now, at, got, held[at])
			}
		}
	}
}

func TestAChangeToAnOwnerFieldIsNoChangeForOthers(t *testing.T) {
	w := newServer(t, protocol.Policy{Reliable: true})
	c := w.Spawn(1, fixture.Counter{})
	w.Snapshot()
	fixture.ValueOf(c).Secret = 7
	w.Snapshot()
	fixture.Same(t, "the owner's last change", c.ChangedFor(wire.Whole), 2)
	fixture.Same(t, "the others' last change", c.ChangedFor(wire.Whole.Public()), 1)
}

func TestAnIntervalMakesTheStateLag(t *testing.T) {
	w := newServer(t, protocol.Policy{Interval: time.Second})
	c := w.Spawn(0, fixture.Counter{Public: 1})
	w.Snapshot()
	fixture.ValueOf(c).Public = 2
	w.Snapshot()
	fixture.Same(t, "lagging", c.Lagging(), true)
	fixture.Same(t, "the state", c.State.Lanes[0], 1)
	fixture.Same(t, "the live state", c.LiveState().Lanes[0], 2)

	c.Entity.SkipIntervals()
	w.Snapshot()
	fixture.Same(t, "the state once the interval is skipped", c.State.Lanes[0], 2)
}

func TestWatchersAreToldOnlyTheDifferenceBetweenSnapshots(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	var told []string
	w.Table.Watch(func(_ entity.Ref, old, cur erased.Value) { told = append(told, fmt.Sprint(old, cur)) })
	c := w.Spawn(0, fixture.Counter{Public: 1})
	e := c.Entity
	w.Snapshot()

	e.Remove(c)
	fixture.ValueOf(e.Add(w.Table)).Public = 2
	w.Snapshot()
	e.Destroy()
	w.Snapshot()
	fixture.Same(t, "the events", told, []string{"<nil> &{1 0}", "&{1 0} &{2 0}", "&{2 0} <nil>"})
}

func TestAWriteMustQuoteTheOverrideCounter(t *testing.T) {
	w := newServer(t, protocol.Policy{Ownership: protocol.OwnershipOwner})
	c := w.Spawn(1, fixture.Counter{})
	w.Snapshot()
	write := func(override uint32, value uint32) error {
		return c.Write(1, uint16(override), func(s *wire.State) error {
			s.Lanes[0] = value
			return nil
		})
	}

	quoted := c.Channel.Stamp(&c.State)[message.StampOverride]
	if err := write(quoted, 5); err != nil {
		t.Fatal(err)
	}
	fixture.Same(t, "the value after a write", fixture.ValueOf(c).Public, 5)

	fixture.ValueOf(c).Public = 6
	if err := write(quoted, 7); !errors.Is(err, protocol.Overridden) {
		t.Errorf("a write that crossed the server's own gave %v", err)
	}
	fixture.Same(t, "the value after that write", fixture.ValueOf(c).Public, 6)
}

func TestOwnedFollowsTransfersAndDespawns(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	var entities []*entity.Entity
	for range 4 {
		entities = append(entities, w.Spawn(1, fixture.Counter{}).Entity)
	}
	entities[1].SetOwner(2)
	entities[3].Destroy()
	if got := w.Entities.Owned(1); !slices.Equal(got, []*entity.Entity{entities[0], entities[2]}) {
		t.Errorf("player 1 owns %d entities", len(got))
	}
	fixture.Same(t, "the entities of player 2", len(w.Entities.Owned(2)), 1)
}

func TestSideTablesStartAfreshWhenMemoryIsReused(t *testing.T) {
	w := newServer(t, protocol.Policy{})
	var perEntity entity.PerEntity[int]
	perCell := entity.PerCell[int]{Reset: func(n *int, _ *entity.Cell) { *n = -1 }}
	first := w.Spawn(0, fixture.Counter{})
	*perEntity.Of(first.Entity) = 5
	*perCell.Of(first) = 5
	fixture.Same(t, "the entity's data", perEntity.Get(first.Entity), 5)
	first.Entity.Destroy()
	w.Snapshot()

	second := w.Spawn(0, fixture.Counter{})
	fixture.Same(t, "the cell is reused", second == first, true)
	fixture.Same(t, "the next entity's data", perEntity.Get(second.Entity), 0)
	fixture.Same(t, "the next cell's data before use", perCell.Lookup(second), nil)
	fixture.Same(t, "the next cell's data", *perCell.Of(second), -1)
}
