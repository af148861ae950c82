package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

// run updates a lobby or a zone server on a simulated machine.
func run(machine *nettest.Machine, update func(time.Time) (time.Time, error)) {
	machine.Run(func(now time.Time) {
		_, err := update(now)
		check(err)
	})
}

func Example_zones() {
	network := nettest.Open(1)        // a real world uses direct.Network
	nats := zonetest.New(network.Now) // and package zone/nats

	lobbyMachine := network.Machine("lobby", nettest.Link{})
	lobby, err := zone.NewLobby(Protocol, zone.LobbyConfig{
		Zones: []zone.Zone{
			{Name: "west", MinX: -50, MaxX: 50, MinY: -50, MaxY: 50},
			{Name: "east", MinX: 50, MaxX: 150, MinY: -50, MaxY: 50},
		},
		Broker:  nats.Connect(),
		Network: lobbyMachine,
	})
	check(err)
	run(lobbyMachine, lobby.Update)

	interest := server.Interest{Radius: 25, Positions: []world.Position{position}}
	for _, name := range []string{"one", "two"} {
		machine := network.Machine(name, nettest.Link{})
		s, err := zone.NewServer(Protocol, zone.Config{
			Game:    server.Config{OnJoin: Join, Step: Step, Interest: interest},
			Broker:  nats.Connect(),
			Network: machine,
			OnArrive: func(arrival zone.Arrival) {
				fmt.Println("a runner came from the", arrival.From.Name)
			},
		})
		check(err)
		run(machine, s.Update)
	}

	c, err := client.New(Protocol, client.Config{Input: runRight, Step: Step})
	check(err)
	playerMachine := network.Machine("player", nettest.Link{Delay: 30 * time.Millisecond})
	c.Connect(zone.Dialer(lobby.Address(), playerMachine.Dial))
	playerMachine.Run(c.Update)

	network.Advance(20 * time.Second)
	// Output: a runner came from the west
}
