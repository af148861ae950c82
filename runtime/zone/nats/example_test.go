package nats_test

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

func Example() {
	ctx := context.Background()
	cluster, err := embedded.Start(ctx, embedded.Options{}) // This server stands in for your own cluster.
	if err != nil {
		panic(err)
	}
	broker, err := nats.Connect(ctx, nats.Options{URL: cluster.URL(), World: "staging"})
	if err != nil {
		panic(err)
	}
	lobby, err := zone.NewLobby(game.Protocol, zone.LobbyConfig{
		Zones:   []zone.Zone{{Name: "plain", MaxX: 200, MaxY: 40}},
		Broker:  broker,
		Network: direct.Network{},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println("open with no servers:", lobby.Status().Open, lobby.Close())
	broker.Close()
	fmt.Println(cluster.Close())
	// Output:
	// open with no servers: false <nil>
	// <nil>
}
