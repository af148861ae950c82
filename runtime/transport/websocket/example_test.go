//go:build !js

package websocket_test

import (
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

func Example() {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		panic(err)
	}
	listener := websocket.NewListener()
	s.Listen(listener)
	web := httptest.NewServer(listener) // A game can also mount the listener on the server that serves its page.
	defer web.Close()

	c, err := client.New(game.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	c.Connect(websocket.Dialer{URL: "ws://" + web.Listener.Addr().String()})
	frames := time.Tick(time.Second / 60)
	for c.State() == client.Connecting {
		now := <-frames
		s.Update(now)
		c.Update(now)
	}
	fmt.Println(c.State(), c.Close(), s.Close())
	// Output: connected <nil> <nil>
}
