package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

func Example_session() {
	game := session.Game{
		Protocol: Protocol,
		Client:   client.Config{Input: runRight, Step: Step},
		Server: func(*session.Session) server.Config {
			return server.Config{OnJoin: Join, Step: Step}
		},
	}
	network := nettest.Open(1)
	first := network.Machine("first", nettest.Link{})
	second := network.Machine("second", nettest.Link{Delay: 40 * time.Millisecond})

	host, err := session.Host(game, session.Options{Network: first, PlayerName: "Ada"})
	check(err)
	first.Run(host.Update)

	guest, err := session.Join(game, host.Token(), session.Options{Network: second, PlayerName: "Bo"})
	check(err)
	second.Run(guest.Update)
	check(network.Until(5*time.Second, guest.Playing))

	check(guest.SetReady(true))
	network.Advance(time.Second)
	for _, member := range host.Roster().Members {
		fmt.Println(member.Name, "is ready:", member.Ready)
	}
	// Output:
	// Ada is ready: false
	// Bo is ready: true
}

func Example_ledger() {
	coins, err := ledger.Progression[int](new(ledger.Memory), session.FreeHost())
	check(err)
	for range 2 {
		added, err := coins.Commit(context.Background(), "ROSTER-ID/wave-3", 30)
		check(err)
		fmt.Println("added:", added)
	}
	// Output:
	// added: true
	// added: false
}
