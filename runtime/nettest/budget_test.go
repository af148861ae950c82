package nettest_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func noise(r *rand.Rand) [4]uint32 { return [4]uint32{r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32()} }

func TestATightBudgetFavoursPriorityAndStarvesNobody(t *testing.T) {
	for name, limit := range map[string]struct{ budget, bandwidth int }{"config": {4000, 0}, "link": {0, 4000}} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t, server.Config{Budget: limit.budget})
			for range 20 {
				m.spawn(world.Server, IdleChannel.With(Idle{}))
				m.spawn(world.Server, UrgentChannel.With(Urgent{}))
			}
			list := m.spawn(world.Server, BagChannel.With(Bag{}))
			c := m.join(nettest.Link{Delay: 25 * ms, Bandwidth: limit.bandwidth})
			r := rand.New(rand.NewPCG(1, 1))
			m.step = func() {
				for _, v := range IdleChannel.All(m.world) {
					v.Noise = noise(r)
				}
				for _, v := range UrgentChannel.All(m.world) {
					v.Noise = noise(r)
				}
				BagChannel.Get(list).Items = append(make([]int32, 1999), r.Int32())
			}
			idle, urgent, lists := map[world.Entity]int{}, 0, 0
			IdleChannel.Watch(c.World(), func(e world.Entity, _, _ *Idle) { idle[e]++ })
			UrgentChannel.Watch(c.World(), func(world.Entity, *Urgent, *Urgent) { urgent++ })
			BagChannel.Watch(c.World(), func(world.Entity, *Bag, *Bag) { lists++ })
			before := c.Stats().BytesReceived
			m.Advance(30 * time.Second)

			if rate := (c.Stats().BytesReceived - before) / 30; rate > 4040 || rate < 3600 {
				t.Errorf("%d bytes a second", rate)
			}
			total := 0
			for _, n := range idle {
				total += n
			}
			if len(idle) != 20 || urgent < 10*total || lists < 30 {
				t.Errorf("%d urgent updates, %d for %d of 20 background entities, and %d lists", urgent, total, len(idle), lists)
			}
			m.settle()
		})
	}
}

func TestAnEntityLargerThanTheBudgetStillArrives(t *testing.T) {
	m := newMatch(t, server.Config{Budget: 500})
	e := m.spawn(world.Server, HeavyChannel.With(Heavy{}))
	c := m.join(nettest.Link{})
	r := rand.New(rand.NewPCG(1, 1))
	m.step = func() {
		for i := range HeavyChannel.Get(e).Words {
			HeavyChannel.Get(e).Words[i] = r.Uint32()
		}
	}
	updates := 0
	HeavyChannel.Watch(c.World(), func(world.Entity, *Heavy, *Heavy) { updates++ })
	m.Advance(20 * time.Second)
	if bytes := c.Stats().BytesReceived; updates < 15 || bytes > 21*500+600 {
		t.Errorf("%d updates in %d bytes", updates, bytes)
	}
}

func TestIdleEntitiesCostNoBytes(t *testing.T) {
	idleBytes := func(entities int) uint64 {
		m := newMatch(t, server.Config{})
		for range entities {
			m.spawn(world.Server, BodyChannel.With(Body{Yaw: 1}), BagChannel.With(Bag{Coins: 1}))
		}
		c := m.join(nettest.Link{})
		m.settle()
		before := c.Stats().BytesReceived
		m.Advance(10 * time.Second)
		return c.Stats().BytesReceived - before
	}
	expect(t, "bytes with 500 idle entities and with none", idleBytes(500), idleBytes(0))
}

func TestALargeEntityDoesNotStarveTheStream(t *testing.T) {
	m := newMatch(t, server.Config{Budget: 2000})
	e, r := m.spawn(world.Server, HeavyChannel.With(Heavy{})), rand.New(rand.NewPCG(1, 1))
	c := m.join(nettest.Link{})
	m.step = func() {
		for i := range HeavyChannel.Get(e).Words {
			HeavyChannel.Get(e).Words[i] = r.Uint32()
		}
	}
	m.Advance(time.Second)
	bag := m.spawn(world.Server, BagChannel.With(Bag{Items: slices.Repeat([]int32{1 << 30}, 500)}))
	m.must(m.Until(4*time.Second, func() bool { return on(c, bag).Alive() }))
}
