package world_test

import (
	"fmt"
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

func TestTheLocalPlayersCommandsBehaveLikeARemoteOnes(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		e := m.Spawn(player.Local(), PadCommand.Attach())
		m.Net.Advance(6 * time.Second)
		own, _ := player.Find(e.ID())
		presses := 0
		down := false
		m.Step = func() {
			if PadCommand.Pressed(e, Firing) {
				presses++
			}
			down = PadCommand.Previous(e).Fire
		}
		for i := range 9 {
			m.Must(PadCommand.Set(own, Pad{Fire: i%2 == 0}))
			m.Net.Advance(time.Second)
		}
		Expect(m.T, "presses, set between ticks", presses, 5)
		ExpectError(m.T, "not valid", PadCommand.Set(own, Pad{X: -1, Fire: true}), protocol.Invalid)
		m.Net.Advance(2 * time.Second)
		Expect(m.T, "the command before it is still held", down, false)
	})
}

// joinDriver connects a client and spawns an entity for it. On each tick, the client sets that entity's
// command to what pad returns.
func joinDriver(m *Match, link nettest.Link, pad func(world.Tick) Pad) (*client.Client, world.Entity) {
	c := m.Dial(link, client.Config{Input: func(w *world.World) {
		for e := range PadCommand.Each(w) {
			m.Must(PadCommand.Set(e, pad(w.Tick())))
		}
	}})
	m.Await(c, client.Connected)
	e := m.Spawn(PeerOf(c), PadCommand.Attach())
	m.Net.Advance(6 * time.Second)
	return c, e
}

func TestEachCommandRunsOnItsOwnTick(t *testing.T) {
	lossy := nettest.Link{Delay: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, Duplicate: 0.1}
	for name, test := range map[string]struct {
		link nettest.Link
		// missing is the largest share of ticks that may lack their own command.
		missing float64
		// length is how long to play. The 16 bits of tick that a command carries wrap after 18 minutes.
		length time.Duration
	}{
		"steady":     {link: SteadyLink(), length: 20 * time.Minute},
		"far":        {link: nettest.Link{Delay: 700 * time.Millisecond}, length: time.Minute},
		"lossy":      {link: lossy, missing: 0.01, length: time.Minute},
		"reordering": {link: RoughLink(), missing: 0.02, length: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{})
			joinDriver(m, test.link, func(tick world.Tick) Pad { return Pad{Tick: uint32(tick)} })
			ticks, missing := 0.0, 0.0
			m.Step = func() {
				for _, pad := range PadCommand.Each(m.World) {
					ticks++
					if pad.Tick > uint32(m.World.Tick()) {
						t.Fatalf("tick %d ran the command for %d", m.World.Tick(), pad.Tick)
					} else if pad.Tick < uint32(m.World.Tick()) {
						missing++
					}
				}
			}
			m.Net.Advance(test.length)
			if ticks == 0 || missing/ticks > test.missing || len(m.Server.Stats().Refusals) > 0 {
				t.Errorf("%v of %v were missing; refused %v", missing, ticks, m.Server.Stats().Refusals)
			}
		})
	}
}

func TestAMissingCommandNeverPressesTwice(t *testing.T) {
	m := NewMatch(t, server.Config{})
	held := false
	c, e := joinDriver(m, nettest.Link{Delay: 30 * time.Millisecond}, func(world.Tick) Pad { return Pad{Fire: held} })
	var presses, releases, down int
	m.Step = func() {
		if PadCommand.Pressed(e, Firing) {
			presses++
		}
		if PadCommand.Released(e, Firing) {
			releases++
		}
		for _, pad := range PadCommand.Each(m.World) {
			if pad.Fire {
				down++
			}
		}
	}
	held = true
	m.Net.Advance(time.Second)
	m.Net.SetLink(c, nettest.Link{Delay: 30 * time.Millisecond, CutUp: true})
	down = 0
	m.Net.Advance(2 * time.Second)
	if down < 15 || down > 20 || releases != 1 {
		t.Errorf("in the outage the button stayed down for %d ticks, and was released %d times", down, releases)
	}
	m.Net.SetLink(c, nettest.Link{Delay: 30 * time.Millisecond})
	m.Net.Advance(time.Second)
	Expect(t, "presses of a button that was held throughout", presses, 1)
	held = false
	m.Net.Advance(time.Second)
	held = true
	m.Net.Advance(time.Second)
	Expect(t, "presses after a real one", presses, 2)
}

func TestAnUnchangedCommandIsCheap(t *testing.T) {
	m := NewMatch(t, server.Config{})
	link := nettest.Link{Delay: 30 * time.Millisecond}
	c, _ := joinDriver(m, link, func(world.Tick) Pad { return Pad{X: 0.5, Fire: true} })
	before := c.Stats().BytesSent
	m.Net.Advance(10 * time.Second)
	if rate := (c.Stats().BytesSent - before) / 10; rate > 60*9+20*8 {
		t.Errorf("%d bytes a second", rate)
	}
}

func TestCommandsFarFromTheirTickAreRefused(t *testing.T) {
	for code, shift := range map[protocol.Code]uint32{protocol.TickTooFar: 1000, protocol.TickTooOld: 1<<16 - 1000} {
		m := NewMatch(t, server.Config{})
		c, _ := joinDriver(m, nettest.Link{}, func(world.Tick) Pad { return Pad{Fire: true} })
		shifted := 0
		m.Net.Intercept(func(p *nettest.Packet) bool {
			// A datagram whose first bit is 0 has no acknowledgement, and its next 16 bits are the command's tick.
			if p.ToServer && !p.Stream && p.Data[0]&1 == 0 && shifted < 1 {
				bits := uint32(p.Data[0]) | uint32(p.Data[1])<<8 | uint32(p.Data[2])<<16
				bits = bits&^0x1fffe | (bits+shift<<1)&0x1fffe
				p.Data[0] = byte(bits)
				p.Data[1] = byte(bits >> 8)
				p.Data[2] = byte(bits >> 16)
				shifted++
			}
			return true
		})
		m.Net.Advance(time.Second)
		Expect(t, "counted", m.Server.Stats().Refusals[code], 1)
		ExpectError(t, "the client is told", m.TakeReports()[0], code)
		Expect(t, "its state", c.State(), client.Connected)
	}
}

func TestOnlyAnEntitysOwnerMaySetItsCommand(t *testing.T) {
	m := NewMatch(t, server.Config{Input: func(w *world.World) {
		for e := range PadCommand.Each(w) {
			_ = PadCommand.Set(e, Pad{X: 0.254})
		}
	}})
	host, _ := m.Server.Local("")
	c, remote := joinDriver(m, nettest.Link{}, func(world.Tick) Pad { return Pad{X: 0.5} })
	bot := m.Spawn(world.Server, PadCommand.Attach())
	avatar := m.Spawn(host, PadCommand.Attach())
	m.Must(PadCommand.Set(bot, Pad{X: 1}))
	m.Net.Advance(time.Second)
	xs := func(w *world.World) (list []float32) {
		for _, pad := range PadCommand.Each(w) {
			list = append(list, pad.X)
		}
		return list
	}
	Expect(t, "on the server", fmt.Sprint(xs(m.World)), "[0.5 1 0.25]")
	Expect(t, "on the client", fmt.Sprint(xs(c.World())), "[0.5]")
	ExpectError(t, "the server, for a client", PadCommand.Set(remote, Pad{}), protocol.NotOwner)
	ExpectError(t, "a client, for another", PadCommand.Set(CopyOn(c, avatar), Pad{}), protocol.NotOwner)
	ExpectError(t, "no command", PadCommand.Set(m.World.Root(), Pad{}), world.ErrNotAttached)
	ExpectError(t, "not valid", PadCommand.Set(bot, Pad{X: -1, Fire: true}), protocol.Invalid)

	m.Must(remote.SetOwner(world.Server))
	m.Net.Advance(time.Second)
	Expect(t, "after a transfer", fmt.Sprint(xs(m.World), xs(c.World())), "[0 0 0.25] []")
}
