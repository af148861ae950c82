package session_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func Example() {
	g := session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	network := nettest.Open(1) // A real game would use a direct.Network on each machine.
	ada := network.Machine("ada", nettest.Link{})
	bo := network.Machine("bo", nettest.Link{Delay: 40 * time.Millisecond})

	host, err := session.Host(g, session.Options{Network: ada, PlayerName: "Ada", Auth: session.Password("sesame")})
	if err != nil {
		panic(err)
	}
	ada.Run(host.Update)
	token, err := session.ParseToken(host.Token().String()) // Players share a token as text, for example in a chat.
	if err != nil {
		panic(err)
	}
	guest, err := session.Join(g, token, session.Options{Network: bo, PlayerName: "Bo", Credential: "sesame"})
	if err != nil {
		panic(err)
	}
	bo.Run(guest.Update)

	if err := network.Until(5*time.Second, guest.Playing); err != nil {
		panic(err)
	}
	for _, member := range guest.Roster().Members {
		fmt.Println(member.Name)
	}
	// Output:
	// Ada
	// Bo
}
