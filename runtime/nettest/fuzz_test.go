package nettest_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// FuzzServer and FuzzClient let the fuzzer change the packets that one end gets in a live match.
func FuzzServer(f *testing.F) { fuzzPackets(f, true) }
func FuzzClient(f *testing.F) { fuzzPackets(f, false) }

func fuzzPackets(f *testing.F, toServer bool) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		script := make([]byte, 200)
		for i := range script {
			script[i] = byte(r.Uint32())
		}
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		m := everythingMatch(t)
		bystander, mangler := m.join(nettest.Link{}), mangler{script: script}
		m.Intercept(func(p *nettest.Packet) bool {
			return p.Client == bystander || p.ToServer != toServer || mangler.mangle(p)
		})
		before := allocated()
		victim := m.dialChatty()
		m.Advance(time.Second)
		if grew := allocated() - before; grew > 32<<20 {
			t.Errorf("allocated %d bytes", grew)
		}
		m.must(victim.Close())
		m.Intercept(nil)
		m.Drop(victim)
		m.settle()
		m.reported()
		expect(t, "the bystander is well", bystander.State() == client.Connected && bystander.Stats().Malformed == 0, true)
	})
}

// mangler follows a script. Each step is how many packets to pass, what to do to the next, and an argument.
type mangler struct {
	script  []byte
	passed  int
	earlier [][]byte
}

func (m *mangler) mangle(p *nettest.Packet) (deliver bool) {
	m.earlier = append(m.earlier, bytes.Clone(p.Data))
	if m.passed++; len(m.script) < 3 || m.passed <= int(m.script[0]%8) || len(p.Data) == 0 {
		return true
	}
	// Damage to the stream mostly ends the match, so a step must ask for it.
	if wantsStream := m.script[0] >= 0xe0; p.Stream != wantsStream {
		return true
	}
	action, argument := m.script[1], int(m.script[2])
	m.script, m.passed = m.script[3:], 0
	switch at := argument % len(p.Data); action % 6 {
	case 0:
		return false
	case 1:
		p.Data[at] ^= 1 << (action / 32)
	case 2:
		p.Data = p.Data[:at]
	case 3:
		p.Data = bytes.Clone(m.earlier[argument%len(m.earlier)])
	default: // new bytes from that place on
		size := min(int(action/6), len(m.script))
		p.Data, m.script = append(p.Data[:at], m.script[:size]...), m.script[size:]
	}
	return true
}

// everythingMatch has entities that move, come, go, change hands and cross the edge of sight.
func everythingMatch(t testing.TB) *match {
	m := newMatch(t, server.Config{Interest: within90(), AllowTransfer: func(world.Peer, world.Entity) error { return nil }})
	e := m.spawn(world.Server, at(0), ScoreChannel.With(Score{}), BagChannel.With(Bag{}), BoardChannel.With(Board{}))
	ghost := m.spawn(world.Server, PoseChannel.With(Pose{}), DriftChannel.With(Drift{}))
	m.must(e.Keep())
	m.must(m.spawn(world.Server, RunnerChannel.With(Runner{Speed: 0.1})).PredictForAll(true))
	m.step = func() {
		tick := m.world.Tick()
		BodyChannel.Get(e).Pos.X += 0.1
		BagChannel.Get(e).Items = make([]int32, tick%7)
		if PoseChannel.Get(ghost).X = float32(tick % 30 * 6); tick%10 == 0 {
			m.spawn(world.Server, ScoreChannel.With(Score{Points: 5}))
		}
		shoot(m.world)
	}
	AskRPC.Handle(m.world, func(call world.Call, _ Ask) (Answer, error) {
		return Answer{N: 1}, errors.Join(TellRPC.Send(m.world, Tell{}, call.From), FlashRPC.Send(m.world, Flash{}, call.From))
	})
	return m
}

// shoot is both ends' tick. The world is at the fuzzer's mercy, so any call may fail.
func shoot(w *world.World) {
	for e := range PadCommand.Each(w) {
		if PadCommand.Pressed(e, firing) {
			w.Rewind(e, func() {})
			_, _ = w.SpawnPredicted(e, RunnerChannel.With(Runner{Speed: 0.5}))
			_ = FlashRPC.Play(e, Flash{})
		}
	}
	for _, r := range RunnerChannel.Simulated(w) {
		r.X += r.Speed
	}
}

// dialChatty connects a client that sends every kind of thing, and draws what it is sent.
func (m *match) dialChatty() *client.Client {
	c := m.dial(nettest.Link{Delay: 20 * ms}, client.Config{Step: shoot, Input: func(w *world.World) {
		for e := range PadCommand.Each(w) {
			_ = PadCommand.Set(e, Pad{Tick: uint32(w.Tick()), Fire: w.Tick()%8 == 0})
		}
		for e := range w.Entities() {
			if cursor := CursorChannel.Get(e); cursor != nil {
				cursor.X++
			}
			if BoardChannel.Get(e) != nil && w.Tick()%16 == 0 {
				e.RequestOwnership()
			}
			_, _, _ = PoseChannel.View(e), DriftChannel.View(e), RunnerChannel.View(e)
		}
		_ = PingRPC.Send(w, Ping{Padding: []byte{1}})
		AskRPC.Call(w, Ask{})
	}})
	m.Advance(2 * snapshot)
	for peer := range m.world.Peers() {
		avatar := m.spawn(peer, at(0), PadCommand.Attach(), CursorChannel.With(Cursor{}), RunnerChannel.With(Runner{}))
		m.must(world.NewLog(TerrainRPC, DigRPC).Append(avatar, Dig{}))
	}
	follow(m, c.World())
	return c
}
