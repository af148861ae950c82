package direct_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
)

func Example() {
	g := session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	host, err := session.Host(g, session.Options{Name: "Friday", Network: direct.Network{Address: "127.0.0.1:0"}})
	if err != nil {
		panic(err)
	}
	guest, err := session.Join(g, host.Token(), session.Options{Network: direct.Network{}})
	if err != nil {
		panic(err)
	}
	frames := time.Tick(time.Second / 60)
	for !guest.Playing() && guest.Err() == nil {
		now := <-frames
		host.Update(now)
		guest.Update(now)
	}
	fmt.Println(guest.Roster().Name, guest.Close(), host.Close())
	// Output: Friday <nil> <nil>
}
