package embedded_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

func Example() {
	ctx := context.Background()
	natsServer, err := embedded.Start(ctx, embedded.Options{}) // With a Dir, worlds outlast the program.
	if err != nil {
		panic(err)
	}
	// The connection is the Broker of a zone.LobbyConfig or a zone.Config.
	broker, err := nats.Connect(ctx, nats.Options{URL: natsServer.URL()})
	if err != nil {
		panic(err)
	}
	broker.Close()
	fmt.Println(strings.HasPrefix(natsServer.URL(), "nats://127.0.0.1:"), natsServer.Close())
	// Output: true <nil>
}
