package nettest_test

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAValueThatReturnsWhileItsAcknowledgementIsLost(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	c := m.join(nettest.Link{})
	m.settle()

	m.SetLink(c, nettest.Link{CutUp: true})
	ScoreChannel.Get(e).Points = 2
	m.Advance(2 * snapshot)
	expect(t, "B", seen(m, c, ScoreChannel, e).Points, 2)
	ScoreChannel.Get(e).Points = 1
	m.Advance(2 * snapshot)
	expect(t, "A again, which equals the server's baseline", seen(m, c, ScoreChannel, e).Points, 1)
	m.settle()
}

func TestTheLastUpdateBeforeAStopIsLost(t *testing.T) {
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, BodyChannel.With(Body{}))
	c := m.join(nettest.Link{Delay: 30 * ms})
	m.step = func() { BodyChannel.Get(e).Pos.X += 0.25 }
	m.Advance(time.Second)

	m.SetLink(c, nettest.Link{Delay: 30 * ms, CutDown: true})
	m.Advance(2 * snapshot)
	m.step = func() {}
	m.Advance(3 * time.Second) // longer than any baseline lasts
	stopped := BodyChannel.Get(e).Pos.X
	if seen(m, c, BodyChannel, e).Pos.X == stopped {
		t.Fatal("the last update was not lost")
	}
	m.settle()
	expect(t, "X", seen(m, c, BodyChannel, e).Pos.X, stopped)
	expect(t, "entities still being resent", m.server.Stats().Peers[0].Pending, 0)
}

func TestAChangeAfterALongIdle(t *testing.T) {
	m := newMatch(t, server.Config{SnapshotRate: 60})
	e := m.spawn(world.Server, ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	c := m.join(nettest.Link{Delay: 20 * ms, Loss: 0.05})
	ScoreChannel.Get(e).Points, BagChannel.Get(e).Coins = 1, 1
	m.Advance(time.Second)
	before := m.server.Stats().Peers[0].Records
	m.must(m.Until(time.Hour, func() bool { return m.world.Tick() > 70_100 }))
	expect(t, "records while idle", m.server.Stats().Peers[0].Records, before)

	ScoreChannel.Get(e).Points, BagChannel.Get(e).Coins = 2, 2
	m.Advance(time.Second)
	expect(t, "in a datagram", seen(m, c, ScoreChannel, e).Points, 2)
	expect(t, "on the stream", seen(m, c, BagChannel, e).Coins, 2)
}

// The run takes the tick past 32 bits, the datagram number past 16 and the stream past 24.
func TestEverySequenceNumberWraps(t *testing.T) {
	m := newMatch(t, server.Config{SnapshotRate: 60, StartTick: math.MaxUint32 - 1000})
	e := m.spawn(world.Server, ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	c := m.join(nettest.Link{Delay: 20 * ms, Jitter: 20 * ms, Loss: 0.05, Duplicate: 0.05})
	m.step = func() {
		ScoreChannel.Get(e).Points = int64(m.world.Tick())
		if m.world.Tick()%8 == 0 {
			BagChannel.Get(e).Items = make([]int32, 1000+m.world.Tick()%64)
			for i := range BagChannel.Get(e).Items {
				BagChannel.Get(e).Items[i] = 1 << 20
			}
		}
	}
	updates := 0
	ScoreChannel.Watch(c.World(), func(_ world.Entity, _, cur *Score) {
		if updates++; cur.Points != int64(c.World().Tick()) {
			t.Fatalf("tick %d has the value of tick %d", c.World().Tick(), cur.Points)
		}
	})
	m.Advance(70_000 * time.Second / 60)
	if stats := m.server.Stats().Peers[0]; stats.Datagrams <= 1<<16 || stats.BytesSent <= 1<<24+1<<20 || updates < 50_000 {
		t.Errorf("not everything wrapped: %+v, after %d updates", stats, updates)
	}
	expect(t, "list", len(seen(m, c, BagChannel, e).Items) >= 1000, true)
	expect(t, "state", c.State(), client.Connected)
}

func TestLateRecordsNeverReachTheSlotsNextEntity(t *testing.T) {
	m := newMatch(t, server.Config{})
	old := m.spawn(world.Server, ScoreChannel.With(Score{}))
	beside := m.spawn(world.Server, BodyChannel.With(Body{}))
	c := m.join(nettest.Link{})
	m.settle()

	// These datagrams take most of a second. Everything after them is instant.
	m.SetLink(c, nettest.Link{Delay: 800 * ms})
	ScoreChannel.Get(old).Points, BodyChannel.Get(beside).Pos.X = 666, 5
	m.Advance(snapshot)
	m.SetLink(c, nettest.Link{})
	m.Intercept(func(p *nettest.Packet) bool { return p.Stream || p.ToServer })
	m.must(old.Despawn())
	m.Advance(2 * snapshot)
	successor := m.spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	ScoreChannel.Watch(c.World(), func(e world.Entity, _, cur *Score) {
		if cur != nil && cur.Points != 1 {
			t.Errorf("%v received %+v", e, *cur)
		}
	})
	m.Advance(2 * snapshot)
	expect(t, "the successor", seen(m, c, ScoreChannel, successor).Points, 1)
	expect(t, "X before the late datagram", seen(m, c, BodyChannel, beside).Pos.X, 0)

	m.Advance(time.Second)
	expect(t, "X, which followed the dead entity's record", seen(m, c, BodyChannel, beside).Pos.X, 5)
	expect(t, "malformed datagrams", c.Stats().Malformed, 0)
	m.Intercept(nil)
	m.settle()
}

func TestTwoThousandEntitiesAtJoin(t *testing.T) {
	m := newMatch(t, server.Config{})
	for i := range 2000 {
		m.spawn(world.Server, BodyChannel.With(Body{Pos: Vec{X: float32(i) / 3, Y: -float32(i) / 7}}))
	}
	m.step = func() {
		for e, body := range BodyChannel.All(m.world) {
			body.Pos.Z = float32(math.Sin(float64(m.world.Tick())/20 + float64(e.ID())))
		}
	}
	largest := 0
	m.Intercept(func(p *nettest.Packet) bool {
		if !p.Stream {
			largest = max(largest, len(p.Data))
		}
		return true
	})
	c := m.join(nettest.Link{Delay: 50 * ms, Loss: 0.1})
	count := 0
	for range BodyChannel.All(c.World()) {
		count++
	}
	expect(t, "entities once connected", count, 2000)
	m.Advance(3 * time.Second)
	if largest > protocol.MaxDatagram || largest < protocol.MaxDatagram-50 {
		t.Errorf("the largest datagram has %d bytes", largest)
	}
	m.settle()
}

func TestAnOutageLongerThanTheLog(t *testing.T) {
	for name, link := range map[string]nettest.Link{"up": {CutUp: true}, "down": {CutDown: true}} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t, server.Config{SnapshotRate: 60, Timeout: time.Minute})
			e := m.spawn(world.Server, BodyChannel.With(Body{}))
			c := m.dial(nettest.Link{Delay: 20 * ms}, client.Config{Timeout: time.Minute})
			m.step = func() { BodyChannel.Get(e).Yaw += 1 }
			m.Advance(time.Second)
			m.SetLink(c, link)
			m.Advance(30 * time.Second)
			m.settle()
		})
	}
}
