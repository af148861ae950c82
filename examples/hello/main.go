// Command hello runs a server and a client over QUIC on loopback, and prints what the client sees.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// run serves the game for as long as one client plays it.
func run(out io.Writer) error {
	srv, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		return err
	}
	listener, err := quic.Listen("127.0.0.1:0", quic.Options{})
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- srv.Run(ctx, listener) }()
	err = play(listener.JoinAddress(), out)
	stop()
	return errors.Join(err, <-served)
}

// play joins the server at an address, and prints each change until the hero dies.
func play(address string, out io.Writer) error {
	c, err := client.New(game.Protocol, client.Config{})
	if err != nil {
		return err
	}

	over := false
	game.HeroChannel.Watch(c.World(), func(_ world.Entity, _, hero *game.Hero) {
		fmt.Fprintf(out, "hero: %+v\n", *hero)
		over = !hero.Vitals.Alive
	})
	game.BackpackChannel.Watch(c.World(), func(_ world.Entity, _, pack *game.Backpack) {
		fmt.Fprintf(out, "backpack: %q\n", pack.Items)
	})

	c.Connect(quic.Dialer{Address: address})
	frames := time.Tick(time.Second / 60)
	for !over && c.Err() == nil {
		c.Update(<-frames)
	}
	return errors.Join(c.Err(), c.Close())
}
