package quic_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func Example() {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		panic(err)
	}
	listener, err := quic.Listen("127.0.0.1:0", quic.Options{})
	if err != nil {
		panic(err)
	}
	s.Listen(listener)

	c, err := client.New(game.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	c.Connect(quic.Dialer{Address: listener.JoinAddress()})
	frames := time.Tick(time.Second / 60)
	for c.State() == client.Connecting {
		now := <-frames
		s.Update(now)
		c.Update(now)
	}
	fmt.Println(c.State(), c.Close(), s.Close())
	// Output: connected <nil> <nil>
}
