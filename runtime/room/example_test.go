package room_test

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func Example() {
	game := session.Game{
		Protocol: testgame.Protocol,
		Server:   func(*session.Session) server.Config { return server.Config{} },
	}
	rooms, err := room.NewServer(room.Config{Kinds: []room.Kind{{Name: "duel", Game: game, Seats: 2}}})
	if err != nil {
		panic(err)
	}
	listener, err := quic.Listen("127.0.0.1:0", quic.Options{})
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { _ = rooms.Run(ctx, listener) }()

	player, err := room.Join(game, listener.JoinAddress(), room.QuickPlay("duel", nil), session.Options{})
	if err != nil {
		panic(err)
	}
	for now := range time.Tick(time.Second / 60) {
		player.Update(now)
		if player.Playing() || player.Err() != nil {
			break
		}
	}
	fmt.Println(player.Room().Taken, "of", player.Room().Seats, "seats are taken:", player.Close())
	// Output: 1 of 2 seats are taken: <nil>
}
