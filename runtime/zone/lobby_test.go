package zone_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

func TestPlayersWaitUntilEveryZoneHasAServer(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	sim.startLobby()
	sim.addNode()
	patient := sim.connect(nettest.Link{}, client.Config{})
	hasty := sim.connect(nettest.Link{}, client.Config{Timeout: 2 * time.Second})
	expectError(t, sim.refusalOf(hasty), zone.NotReady, `"z1" has no server`)
	expect(t, "state", patient.State(), client.Connecting)
	for range 3 {
		sim.addNode()
	}
	sim.await("the player", 3*time.Second, func() bool { return patient.State() == client.Connected })
	expect(t, "spares", sim.lobby.Status().Spares, 2)
}

func TestTheLobbyCanBeRestartedAtAnyTime(t *testing.T) {
	sim := newSimulation(t, 2, 2).start(1)
	first := sim.join(nettest.Link{}, client.Config{})
	before := sim.lobby.Status()
	sim.lobbyMachine.Crash()
	sim.walk(first, 150)
	sim.startLobby()
	sim.Advance(2 * time.Second)
	expect(t, "status", sim.lobby.Status(), before)
	if second := sim.join(nettest.Link{}, client.Config{}); second.World().Local() == first.World().Local() {
		t.Error("two players have one number")
	}
	// The first player has been told the new lobby's address, and needs that lobby to find the spare.
	sim.serverOf("z1").crash()
	sim.Advance(8 * time.Second)
	expect(t, "connections", sim.connections(first), []string{"z1"})
}

func TestAServerThatDoesNotFitIsToldWhy(t *testing.T) {
	cases := map[string]func(*simulation) *node{
		"the lobby runs testgame": func(sim *simulation) *node {
			sim.protocol = world.Compose(Protocol, session.Protocol)
			return sim.addNode()
		},
		"TickRate": func(sim *simulation) *node {
			sim.configure = func(_ *node, c *zone.Config) { c.Game.TickRate = 30 }
			return sim.addNode()
		},
		"clock": func(sim *simulation) *node {
			n := sim.addNode()
			n.skew = -300 * ms
			return n
		},
	}
	for text, add := range cases {
		sim := newSimulation(t, 3, 1)
		sim.startLobby()
		n := add(sim)
		sim.Advance(3 * time.Second)
		expectError(t, n.err, zone.ErrMismatch, text)
		expect(t, "open", sim.lobby.Status().Open, false)
	}
}

func TestAStoredWorldCanGainZonesOnceItsServersHaveStopped(t *testing.T) {
	sim := newSimulation(t, 4, 1).start(0)
	e := sim.spawn(50, 0)
	old := sim.serverOf("z0")
	restart := func(zones []zone.Zone) {
		sim.lobbyMachine.Crash()
		sim.zones = zones
		sim.startLobby()
		sim.Advance(2 * time.Second)
	}
	restart([]zone.Zone{{Name: "other", MaxX: 1, MaxY: 1}})
	expectError(t, sim.lobbyErr, zone.ErrMismatch, `must start with ["z0"]`)

	split := zonesInARow(2)
	split[0].MaxX = 40
	split[1].MinX = 40
	sim.addNode()
	sim.addNode()
	restart(split)
	expectError(t, errors.Join(sim.reports...), nil, `the server of "z0" has another build or layout`)
	expect(t, "spares", sim.lobby.Status().Spares, 2)
	old.Stop()
	sim.awaitIn("z1", e.ID())
}

func TestTheLobbysAdmitDecides(t *testing.T) {
	sim := newSimulation(t, 5, 1)
	sim.configureLobby = func(c *zone.LobbyConfig) {
		c.Admit = func(a server.Applicant) (zone.Entry, error) {
			switch a.Token {
			case "banned":
				return zone.Entry{}, world.Refuse("not you")
			case "lost":
				return zone.Entry{Zone: "atlantis"}, nil
			default:
				return zone.Entry{Name: strings.Repeat("\x00", 64)}, nil
			}
		}
	}
	sim.configure = func(_ *node, c *zone.Config) { c.Game.MaxPeers = 1 }
	sim.start(0)
	banned := sim.connect(nettest.Link{}, client.Config{Token: "banned"})
	expectError(t, sim.refusalOf(banned), protocol.Refused, "not you")
	expectError(t, sim.refusalOf(sim.connect(nettest.Link{}, client.Config{Token: "lost"})), protocol.Denied, "")
	expectError(t, errors.Join(sim.reports...), nil, "atlantis")
	p := sim.join(nettest.Link{}, client.Config{})
	expectError(t, sim.refusalOf(sim.connect(nettest.Link{}, client.Config{})), protocol.ServerFull, "full")
	sim.check(sim.serverOf("z0").Game().Kick(p.World().Local(), "enough"))
	expectError(t, sim.refusalOf(p), protocol.Kicked, "enough")
}

func TestTheGamesRPCsWorkBetweenZonesAndTheLobby(t *testing.T) {
	sim := newSimulation(t, 8, 2)
	sim.configureLobby = func(c *zone.LobbyConfig) {
		c.Setup = func(w *world.World) error {
			AskRPC.Handle(w, func(call world.Call, a Ask) (Answer, error) {
				return Answer{N: a.N + int32(call.From)}, nil
			})
			return BagChannel.Set(w.Root(), Bag{Coins: 9})
		}
	}
	east := sim.start(0).serverOf("z1")
	QuizRPC.Handle(east.Lobby(), func(_ world.Call, q Quiz) (Answer, error) { return Answer{N: -q.N}, nil })
	for range 2 {
		sim.Advance(2 * time.Second)
		peer := sim.lobby.Status().Zones[1].Peer
		up := AskRPC.Call(east.Lobby(), Ask{N: 40})
		down := QuizRPC.CallPeer(sim.lobby.World(), peer, Quiz{N: 7})
		sim.Advance(time.Second)
		expect(t, "to the lobby", fmt.Sprint(up.Result()), fmt.Sprint(Answer{N: 40 + int32(peer)}, nil))
		expect(t, "from the lobby", fmt.Sprint(down.Result()), fmt.Sprint(Answer{N: -7}, nil))
		expect(t, "the lobby's state", BagChannel.Get(east.Lobby().Root()).Coins, 9)
		sim.lobbyMachine.Crash()
		sim.startLobby()
	}
}
