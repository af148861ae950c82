package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/nats"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
)

func Example_deploy() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	broker, err := embedded.Start(ctx, embedded.Options{})
	check(err)
	defer func() { check(broker.Close()) }()

	game := session.Game{Protocol: Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: Join, Step: Step}
	}}
	// This game has no local fields and no physics engine, so there is nothing to rebuild.
	race := room.Kind{Name: "race", Game: game, OnMoved: func(*session.Session) error { return nil }}
	start := func() *serve.Process {
		cluster, err := nats.Connect(ctx, nats.Options{URL: broker.URL()})
		check(err)
		process, err := new(serve.Flags).Listen(room.Config{Kinds: []room.Kind{race}, Cluster: cluster})
		check(err)
		go func() {
			defer cluster.Close()
			check(process.Run(ctx))
		}()
		return process
	}

	old := start()
	player, err := room.Join(game, old.Address, room.QuickPlay("race", nil), session.Options{})
	check(err)
	playUntilMoves := func(moves int) {
		for !player.Playing() || player.Moves() < moves {
			time.Sleep(time.Second / 60)
			player.Update(time.Now())
			check(player.Err())
		}
		fmt.Println("moves:", moves, "peer:", player.World().Local())
	}
	playUntilMoves(0)

	start()
	go func() { _ = old.Server.Drain(ctx) }() // SIGTERM does the same.
	playUntilMoves(1)
	// Output:
	// moves: 0 peer: 1
	// moves: 1 peer: 1
}
