package recording_test

import (
	"bytes"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example() {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		panic(err)
	}
	c, err := client.New(game.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	var saved bytes.Buffer // A real game would record to a file.
	recorder, err := recording.Start(c.World(), &saved)
	if err != nil {
		panic(err)
	}
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{})
	network.Advance(2 * time.Second)
	if err := recorder.Close(); err != nil {
		panic(err)
	}

	file, err := recording.Open(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	if err != nil {
		panic(err)
	}
	playback, err := file.Play(game.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	for _, position := range []time.Duration{file.Duration(), 300 * time.Millisecond} {
		if err := playback.SeekTo(position); err != nil {
			panic(err)
		}
		for _, hero := range game.HeroChannel.All(playback.Client().World()) {
			fmt.Println("score", hero.Score)
		}
	}
	// Output:
	// score 40
	// score 10
}
