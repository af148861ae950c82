//go:build !js

package serve_test

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func Example() {
	var flags serve.Flags
	commandLine := flag.NewFlagSet("game", flag.ExitOnError) // A real program uses flag.CommandLine.
	flags.Register(commandLine)
	if err := commandLine.Parse([]string{"--port", "0"}); err != nil {
		panic(err)
	}
	duel := session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	process, err := flags.Listen(room.Config{Kinds: []room.Kind{{Name: "duel", Game: duel, Seats: 2}}})
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- process.Run(ctx) }()

	player, err := room.Join(duel, process.Address, room.QuickPlay("duel", nil), session.Options{})
	if err != nil {
		panic(err)
	}
	for frames := time.Tick(time.Second / 60); !player.Playing() && player.Err() == nil; {
		player.Update(<-frames)
	}
	fmt.Println(player.Room().Kind, player.Err(), player.Close())

	stop()
	fmt.Println(<-stopped)
	// Output:
	// duel <nil> <nil>
	// <nil>
}
