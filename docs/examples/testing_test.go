package examples

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

// check stops an example at an error. A real game would handle the error.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// connect starts a server, joins one client to it over a simulated link with
// a round trip of 100 ms, and lets one second of virtual time pass.
func connect(serverConfig server.Config, clientConfig client.Config) (*server.Server, *client.Client, *nettest.Net) {
	s, err := server.New(Protocol, serverConfig)
	check(err)
	c, err := client.New(Protocol, clientConfig)
	check(err)

	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 50 * time.Millisecond})
	network.Advance(time.Second)
	return s, c, network
}

func TestALateJoinerCatchesUpOnABadLink(t *testing.T) {
	s, err := server.New(Protocol, server.Config{OnJoin: Join, Step: Step})
	if err != nil {
		t.Fatal(err)
	}
	network := nettest.ForTest(t, s, 1) // 1 is the seed

	for range 2 {
		c, err := client.New(Protocol, client.Config{Input: runRight})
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
