package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_replication() {
	s, err := server.New(Protocol, server.Config{})
	check(err)
	c, err := client.New(Protocol, client.Config{})
	check(err)
	HeroChannel.Watch(c.World(), func(_ world.Entity, _, hero *Hero) {
		fmt.Printf("the client sees %+v\n", hero)
	})
	network := nettest.New(s, 1) // a simulated network, in virtual time
	network.Join(c, nettest.Link{Delay: 50 * time.Millisecond})

	e, err := s.World().Spawn(world.Server, HeroChannel.With(Hero{Health: 100}))
	check(err)
	network.Advance(time.Second)

	HeroChannel.Get(e).Score += 10
	network.Advance(time.Second)

	check(e.Despawn())
	network.Advance(time.Second)
	// Output:
	// the client sees &{Score:0 Health:100}
	// the client sees &{Score:10 Health:100}
	// the client sees <nil>
}
