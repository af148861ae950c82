package examples

import (
	"fmt"
	"time"

	v1 "github.com/netgen-go/netgen/docs/examples/v1/game"
	v2 "github.com/netgen-go/netgen/docs/examples/v2/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_evolution() {
	s, err := server.New(v2.Protocol, server.Config{})
	check(err)
	_, err = s.World().Spawn(world.Server, v2.HeroChannel.With(v2.Hero{Score: 7, Level: 2}))
	check(err)

	c, err := client.New(v1.Protocol, client.Config{})
	check(err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{})
	network.Advance(time.Second)

	for _, hero := range v1.HeroChannel.All(c.World()) {
		fmt.Printf("the old client sees %+v\n", *hero)
	}
	// Output: the old client sees {Score:7}
}
