package zone_test

import (
	"errors"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

func TestAPlayerWhoIsTeleportedWhileLoadingFindsTheirHome(t *testing.T) {
	sim := newSimulation(t, 1, 5).start(0)
	c, err := client.New(Protocol, client.Config{Step: step})
	sim.check(err)
	p := &player{Client: c, machine: sim.machine(nettest.Link{Delay: 20 * ms})}
	loading := false
	p.Connect(zone.Dialer(sim.lobby.Address(), p.machine.Dial))
	p.machine.Run(func(now time.Time) {
		if !loading {
			p.Update(now)
		}
	})
	sim.Advance(3 * time.Second)
	loading = true
	RunnerChannel.Get(sim.awaitIn("z0", p.avatar().ID())).X = 450
	sim.Advance(3 * time.Second)
	loading = false
	sim.Advance(40 * time.Second)
	expectPlaying(t, sim, p, "z4")
}

func TestASuccessorTellsAPlayerWhereTheyWereSent(t *testing.T) {
	sim := newSimulation(t, 1, 5).start(1)
	p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
	e := sim.awaitIn("z0", p.avatar().ID())
	old := sim.serverOf("z0")
	RunnerChannel.Get(e).X = 450
	sim.await("a departure", time.Second, func() bool { return old.Stats().Pending > 0 })
	old.Stop()
	sim.Advance(40 * time.Second)
	expectPlaying(t, sim, p, "z4")
}

func TestClosingFromAHookEndsTheServerAndStoresNothingMore(t *testing.T) {
	for _, how := range []string{"Close in OnArrive", "Game.Close in Step"} {
		sim := newSimulation(t, 1, 2)
		armed := false
		sim.configureLobby = shortLease
		sim.configure = func(n *node, c *zone.Config) {
			c.Checkpoint = 100 * ms
			closeOnce := func(close func() error) {
				if armed && n.zoneName() == "z1" {
					armed = false
					sim.check(close())
				}
			}
			if how == "Close in OnArrive" {
				c.OnArrive = func(zone.Arrival) { closeOnce(n.Close) }
			} else {
				c.Game.Step = func(w *world.World) {
					step(w)
					closeOnce(n.Game().Close)
				}
			}
		}
		e := sim.start(1).spawn(99, speed)
		east := sim.serverOf("z1")
		armed = true
		sim.Advance(time.Second)
		expectError(t, east.err, server.ErrClosed, "")
		sim.awaitIn("z1", e.ID())
	}
}

// recordLeaves makes every server record the code of each call of OnLeave, and returns the list of codes.
func recordLeaves(sim *simulation) *[]string {
	var left []string
	sim.configure = func(_ *node, c *zone.Config) {
		c.Game.OnLeave = func(_ *world.World, _ world.Peer, reason error) {
			code, _ := errors.AsType[protocol.Code](reason)
			left = append(left, string(code))
		}
	}
	return &left
}

func TestACrashDoesNotBringBackAPlayerWhoLeft(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	left := recordLeaves(sim)
	p := sim.start(1).join(nettest.Link{}, client.Config{})
	sim.check(p.Close())
	sim.Advance(time.Second)
	sim.serverOf("z0").crash()
	sim.Advance(45 * time.Second)
	expect(t, "OnLeave", *left, []string{"LEFT"})
}

func TestAKickInAnyZoneEndsThePlayersGame(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	left := recordLeaves(sim)
	p := sim.start(0).join(nettest.Link{}, client.Config{})
	sim.walk(p, 95)
	id := p.avatar().ID()
	sim.check(sim.serverOf("z1").Game().Kick(p.World().Local(), "cheat"))
	sim.Advance(5 * time.Second)
	expect(t, "holders after 5 s", sim.holders(id), nil)
	sim.Advance(30 * time.Second)
	expect(t, "OnLeave", *left, []string{"KICKED"})
}

func TestHomeMovesToWhereThePlayerHasRespawned(t *testing.T) {
	sim := newSimulation(t, 1, 3)
	var ranIn string
	sim.configure = func(n *node, c *zone.Config) {
		c.Game.Setup = func(w *world.World) error {
			SayRPC.Handle(w, func(world.Call, Say) { ranIn = n.zoneName() })
			return nil
		}
	}
	p := sim.start(0).join(nettest.Link{}, client.Config{})
	peer := p.World().Local()
	w := sim.serverOf("z0").world()
	// The player dies with a grenade in the air, so the home follows the grenade. The player then respawns in z0.
	grenade, err := w.Spawn(peer, RunnerChannel.With(Runner{X: 95, Speed: speed}))
	sim.check(errors.Join(err, sim.awaitIn("z0", p.avatar().ID()).Despawn()))
	sim.check(sim.awaitIn("z1", grenade.ID()).Despawn())
	sim.Advance(500 * ms)
	_, err = w.Spawn(peer, RunnerChannel.With(Runner{X: 20}), PadCommand.Attach())
	sim.check(err)
	sim.Advance(20 * time.Second)
	sim.check(SayRPC.Send(p.World(), Say{N: 1}))
	sim.Advance(time.Second)
	expect(t, "where their RPC ran, with their only entity in z0", ranIn, "z0")
}

func TestARequestAboutADespawnedEntityIsRefused(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	p := sim.start(0).join(nettest.Link{Delay: 50 * ms}, client.Config{})
	item := sim.spawn(52, 0, CursorChannel.With(Cursor{}))
	sim.Advance(time.Second)
	seen, _ := p.World().Find(item.ID())
	pending := seen.RequestOwnership()
	sim.check(item.Despawn())
	sim.Advance(3 * time.Second)
	if _, err := pending.Result(); !errors.Is(err, protocol.UnknownEntity) {
		t.Errorf("after 3 s: done %v, %v; one server answers UNKNOWN_ENTITY", pending.Done(), err)
	}
}

func TestAGoodbyeDuringAHandOffIsHeard(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	left := recordLeaves(sim)
	p := sim.start(0).join(nettest.Link{}, client.Config{})
	sim.nats.Delay = 20 * ms
	id := p.avatar().ID()
	sim.walk(p, 95)
	p.stick = 1
	sim.await("a release", 5*time.Second, func() bool { return sim.serverOf("z0").Stats().Departed > 0 })
	sim.nats.Down = true
	sim.serverOf("z1").conn.Cut = true
	sim.check(p.Close())
	sim.Advance(200 * ms)
	sim.nats.Down = false
	sim.serverOf("z1").conn.Cut = false
	sim.Advance(5 * time.Second)
	expect(t, "holders after 5 s", sim.holders(id), nil)
	sim.Advance(30 * time.Second)
	expect(t, "OnLeave", *left, []string{"LEFT"})
}

func TestAPlayerIsLedToWhatTheyOwnFarAway(t *testing.T) {
	sim := newSimulation(t, 1, 5).start(0)
	p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
	p.machine.Link.CutDown = true
	pet, err := sim.serverOf("z0").world().Spawn(p.World().Local(), RunnerChannel.With(Runner{X: 450}))
	sim.check(err)
	sim.Advance(3 * time.Second)
	p.machine.Link.CutDown = false
	sim.Advance(40 * time.Second)
	expectPlaying(t, sim, p, "z0")
	expect(t, "holders", sim.holders(pet.ID()), []string{"z4"})
}
