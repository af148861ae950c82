// Command rooms serves many small matches of a coin game to browsers, with a lobby. With --soak it tests a cluster of
// its own processes through a panic, a deploy and a kill.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/netgen-go/netgen/examples/rooms/soak"
)

func main() {
	opts, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		os.Exit(2) // parseOptions has printed the error.
	}
	if err := run(opts); err != nil {
		fmt.Fprintln(os.Stderr, "rooms:", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	switch {
	case opts.isSoakChild:
		return serveAsSoakChild(opts)
	case opts.soak > 0:
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return soak.Run(ctx, soak.Options{Duration: opts.soak, Seed: opts.seed, Bots: opts.bots}, os.Stdout)
	default:
		// A running process handles SIGTERM itself, by draining.
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		return servePlayers(ctx, opts, os.Stdout)
	}
}
