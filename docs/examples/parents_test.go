package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// drawnX returns where to draw an entity, by adding up the places of its ancestors.
func drawnX(e world.Entity) (x float32) {
	for ; e.Alive(); e = e.Parent() {
		if place := PlaceChannel.View(e); place != nil {
			x += place.X
		}
	}
	return x
}

func Example_parents() {
	s, c, network := connect(server.Config{}, client.Config{})
	knight, err := s.World().Spawn(world.Server, PlaceChannel.With(Place{X: 100}))
	check(err)
	sword, err := s.World().Spawn(world.Server, PlaceChannel.With(Place{X: 0.5}))
	check(err)
	check(sword.SetParent(knight))
	network.Advance(time.Second)

	seen, _ := c.World().Find(sword.ID())
	fmt.Println("the sword is drawn at", drawnX(seen))

	check(knight.Despawn())
	network.Advance(time.Second)
	fmt.Println("the sword exists:", seen.Alive())
	// Output:
	// the sword is drawn at 100.5
	// the sword exists: false
}
