package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_rooms() {
	game := session.Game{
		Protocol: Protocol,
		Client:   client.Config{Input: runRight, Step: Step},
		Server: func(*session.Session) server.Config {
			return server.Config{OnJoin: Join, Step: Step}
		},
	}
	var flags serve.Flags // A real server calls flags.Register(flag.CommandLine), and then flag.Parse.
	process, err := flags.Listen(room.Config{Kinds: []room.Kind{{Name: "race", Game: game, Seats: 2}}})
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { check(process.Run(ctx)) }()

	join := func(name string, request room.Request) *room.Client {
		player, err := room.Join(game, process.Address, request, session.Options{PlayerName: name})
		check(err)
		for !player.Playing() && player.Err() == nil {
			time.Sleep(time.Second / 60) // A real game draws a frame here.
			player.Update(time.Now())
		}
		return player
	}
	ada := join("Ada", room.Create("race", room.Settings{Private: true}))
	bo := join("Bo", room.ByCode(ada.Room().Code))
	for _, member := range bo.Session().Roster().Members {
		fmt.Println(member.Name, "is in the room")
	}
	fmt.Println(join("Cy", room.ByCode(ada.Room().Code)).Err())
	// Output:
	// Ada is in the room
	// Bo is in the room
	// ROOM_FULL: that room is full
}

func Example_playerData() {
	type Profile struct{ Races int }
	var profiles room.Data[Profile]

	game := session.Game{Protocol: Protocol, Server: func(s *session.Session) server.Config {
		return server.Config{OnJoin: func(w *world.World, player world.Peer) error {
			profile := profiles.Of(s, player)
			profile.Races++
			fmt.Println(w.NameOf(player), "starts race", profile.Races)
			return Join(w, player)
		}}
	}}
	config := room.Config{
		Kinds: []room.Kind{{Name: "race", Game: game}},
		Data:  &profiles,
		Store: new(ledger.Memory), // Leave this out to keep the data in a file.
		Auth: func(applicant session.Applicant) (name string, err error) {
			// A real game asks its database here, with applicant.Context().
			if applicant.Credential != "Ada's token" {
				return "", session.Deny("please sign in again")
			}
			return "Ada", nil
		},
	}
	playTwice(config, session.Options{Credential: "Ada's token"})
	// Output:
	// Ada starts race 1
	// Ada starts race 2
}

// playTwice serves rooms on loopback, and has one player join by quick play and leave, twice.
func playTwice(config room.Config, options session.Options) {
	process, err := new(serve.Flags).Listen(config)
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { check(process.Run(ctx)) }()

	kind := config.Kinds[0]
	for range 2 {
		player, err := room.Join(kind.Game, process.Address, room.QuickPlay(kind.Name, nil), options)
		check(err)
		for !player.Playing() {
			time.Sleep(time.Second / 60)
			player.Update(time.Now())
			check(player.Err())
		}
		check(player.Close())
	}
}
