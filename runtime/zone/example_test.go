package zone_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

func Example() {
	// This example runs in virtual time. In a real game, each Network
	// is a direct.Network, and each Broker comes from package nats.
	network := nettest.Open(1)
	nats := zonetest.New(network.Now)
	run := func(m *nettest.Machine, update func(time.Time) (time.Time, error)) {
		m.Run(func(now time.Time) {
			if _, err := update(now); err != nil {
				panic(err)
			}
		})
	}

	machine := network.Machine("lobby", nettest.Link{})
	zones := []zone.Zone{{Name: "west", MaxX: 100, MaxY: 40}, {Name: "east", MinX: 100, MaxX: 200, MaxY: 40}}
	lobby, err := zone.NewLobby(game.Protocol, zone.LobbyConfig{Zones: zones, Broker: nats.Connect(), Network: machine})
	if err != nil {
		panic(err)
	}
	run(machine, lobby.Update)

	position := game.BodyChannel.Position(func(b *game.Body) (x, y float32) { return b.Pos.X, b.Pos.Y })
	for _, name := range []string{"one", "two"} {
		machine := network.Machine(name, nettest.Link{})
		s, err := zone.NewServer(game.Protocol, zone.Config{
			Game: server.Config{
				OnJoin:   game.Join,
				Step:     game.Step,
				Interest: server.Interest{Positions: []world.Position{position}, Radius: 25},
			},
			Broker:   nats.Connect(),
			Network:  machine,
			OnArrive: func(a zone.Arrival) { fmt.Println("a player came from the", a.From.Name) },
		})
		if err != nil {
			panic(err)
		}
		run(machine, s.Update)
	}

	walkEast := func(w *world.World) {
		for e := range game.StickCommand.Each(w) {
			if err := game.StickCommand.Set(e, game.Stick{Move: game.Vec{X: 1}}); err != nil {
				panic(err)
			}
		}
	}
	player, err := client.New(game.Protocol, client.Config{Step: game.Step, Input: walkEast})
	if err != nil {
		panic(err)
	}
	machine = network.Machine("player", nettest.Link{Delay: 30 * time.Millisecond})
	player.Connect(zone.Dialer(lobby.Address(), machine.Dial))
	machine.Run(player.Update)

	network.Advance(15 * time.Second)
	_, body := game.BodyChannel.OwnedBy(player.World(), player.World().Local())
	fmt.Println("and has walked to", body.Pos.X)
	// Output:
	// a player came from the west
	// and has walked to 200
}
