package nats_test

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/nats"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
)

func ExampleConnect() {
	ctx := context.Background()
	broker, err := embedded.Start(ctx, embedded.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = broker.Close() }()

	conn, err := nats.Connect(ctx, nats.Options{URL: broker.URL()})
	if err != nil {
		panic(err)
	}
	defer conn.Close()

	// The rest of the config is the same as for a server that stands alone.
	config := room.Config{Cluster: conn, Address: "play-1.example.com:7777"}
	fmt.Println("in a cluster:", config.Cluster != nil)
	// Output: in a cluster: true
}
