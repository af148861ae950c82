package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_ownership() {
	report := func(err error) {
		fmt.Println(err)
	}
	s, c, network := connect(server.Config{}, client.Config{OnError: report})
	noCrown := func(_ world.Peer, _ world.Entity, _, next *Outfit) error {
		if next.Hat == 9 {
			return world.Refuse("the crown is not yours")
		}
		return nil
	}
	check(OutfitChannel.Guard(s.World(), noCrown))

	player := c.World().Local()
	e, err := s.World().Spawn(player, OutfitChannel.With(Outfit{}))
	check(err)
	network.Advance(time.Second)

	mine, _ := OutfitChannel.OwnedBy(c.World(), player)
	for _, hat := range []uint8{3, 9} {
		OutfitChannel.Get(mine).Hat = hat // the client writes
		network.Advance(time.Second)
		fmt.Println("server:", OutfitChannel.Get(e).Hat, "client:", OutfitChannel.Get(mine).Hat)
	}
	// Output:
	// server: 3 client: 3
	// the server refused a write to outfit: REFUSED: the crown is not yours
	// server: 3 client: 3
}
