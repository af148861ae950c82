package server_test

import (
	"math"
	"math/rand/v2"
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

func TestAValueThatReturnsToItsBaselineIsSentThoughAcksAreLost(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	c := m.Join(nettest.Link{})
	m.Settle()

	m.Net.SetLink(c, nettest.Link{CutUp: true})
	ScoreChannel.Get(e).Points = 2
	m.Net.Advance(2 * SnapshotInterval)
	Expect(t, "the second value", ValueOn(m, c, ScoreChannel, e).Points, 2)
	ScoreChannel.Get(e).Points = 1
	m.Net.Advance(2 * SnapshotInterval)
	Expect(t, "the first value again, which is the server's baseline", ValueOn(m, c, ScoreChannel, e).Points, 1)
	m.Settle()
}

func TestALostLastUpdateIsSentAgain(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, BodyChannel.With(Body{}))
	c := m.Join(nettest.Link{Delay: 30 * time.Millisecond})
	m.Step = func() { BodyChannel.Get(e).Pos.X += 0.25 }
	m.Net.Advance(time.Second)

	m.Net.SetLink(c, nettest.Link{Delay: 30 * time.Millisecond, CutDown: true})
	m.Net.Advance(2 * SnapshotInterval)
	m.Step = func() {}
	m.Net.Advance(3 * time.Second) // No baseline stays usable for this long.
	stopped := BodyChannel.Get(e).Pos.X
	if ValueOn(m, c, BodyChannel, e).Pos.X == stopped {
		t.Fatal("the last update was not lost")
	}
	m.Settle()
	Expect(t, "X", ValueOn(m, c, BodyChannel, e).Pos.X, stopped)
	Expect(t, "entities still being resent", m.Server.Stats().Peers[0].Pending, 0)
}

func TestAChangeAfterALongIdleTimeArrives(t *testing.T) {
	m := NewMatch(t, server.Config{SnapshotRate: 60})
	e := m.Spawn(world.Server, ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond, Loss: 0.05})
	ScoreChannel.Get(e).Points = 1
	BagChannel.Get(e).Coins = 1
	m.Net.Advance(time.Second)
	before := m.Server.Stats().Peers[0].Records
	m.Must(m.Net.Until(time.Hour, func() bool { return m.World.Tick() > 70_100 }))
	Expect(t, "records while idle", m.Server.Stats().Peers[0].Records, before)

	ScoreChannel.Get(e).Points = 2
	BagChannel.Get(e).Coins = 2
	m.Net.Advance(time.Second)
	Expect(t, "in a datagram", ValueOn(m, c, ScoreChannel, e).Points, 2)
	Expect(t, "on the stream", ValueOn(m, c, BagChannel, e).Coins, 2)
}

// The match lasts until the tick overflows 32 bits, the datagram number 16 bits and the stream position 24 bits.
func TestEverySequenceNumberWraps(t *testing.T) {
	m := NewMatch(t, server.Config{SnapshotRate: 60, StartTick: math.MaxUint32 - 1000})
	e := m.Spawn(world.Server, ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Duplicate: 0.05})
	random := rand.New(rand.NewPCG(1, 1))
	m.Step = func() {
		ScoreChannel.Get(e).Points = int64(m.World.Tick())
		if m.World.Tick()%8 == 0 {
			BagChannel.Get(e).Items = make([]int32, 1000+m.World.Tick()%64)
			for i := range BagChannel.Get(e).Items {
				BagChannel.Get(e).Items[i] = random.Int32N(1 << 20)
			}
		}
	}
	updates := 0
	ScoreChannel.Watch(c.World(), func(_ world.Entity, _, cur *Score) {
		updates++
		if cur.Points != int64(c.World().Tick()) {
			t.Fatalf("tick %d has the value of tick %d", c.World().Tick(), cur.Points)
		}
	})
	m.Net.Advance(70_000 * time.Second / 60)
	stats := m.Server.Stats().Peers[0]
	if stats.Datagrams <= 1<<16 || stats.BytesSent <= 1<<24+1<<20 || updates < 50_000 {
		t.Errorf("not everything wrapped: %+v, after %d updates", stats, updates)
	}
	Expect(t, "list", len(ValueOn(m, c, BagChannel, e).Items) >= 1000, true)
	Expect(t, "state", c.State(), client.Connected)
}

func TestLateRecordsNeverReachTheSlotsNextEntity(t *testing.T) {
	m := NewMatch(t, server.Config{})
	old := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	beside := m.Spawn(world.Server, BodyChannel.With(Body{}))
	c := m.Join(nettest.Link{})
	m.Settle()

	// The datagrams of the next snapshot take 800 ms to arrive. All later packets arrive at once.
	m.Net.SetLink(c, nettest.Link{Delay: 800 * time.Millisecond})
	ScoreChannel.Get(old).Points = 666
	BodyChannel.Get(beside).Pos.X = 5
	m.Net.Advance(SnapshotInterval)
	m.Net.SetLink(c, nettest.Link{})
	m.Net.Intercept(func(p *nettest.Packet) bool { return p.Stream || p.ToServer })
	m.Must(old.Despawn())
	m.Net.Advance(2 * SnapshotInterval)
	successor := m.Spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	ScoreChannel.Watch(c.World(), func(e world.Entity, _, cur *Score) {
		if cur != nil && cur.Points != 1 {
			t.Errorf("%v received %+v", e, *cur)
		}
	})
	m.Net.Advance(2 * SnapshotInterval)
	Expect(t, "the successor", ValueOn(m, c, ScoreChannel, successor).Points, 1)
	Expect(t, "X before the late datagram", ValueOn(m, c, BodyChannel, beside).Pos.X, 0)

	m.Net.Advance(time.Second)
	Expect(t, "X, which followed the dead entity's record", ValueOn(m, c, BodyChannel, beside).Pos.X, 5)
	Expect(t, "malformed datagrams", c.Stats().Malformed, 0)
	m.Net.Intercept(nil)
	m.Settle()
}

func TestTwoThousandEntitiesArriveAtJoinAndThenFillDatagrams(t *testing.T) {
	m := NewMatch(t, server.Config{})
	for i := range 2000 {
		m.Spawn(world.Server, BodyChannel.With(Body{Pos: Vec{X: float32(i) / 3, Y: -float32(i) / 7}}))
	}
	m.Step = func() {
		for e, body := range BodyChannel.All(m.World) {
			body.Pos.Z = float32(math.Sin(float64(m.World.Tick())/20 + float64(e.ID())))
		}
	}
	largest := 0
	m.Net.Intercept(func(p *nettest.Packet) bool {
		if !p.Stream {
			largest = max(largest, len(p.Data))
		}
		return true
	})
	c := m.Join(nettest.Link{Delay: 50 * time.Millisecond, Loss: 0.1})
	count := 0
	for range BodyChannel.All(c.World()) {
		count++
	}
	Expect(t, "entities once connected", count, 2000)
	m.Net.Advance(3 * time.Second)
	if largest > protocol.MaxDatagram || largest < protocol.MaxDatagram-50 {
		t.Errorf("the largest datagram has %d bytes", largest)
	}
	m.Settle()
}

func TestAClientRecoversFromAnOutageLongerThanTheDatagramHistory(t *testing.T) {
	for name, link := range map[string]nettest.Link{"up": {CutUp: true}, "down": {CutDown: true}} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{SnapshotRate: 60, Timeout: time.Minute})
			e := m.Spawn(world.Server, BodyChannel.With(Body{}))
			c := m.Dial(nettest.Link{Delay: 20 * time.Millisecond}, client.Config{Timeout: time.Minute})
			m.Step = func() { BodyChannel.Get(e).Yaw += 1 }
			m.Net.Advance(time.Second)
			m.Net.SetLink(c, link)
			m.Net.Advance(30 * time.Second)
			m.Settle()
		})
	}
}
