package server_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// FuzzServer lets the fuzzer change the packets that the server receives in a live match.
func FuzzServer(f *testing.F) { fuzzPackets(f, true) }

// FuzzClient lets the fuzzer change the packets that one client receives in a live match.
func FuzzClient(f *testing.F) { fuzzPackets(f, false) }

// fuzzPackets mangles one direction of one client's connection. Memory must stay bounded,
// and a second client, the bystander, must not be harmed.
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
		m := newEverythingMatch(t)
		bystander := m.Join(nettest.Link{})
		mangler := mangler{script: script}
		m.Net.Intercept(func(p *nettest.Packet) bool {
			return p.Client == bystander || p.ToServer != toServer || mangler.mangle(p)
		})
		before := allocatedBytes()
		victim := dialChatty(m)
		m.Net.Advance(time.Second)
		if grew := allocatedBytes() - before; grew > 32<<20 {
			t.Errorf("allocated %d bytes", grew)
		}
		m.Must(victim.Close())
		m.Net.Intercept(nil)
		m.Net.Drop(victim)
		m.Settle()
		m.TakeReports()
		Expect(t, "the bystander's state", bystander.State(), client.Connected)
		Expect(t, "the bystander's malformed datagrams", bystander.Stats().Malformed, 0)
	})
}

// mangler damages packets as a script says. Each step of the script is three bytes: how many packets to let
// through, what to do to the next packet, and an argument for that action.
type mangler struct {
	// script holds the steps that have not been taken yet.
	script []byte
	// passed counts the packets since the last step.
	passed int
	// earlier holds a copy of every packet so far, for the action that replays one.
	earlier [][]byte
}

// mangle takes the script's next step on the packet, if the step is due.
func (m *mangler) mangle(p *nettest.Packet) (deliver bool) {
	m.earlier = append(m.earlier, bytes.Clone(p.Data))
	m.passed++
	if len(m.script) < 3 || m.passed <= int(m.script[0]%8) || len(p.Data) == 0 {
		return true
	}
	// Damage to the stream usually ends the connection, so only one step in eight applies to the stream.
	if wantsStream := m.script[0] >= 0xe0; p.Stream != wantsStream {
		return true
	}
	action := m.script[1]
	argument := int(m.script[2])
	m.script = m.script[3:]
	m.passed = 0
	at := argument % len(p.Data)
	switch action % 6 {
	case 0: // Lose the packet.
		return false
	case 1: // Flip one bit.
		p.Data[at] ^= 1 << (action / 32)
	case 2: // Truncate the packet.
		p.Data = p.Data[:at]
	case 3: // Replay an earlier packet.
		p.Data = bytes.Clone(m.earlier[argument%len(m.earlier)])
	default: // Replace the end of the packet with bytes from the script.
		size := min(int(action/6), len(m.script))
		p.Data = append(p.Data[:at], m.script[:size]...)
		m.script = m.script[size:]
	}
	return true
}

// newEverythingMatch returns a match whose entities move, spawn, despawn, change owner and leave the client's sight.
func newEverythingMatch(t testing.TB) *Match {
	m := NewMatch(t, server.Config{
		Interest:      InterestWithin90(),
		AllowTransfer: func(world.Peer, world.Entity) error { return nil },
	})
	e := m.Spawn(world.Server,
		BodyAt(0),
		ScoreChannel.With(Score{}),
		BagChannel.With(Bag{}),
		BoardChannel.With(Board{}),
	)
	wanderer := m.Spawn(world.Server, PoseChannel.With(Pose{}), DriftChannel.With(Drift{}))
	m.Must(e.Keep())
	m.Must(m.Spawn(world.Server, RunnerChannel.With(Runner{Speed: 0.1})).PredictForAll(true))
	m.Step = func() {
		tick := m.World.Tick()
		BodyChannel.Get(e).Pos.X += 0.1
		BagChannel.Get(e).Items = make([]int32, tick%7)
		PoseChannel.Get(wanderer).X = float32(tick % 30 * 6)
		if tick%10 == 0 {
			m.Spawn(world.Server, ScoreChannel.With(Score{Points: 5}))
		}
		shoot(m.World)
	}
	AskRPC.Handle(m.World, func(call world.Call, _ Ask) (Answer, error) {
		err := errors.Join(TellRPC.Send(m.World, Tell{}, call.From), FlashRPC.Send(m.World, Flash{}, call.From))
		return Answer{N: 1}, err
	})
	return m
}

// shoot is the Step of both ends. It ignores errors, because after mangled packets any call may fail.
func shoot(w *world.World) {
	for e := range PadCommand.Each(w) {
		if PadCommand.Pressed(e, Firing) {
			w.Rewind(e, func() {})
			_, _ = w.SpawnPredicted(e, RunnerChannel.With(Runner{Speed: 0.5}))
			_ = FlashRPC.Play(e, Flash{})
		}
	}
	for _, r := range RunnerChannel.Simulated(w) {
		r.X += r.Speed
	}
}

// dialChatty connects a client that sends commands, writes, RPCs and requests, and draws every entity that it receives.
func dialChatty(m *Match) *client.Client {
	c := m.Dial(nettest.Link{Delay: 20 * time.Millisecond}, client.Config{Step: shoot, Input: func(w *world.World) {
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
			_ = PoseChannel.View(e)
			_ = DriftChannel.View(e)
			_ = RunnerChannel.View(e)
		}
		_ = PingRPC.Send(w, Ping{Padding: []byte{1}})
		AskRPC.Call(w, Ask{})
	}})
	m.Net.Advance(2 * SnapshotInterval)
	for peer := range m.World.Peers() {
		avatar := m.Spawn(peer,
			BodyAt(0),
			PadCommand.Attach(),
			CursorChannel.With(Cursor{}),
			RunnerChannel.With(Runner{}),
		)
		m.Must(world.NewLog(TerrainRPC, DigRPC).Append(avatar, Dig{}))
	}
	FollowTerrain(m, c.World())
	return c
}
