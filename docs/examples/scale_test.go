package examples

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// position says which fields hold the place of a runner.
var position = RunnerChannel.Position(func(r *Runner) (x, y float32) {
	return r.X, r.Y
})

func Example_interest() {
	interest := server.Interest{Radius: 50, Positions: []world.Position{position}}
	s, c, network := connect(server.Config{OnJoin: Join, Interest: interest}, client.Config{})

	for _, x := range []float32{30, 300} {
		_, err := s.World().Spawn(world.Server, RunnerChannel.With(Runner{X: x}))
		check(err)
	}
	network.Advance(time.Second)

	for _, runner := range RunnerChannel.All(c.World()) {
		fmt.Println("the client sees a runner at", runner.X)
	}
	// Output:
	// the client sees a runner at 0
	// the client sees a runner at 30
}

func Example_meter() {
	s, _, network := connect(server.Config{OnJoin: Join, Step: Step}, client.Config{Input: runRight})

	var traffic server.Traffic
	stop := s.Meter(func(second server.Traffic) {
		traffic = second
	})
	defer stop()
	network.Advance(2 * time.Second)

	fmt.Println("snapshots in the last second:", traffic.Snapshots)
	fmt.Println("overruns:", traffic.Check(server.Targets{EntityBytes: 500}))
	// Output:
	// snapshots in the last second: 20
	// overruns: <nil>
}
