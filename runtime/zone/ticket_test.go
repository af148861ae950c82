package zone_test

import (
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

func TestATicketIsSignedExpiresAndJoinsOnce(t *testing.T) {
	sim := newSimulation(t, 6, 1)
	joins := 0
	sim.configure = func(_ *node, c *zone.Config) {
		c.Game.OnJoin = func(*world.World, world.Peer) error {
			joins++
			return nil
		}
	}
	ticket := sim.start(1).ticket()
	foreign := newSimulation(t, 6, 1).start(0).ticket()
	present := func(ticket string) *player {
		return sim.connectWith(dialDirectly(sim.lobby.Status().Zones[0].Address), ticket)
	}
	expectError(t, sim.refusalOf(present(foreign)), protocol.Denied, "another key")
	expectError(t, sim.refusalOf(present("")), protocol.Denied, "no signed document")
	expectError(t, sim.askLobby("serve "+ticket), protocol.Denied, "another kind")

	p := present(ticket)
	sim.Advance(time.Second)
	sim.check(p.Close())
	sim.serverOf("z0").crash()
	sim.Advance(8 * time.Second)
	present(ticket)
	sim.Advance(time.Second)
	expect(t, "joins", joins, 1)
	sim.Advance(time.Minute)
	expectError(t, sim.refusalOf(present(ticket)), protocol.Denied, "expired")
}

func TestAKickedPlayersTicketIsRefused(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	ticket := sim.start(0).ticket()
	z := sim.serverOf("z0")
	address := sim.lobby.Status().Zones[0].Address
	sim.sendHello(address, ticket)
	sim.Advance(time.Second)
	peer := slices.Collect(z.world().Peers())[0]
	sim.check(z.Game().Kick(peer, "banned"))
	sim.Advance(time.Second)
	back := sim.sendHello(address, ticket)
	sim.Advance(time.Second)
	_, _ = back.Receive()
	sim.check(TellRPC.Broadcast(z.world(), Tell{N: 1}))
	sim.Advance(time.Second)
	heard, _ := back.Receive()
	expect(t, "hears a broadcast", len(heard) > 0, false)
	expect(t, "peers after the kick", slices.Collect(z.world().Peers()), nil)
}

func TestATicketForJoiningOpensNoOtherZone(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	sim.start(0)
	for range 20 {
		sim.sendHello(sim.lobby.Status().Zones[1].Address, sim.ticket())
	}
	sim.Advance(time.Second)
	if n := len(slices.Collect(sim.serverOf("z1").world().Peers())); n > 0 {
		t.Errorf("z1 has %d peers, none of whom has joined", n)
	}
}

func TestTheGraceOutlastsATicket(t *testing.T) {
	sim := newSimulation(t, 1, 1)
	sim.configure = func(_ *node, c *zone.Config) { c.Grace = 5 * time.Minute }
	p := sim.start(0).join(nettest.Link{}, client.Config{Timeout: 5 * time.Minute})
	p.machine.Link.CutUp = true
	p.machine.Link.CutDown = true
	sim.Advance(65 * time.Second)
	p.machine.Link.CutUp = false
	p.machine.Link.CutDown = false
	sim.Advance(30 * time.Second)
	expectPlaying(t, sim, p, "z0")
}
