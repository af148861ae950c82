package zone_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// trap makes a callback panic while the trap is armed.
type trap struct{ armed bool }

func (f *trap) panicIfArmed() {
	if f.armed {
		panic("the trap was armed")
	}
}

// expectPanic fails the test unless the panic of a trap was reported together with its stack.
func (sim *simulation) expectPanic() {
	sim.t.Helper()
	isOurPanic := func(err error) bool {
		return errors.Is(err, world.ErrPanic) && strings.Contains(err.Error(), "(*trap).panicIfArmed")
	}
	if !slices.ContainsFunc(sim.reports, isOurPanic) {
		sim.t.Errorf("no panic is among %v", sim.reports)
	}
}

func TestPlayGoesOnThroughAPanicInAnyCallback(t *testing.T) {
	cases := map[string]func(*trap, *zone.Config){
		"Step": func(f *trap, c *zone.Config) {
			c.Game.Step = func(w *world.World) {
				step(w)
				f.panicIfArmed()
			}
		},
		"Relevance": func(f *trap, c *zone.Config) {
			c.Game.Relevance = func(world.Peer, world.Entity) bool {
				f.panicIfArmed()
				return true
			}
		},
		"Position": func(f *trap, c *zone.Config) {
			position := RunnerChannel.Position(func(runner *Runner) (x, y float32) {
				f.panicIfArmed()
				return runner.X, 0
			})
			c.Game.Interest.Positions = []world.Position{position}
		},
		"Pack": func(f *trap, c *zone.Config) {
			c.Pack = func(world.Entity) []byte {
				f.panicIfArmed()
				return nil
			}
		},
		"Unpack": func(f *trap, c *zone.Config) {
			c.Unpack = func(world.Entity, []byte) error {
				f.panicIfArmed()
				return nil
			}
		},
		"OnDepart": func(f *trap, c *zone.Config) { c.OnDepart = func(world.Entity, zone.Zone) { f.panicIfArmed() } },
		"OnArrive": func(f *trap, c *zone.Config) { c.OnArrive = func(zone.Arrival) { f.panicIfArmed() } },
		"OnError": func(f *trap, c *zone.Config) {
			report := c.Game.OnError
			c.Pack = func(world.Entity) []byte {
				f.panicIfArmed()
				return nil
			}
			c.Game.OnError = func(err error) {
				report(err)
				f.panicIfArmed()
			}
		},
	}
	for name, arm := range cases {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 1, 2)
			f := &trap{}
			sim.configure = func(_ *node, c *zone.Config) { arm(f, c) }
			p := sim.start(0).join(nettest.Link{Delay: 20 * ms}, client.Config{})
			sim.walk(p, 95)
			statue := sim.spawn(105, 0)
			sim.Advance(time.Second)
			f.armed = true
			sim.walk(p, 110)
			f.armed = false
			sim.expectPanic()
			expect(t, "the statue has stayed", statue.Alive(), true)
			sim.awaitIn("z1", p.avatar().ID())
			sim.walk(p, 90)
			sim.awaitIn("z0", p.avatar().ID())
			sim.await("the statue to be seen", time.Second, func() bool { return p.sees(statue.ID()) })
		})
	}
}

func TestAPanicInAdmitOrOnJoinTurnsOnlyThatPlayerAway(t *testing.T) {
	for _, inLobby := range []bool{true, false} {
		sim := newSimulation(t, 1, 1)
		admitting := &trap{inLobby}
		joining := &trap{!inLobby}
		sim.configureLobby = func(c *zone.LobbyConfig) {
			c.Admit = func(server.Applicant) (zone.Entry, error) {
				admitting.panicIfArmed()
				return zone.Entry{}, nil
			}
		}
		sim.configure = func(_ *node, c *zone.Config) {
			join := c.Game.OnJoin
			c.Game.OnJoin = func(w *world.World, peer world.Peer) error {
				defer joining.panicIfArmed()
				return join(w, peer)
			}
		}
		expectError(t, sim.refusalOf(sim.start(0).connect(nettest.Link{}, client.Config{})), protocol.Internal, "")
		sim.expectPanic()
		admitting.armed = false
		joining.armed = false
		sim.join(nettest.Link{}, client.Config{})
		expect(t, "entities, with the root", len(slices.Collect(sim.serverOf("z0").world().Entities())), 2)
	}
}

func TestAPlayerWhoseOnLeavePanicsHasLeftEveryZoneForGood(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	f := &trap{armed: true}
	leaves := 0
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) {
		c.Game.OnLeave = func(*world.World, world.Peer, error) {
			leaves++
			f.panicIfArmed()
		}
	}
	p := sim.start(1).join(nettest.Link{}, client.Config{})
	sim.walk(p, 95)
	id := p.avatar().ID()
	sim.check(sim.serverOf("z0").Game().Kick(p.World().Local(), ""))
	sim.Advance(500 * ms)
	sim.expectPanic()
	expect(t, "players next door", slices.Collect(sim.serverOf("z1").world().Peers()), nil)
	sim.serverOf("z0").crash()
	sim.Advance(5 * time.Second)
	expect(t, "holders", sim.holders(id), nil)
	expect(t, "calls of OnLeave", leaves, 1)
}

func TestAZoneIsStoredThoughPackPanics(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	f := &trap{armed: true}
	unpacked := map[world.ID]string{}
	sim.configure = func(_ *node, c *zone.Config) {
		c.Pack = func(e world.Entity) []byte {
			f.panicIfArmed()
			return []byte(e.String())
		}
		c.Unpack = func(e world.Entity, packed []byte) error {
			unpacked[e.ID()] = string(packed)
			return nil
		}
	}
	e := sim.start(1).spawn(10, 0)
	old := sim.serverOf("z0")
	sim.expectPanic()
	f.armed = false
	sim.Advance(6 * time.Second)
	f.armed = true
	RunnerChannel.Get(e).X = 20
	old.Stop()
	sim.await("a successor", time.Second, func() bool { return sim.serverOf("z0") != nil && sim.serverOf("z0") != old })
	expect(t, "its place", RunnerChannel.Get(sim.awaitIn("z0", e.ID())).X, 20)
	expect(t, "what was last packed", unpacked[e.ID()], e.String())
}

func TestAPanicInSetupIsAnErrorFromUpdate(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	f := &trap{armed: true}
	sim.configure = func(_ *node, c *zone.Config) {
		c.Game.Setup = func(*world.World) error {
			f.panicIfArmed()
			return nil
		}
	}
	sim.startLobby()
	n := sim.addNode()
	sim.Advance(2 * time.Second)
	expectError(t, n.err, world.ErrPanic, `starting zone "z0"`)
}

// trappedNetwork is a Network whose Dial panics while the trap is armed.
type trappedNetwork struct {
	session.Network
	*trap
}

func (n trappedNetwork) Dial(address string) transport.Dialer {
	n.panicIfArmed()
	return n.Network.Dial(address)
}

func TestAPanicInDialingIsAConnectionThatFailed(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	f := &trap{armed: true}
	sim.configure = func(_ *node, c *zone.Config) { c.Network = trappedNetwork{c.Network, f} }
	sim.start(0).Advance(time.Second)
	sim.expectPanic()
	sim.reports = nil
	f.armed = false
	sim.await("the servers to reach the lobby", time.Second, func() bool {
		return len(slices.Collect(sim.lobby.World().Peers())) == 2
	})

	c, err := client.New(Protocol, client.Config{OnError: sim.report})
	sim.check(err)
	p := &player{Client: c, machine: sim.machine(nettest.Link{})}
	p.Connect(zone.Dialer(sim.lobby.Address(), trappedNetwork{p.machine, f}.Dial))
	p.machine.Run(p.Update)
	sim.Advance(time.Second)
	f.armed = true
	sim.moveRunner(p.avatar().ID(), 95)
	sim.expectPanic()
	f.armed = false
	sim.Advance(time.Second)
	expectPlaying(t, sim, p, "z1")
}
