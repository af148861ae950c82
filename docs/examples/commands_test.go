package examples

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_commands() {
	holdJump := func(w *world.World) {
		for e := range StickCommand.Each(w) {
			check(StickCommand.Set(e, Stick{Jump: true}))
		}
	}
	jumpButton := func(stick *Stick) bool {
		return stick.Jump
	}
	reportJumps := func(w *world.World) {
		for e := range StickCommand.Each(w) {
			if StickCommand.Pressed(e, jumpButton) {
				fmt.Println("the server sees player", e.Owner(), "jump")
			}
		}
	}
	connect(server.Config{OnJoin: Join, Step: reportJumps}, client.Config{Input: holdJump})
	// Output: the server sees player 1 jump
}
