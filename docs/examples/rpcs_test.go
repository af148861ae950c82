package examples

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_messages() {
	s, c, network := connect(server.Config{}, client.Config{})
	SayRPC.Handle(s.World(), func(call world.Call, say Say) {
		check(SaidRPC.Broadcast(s.World(), Said{From: call.From, Text: say.Text}))
	})
	SaidRPC.Handle(c.World(), func(_ world.Call, said Said) {
		fmt.Printf("player %d says %q\n", said.From, said.Text)
	})

	check(SayRPC.Send(c.World(), Say{Text: "hello"}))
	network.Advance(time.Second)
	// Output: player 1 says "hello"
}

func Example_slowWork() {
	s, c, network := connect(server.Config{}, client.Config{})
	PlayCardRPC.HandleAsync(s.World(), func(_ world.Call, _ PlayCard, reply world.Reply[Played]) {
		query := func(context.Context) (Played, error) {
			return Played{CardsLeft: 4}, nil // a database call would go here
		}
		world.Go(s.World(), query).Then(func(played Played, err error) {
			if err != nil {
				reply.Fail(err)
				return
			}
			check(reply.Send(played))
		})
	})

	PlayCardRPC.Call(c.World(), PlayCard{Card: 7}).Then(func(played Played, err error) {
		fmt.Println(played.CardsLeft, err)
	})
	network.Advance(time.Second)
	// Output: 4 <nil>
}

func Example_retainedLog() {
	s, err := server.New(Protocol, server.Config{})
	check(err)
	root := s.World().Root()
	check(Digging.Compact(root, Pit{Depth: 10}))
	check(Digging.Append(root, Dig{Amount: 2}))

	c, err := client.New(Protocol, client.Config{})
	check(err)
	var depth int32
	reset := func(_ world.Entity, base Pit) {
		depth = base.Depth
	}
	apply := func(_ world.Entity, event Dig) {
		depth += event.Amount
	}
	check(Digging.Follow(c.World(), reset, apply))

	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{})
	network.Advance(time.Second)
	fmt.Println("a late joiner has the depth", depth)
	// Output: a late joiner has the depth 12
}
