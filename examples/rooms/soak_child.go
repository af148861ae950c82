package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/examples/rooms/soak"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/session"
)

// panicTick is the tick on which a doomed room panics. Other bots have joined the room by then.
const panicTick = 2 * game.TickRate

// serveAsSoakChild runs one server of a soak. The server has no page, and a bot can ask it for a room that panics.
func serveAsSoakChild(opts options) error {
	// The soak holds the other end of standard input, so the input ends when the soak does, however it dies.
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // An error also means that the soak has gone.
		stop()
	}()

	r := newRules(opts.round)
	r.step = stepOrPanic
	return serveRooms(ctx, opts, r.config(), func(p *serve.Process) { fmt.Println(p.Address, p.URL) })
}

func stepOrPanic(s *session.Session) {
	if s.World().Tick() == panicTick && soak.IsDoomed(room.Of(s).Info()) {
		panic("the soak asked this room to panic")
	}
	step(s)
}
