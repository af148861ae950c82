package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func Example_running() {
	s, err := server.New(Protocol, server.Config{OnJoin: Join, Step: Step})
	check(err)
	listener, err := quic.Listen("127.0.0.1:0", quic.Options{})
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() {
		served <- s.Run(ctx, listener)
	}()

	c, err := client.New(Protocol, client.Config{})
	check(err)
	c.Connect(quic.Dialer{Address: listener.JoinAddress()})
	frames := time.Tick(time.Second / 60)
	for c.State() == client.Connecting {
		c.Update(<-frames)
	}
	fmt.Println(c.State())

	check(c.Close())
	stop()
	check(<-served)
	// Output: connected
}
