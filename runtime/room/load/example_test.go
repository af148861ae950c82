//go:build !js

package load_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/load"
	"github.com/netgen-go/netgen/runtime/room/serve"
)

func ExampleRun() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var flags serve.Flags // A real server would be another process. This one takes a free port on loopback.
	process, err := flags.Listen(room.Config{Kinds: []room.Kind{{Name: "race", Game: race(), Seats: 4}}})
	if err != nil {
		log.Print(err)
		return
	}
	go func() { _ = process.Run(ctx) }()

	report, err := load.Run(ctx, load.Config{
		Address:  process.Address,
		Bots:     8,
		Duration: 3 * time.Second,
		Bot: func(int) load.Bot {
			return load.Bot{Game: race(), Request: room.QuickPlay("race", nil)}
		},
	})
	fmt.Println(report.Playing, "bots played, with", len(report.Refusals), "refusals and error", err)
	// Output: 8 bots played, with 0 refusals and error <nil>
}
