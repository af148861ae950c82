package zonetest_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

func Example() {
	network := nettest.Open(1)
	nats := zonetest.New(network.Now)
	lobbyMachine := network.Machine("lobby", nettest.Link{})
	serverMachine := network.Machine("server", nettest.Link{})
	lobby, err := zone.NewLobby(game.Protocol, zone.LobbyConfig{
		Zones:   []zone.Zone{{Name: "plain", MaxX: 200, MaxY: 40}},
		Lease:   5 * time.Second,
		Broker:  nats.Connect(),
		Network: lobbyMachine,
		OnError: func(error) {},
	})
	if err != nil {
		panic(err)
	}
	position := game.BodyChannel.Position(func(b *game.Body) (x, y float32) { return b.Pos.X, b.Pos.Y })
	s, err := zone.NewServer(game.Protocol, zone.Config{
		Game: server.Config{
			Interest: server.Interest{Positions: []world.Position{position}, Radius: 25},
			OnError:  func(error) {},
		},
		Broker:  nats.Connect(),
		Network: serverMachine,
	})
	if err != nil {
		panic(err)
	}
	var lobbyErr, serverErr error
	lobbyMachine.Run(func(now time.Time) { _, lobbyErr = lobby.Update(now) })
	serverMachine.Run(func(now time.Time) { _, serverErr = s.Update(now) })

	for _, outage := range []time.Duration{2 * time.Second, 10 * time.Second} {
		network.Advance(5 * time.Second)
		nats.Down = true
		network.Advance(outage)
		nats.Down = false
		fmt.Println(outage, "lobby:", lobbyErr, "lease lost:", errors.Is(serverErr, zone.ErrLeaseLost))
	}
	// Output:
	// 2s lobby: <nil> lease lost: false
	// 10s lobby: <nil> lease lost: true
}
