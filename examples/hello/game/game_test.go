package game_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

func TestHeroesReachALateJoinerOnABadLink(t *testing.T) {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		t.Fatal(err)
	}
	network := nettest.ForTest(t, s, 1)
	for range 2 {
		c, err := client.New(game.Protocol, client.Config{})
		if err != nil {
			t.Fatal(err)
		}
		network.Join(c, nettest.Link{Delay: 60 * time.Millisecond, Loss: 0.2, Reorder: 0.1})
		network.Advance(time.Second)
	}
	if err := network.Settle(); err != nil {
		t.Error(err)
	}
}
