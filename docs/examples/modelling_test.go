package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_collections() {
	s, c, network := connect(server.Config{}, client.Config{})
	var chest Chest
	for i := range 500 {
		chest.Items = append(chest.Items, Item{Name: fmt.Sprint("item ", i), Count: 1})
	}
	e, err := s.World().Spawn(world.Server, ChestChannel.With(chest))
	check(err)
	network.Advance(time.Second)

	ChestChannel.Watch(c.World(), func(_ world.Entity, old, cur *Chest) {
		for _, edit := range world.DiffList(old.Items, cur.Items) {
			fmt.Printf("row %d is now %v\n", edit.Index, edit.Value)
		}
	})
	before := c.Stats().BytesReceived
	ChestChannel.Get(e).Items[250].Count++
	network.Advance(200 * time.Millisecond)
	fmt.Println("it took under 40 bytes:", c.Stats().BytesReceived-before < 40)
	// Output:
	// row 250 is now {item 250 2}
	// it took under 40 bytes: true
}
