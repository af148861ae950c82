// Client is the smallest program that joins a world of zones. A test checks which code the program links.
package main

import (
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/zone"
)

func main() {
	player, err := client.New(testgame.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	player.Connect(zone.Dialer("lobby", func(string) transport.Dialer { return nil }))
	player.Update(time.Now())
}
