package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/load"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func Example_load() {
	game := session.Game{
		Protocol: Protocol,
		Client:   client.Config{Input: runRight, Step: Step},
		Server: func(*session.Session) server.Config {
			return server.Config{OnJoin: Join, Step: Step}
		},
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	// The server would usually be on another machine.
	flags := serve.Flags{NetExempt: "127.0.0.1"}
	process, err := flags.Listen(room.Config{Kinds: []room.Kind{{Name: "race", Game: game, Seats: 4}}})
	check(err)
	go func() { check(process.Run(ctx)) }()

	report, err := load.Run(ctx, load.Config{
		Address:  process.Address,
		Bots:     12,
		Duration: 3 * time.Second,
		Bot: func(int) load.Bot {
			return load.Bot{Game: game, Request: room.QuickPlay("race", nil)}
		},
	})
	check(err)
	fmt.Println("playing:", report.Playing)
	fmt.Println("refusals:", len(report.Refusals))
	// Output:
	// playing: 12
	// refusals: 0
}
