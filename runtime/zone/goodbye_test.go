package zone_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// recordTells returns a list that collects the number in each Tell that a world receives.
func recordTells(w *world.World) *[]int32 {
	told := &[]int32{}
	TellRPC.Handle(w, func(_ world.Call, tell Tell) { *told = append(*told, tell.N) })
	return told
}

func TestWhatEitherZoneSentBeforeAKickArrives(t *testing.T) {
	for _, kicker := range []string{"z0", "z1"} {
		for _, links := range [][2]time.Duration{{0, 300 * ms}, {300 * ms, 0}} {
			sim := newSimulation(t, 1, 2).start(0)
			sim.secondZoneLink = &nettest.Link{Delay: links[1]}
			p := sim.join(nettest.Link{Delay: links[0]}, client.Config{})
			sim.moveRunner(p.avatar().ID(), 95)
			sim.Advance(3 * time.Second)
			told := recordTells(p.World())
			peer := p.World().Local()
			sim.check(errors.Join(
				TellRPC.Send(sim.serverOf("z0").world(), Tell{N: 1}, peer),
				TellRPC.Send(sim.serverOf("z1").world(), Tell{N: 2}, peer),
				sim.serverOf(kicker).Game().Kick(peer, "cheat"),
			))
			sim.await("the kick", time.Second, func() bool { return p.State() == client.Disconnected })
			expectError(t, p.Err(), protocol.Kicked, "cheat")
			expect(t, "what was told", slices.Sorted(slices.Values(*told)), []int32{1, 2})
		}
	}
}

func TestAKickEndsTheGameThoughTheOtherZoneCannotBeTold(t *testing.T) {
	sim, p := atBorder(t, 95, nettest.Link{})
	sim.nats.Down = true
	sim.check(sim.serverOf("z1").Game().Kick(p.World().Local(), "cheat"))
	sim.Advance(4 * time.Second)
	expectError(t, p.Err(), protocol.Kicked, "cheat")
}

func TestWhatAServerSentBeforeItEndedArrives(t *testing.T) {
	cases := map[string]func(*simulation, *node){
		"Stop":  func(_ *simulation, n *node) { n.Stop() },
		"Close": func(sim *simulation, n *node) { sim.check(n.Close()) },
	}
	for name, end := range cases {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 1, 1).start(1)
			p := sim.join(nettest.Link{Delay: 100 * ms}, client.Config{})
			n := sim.serverOf("z0")
			told := recordTells(p.World())
			said := []int32{}
			SayRPC.Handle(sim.lobby.World(), func(_ world.Call, say Say) { said = append(said, say.N) })
			sim.check(errors.Join(TellRPC.Broadcast(n.world(), Tell{N: 1}), SayRPC.Send(n.Lobby(), Say{N: 2})))
			end(sim, n)
			sim.Advance(2 * time.Second)
			expect(t, "what the player was told", *told, []int32{1})
			expect(t, "what the lobby was told", said, []int32{2})
		})
	}
}

func TestWhatALobbySentBeforeItClosedArrives(t *testing.T) {
	sim := newSimulation(t, 1, 1).start(0)
	sim.Advance(time.Second)
	told := recordTells(sim.serverOf("z0").Lobby())
	sim.check(errors.Join(TellRPC.Broadcast(sim.lobby.World(), Tell{N: 1}), sim.lobby.Close()))
	sim.Advance(time.Second)
	expect(t, "what the zone was told", *told, []int32{1})
}

// Close routes the last calls. A request about an entity that has gone fails then, and its callback runs inside Close.
func TestCloseEndsTheConnectionThatACallbackBeganInIt(t *testing.T) {
	sim := newSimulation(t, 1, 1).start(0)
	p := sim.join(nettest.Link{Delay: 100 * ms}, client.Config{})
	board, err := sim.serverOf("z0").world().Spawn(world.Server, BoardChannel.With(Board{}))
	sim.check(err)
	sim.Advance(time.Second)
	copied, found := p.World().Find(board.ID())
	expect(t, "the client has the board", found, true)

	reconnected := false
	var stateAfterClose client.State
	BoardChannel.Watch(p.World(), func(_ world.Entity, _, cur *Board) {
		if cur == nil && !reconnected {
			sim.check(p.Close())
			stateAfterClose = p.State()
		}
	})
	sim.check(board.Despawn())
	sim.Advance(60 * ms)
	copied.RequestOwnership().Then(func(struct{}, error) {
		reconnected = true
		p.Reconnect(zone.Dialer("lobby", func(string) transport.Dialer { return nil }), "")
	})
	sim.await("Close", time.Second, func() bool { return stateAfterClose != client.Idle })
	expect(t, "the callback ran", reconnected, true)
	expect(t, "the state after Close", stateAfterClose, client.Disconnected)
}
