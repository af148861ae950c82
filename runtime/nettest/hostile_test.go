package nettest_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func busyMatch(t testing.TB, seed uint64) *match {
	m := newSeededMatch(t, server.Config{}, seed)
	e := m.spawn(world.Server, BodyChannel.With(Body{}), ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	m.step = func() {
		BodyChannel.Get(e).Pos.X += 0.1
		BagChannel.Get(e).Items = make([]int32, m.world.Tick()%7)
		if m.world.Tick()%10 == 0 {
			m.spawn(world.Server, ScoreChannel.With(Score{Points: 5}))
		}
	}
	return m
}

func damage(r *rand.Rand, data []byte) []byte {
	switch r.IntN(3) {
	case 0:
		return data[:r.IntN(len(data))]
	case 1:
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		return data
	}
	data = make([]byte, r.IntN(1300))
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

func TestDamagedBytesAreCountedOrEndTheConnection(t *testing.T) {
	for name, path := range map[string]nettest.Packet{
		"datagrams down": {}, "datagrams up": {ToServer: true}, "stream down": {Stream: true}, "stream up": {Stream: true, ToServer: true},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(40) {
				m, r := busyMatch(t, seed), rand.New(rand.NewPCG(seed, 0))
				bystander := m.join(nettest.Link{})
				m.Intercept(func(p *nettest.Packet) bool {
					if p.Client != bystander && p.Stream == path.Stream && p.ToServer == path.ToServer && len(p.Data) > 0 && (p.Stream && p.ToServer || r.IntN(3) == 0) {
						p.Data = damage(r, p.Data)
					}
					return true
				})
				before := allocated()
				victim := m.dial(nettest.Link{Delay: 10 * ms}, client.Config{})
				m.Advance(12 * time.Second)
				if grew := allocated() - before; grew > 8<<20 {
					t.Errorf("seed %d: allocated %d bytes", seed, grew)
				}
				if victim.Stats().Malformed+m.server.Stats().Malformed == 0 && victim.State() != client.Disconnected {
					t.Errorf("seed %d: nothing was noticed", seed)
				}
				m.must(victim.Close())
				m.reported()
				m.settle()
				expect(t, "the bystander", bystander.State(), client.Connected)
			}
		})
	}
}

func TestSilentConnectionsAreBounded(t *testing.T) {
	m := newMatch(t, server.Config{})
	for range protocol.MaxPendingHandshakes + 10 {
		m.Dial(nettest.Link{})
	}
	m.Advance(time.Second)
	expect(t, "refused at once", m.server.Stats().Refused, 10)
	m.Advance(10 * time.Second)
	m.join(nettest.Link{})
}

// dialChatty connects a client that sends every kind of thing, and is sent every kind.
func (m *match) dialChatty() *client.Client {
	var e world.Entity
	AskRPC.Handle(m.world, func(call world.Call, _ Ask) (Answer, error) {
		return Answer{N: 1}, errors.Join(TellRPC.Send(m.world, Tell{}, call.From), FlashRPC.Send(m.world, Flash{}, call.From))
	})
	c := m.dial(nettest.Link{}, client.Config{Input: func(w *world.World) {
		// The world is at the fuzzer's mercy, so any of these may fail.
		if cursor := CursorChannel.Get(e); cursor != nil {
			cursor.X++
		}
		for e = range PadCommand.Each(w) {
			_ = PadCommand.Set(e, Pad{Tick: uint32(w.Tick())})
		}
		_ = PingRPC.Send(w, Ping{Padding: []byte{1}})
		AskRPC.Call(w, Ask{})
	}})
	m.Advance(snapshot)
	for peer := range m.world.Peers() {
		m.must(world.NewLog(TerrainRPC, DigRPC).Append(m.spawn(peer, PadCommand.Attach(), CursorChannel.With(Cursor{})), Dig{}))
	}
	follow(m, c.World())
	return c
}

// FuzzPackets lets the fuzzer replace the packets of a live match, in both
// directions. Each pair of bytes picks how many packets to pass, and how many
// bytes of the input then replace the next.
func FuzzPackets(f *testing.F) {
	f.Add([]byte{0, 3, 1, 2, 3})
	f.Add([]byte{2, 4, 12, 0xff, 0xff, 0xff, 9, 2, 0x80, 0})
	f.Add([]byte{20, 6, 0, 0, 6, 0xff, 0x55, 1, 0, 1, 1})
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		script := make([]byte, 200)
		for i := range script {
			script[i] = byte(r.Uint32() >> r.IntN(32))
		}
		f.Add(append([]byte{31}, script...))
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		m := busyMatch(t, 1)
		bystander, passed := m.join(nettest.Link{}), 0
		m.Intercept(func(p *nettest.Packet) bool {
			if p.Client == bystander || len(script) < 2 {
				return true
			}
			if passed++; passed > int(script[0]%32) {
				size := min(int(script[1]%32), len(script)-2)
				p.Data, script, passed = script[2:2+size], script[2+size:], 0
			}
			return true
		})
		victim := m.dialChatty()
		m.Advance(time.Second)
		m.must(victim.Close())
		m.Intercept(nil)
		m.Drop(victim)
		m.reported()
		m.settle()
	})
}
