// Command zones runs one world on two servers, with people who wander from one to the other.
// With no flags it runs every role in one process.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"
)

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("zones"), longHelp())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command.FatalIfErrorf(run(ctx, opts, os.Stdout))
}

// run runs the role that the options ask for.
func run(ctx context.Context, opts options, stdout io.Writer) error {
	if opts.For > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, opts.For)
		defer stop()
	}

	out := &printer{out: stdout}
	switch {
	case opts.Soak > 0:
		result, err := soak(ctx, opts, out)
		if err != nil {
			return err
		}
		return errors.Join(json.NewEncoder(stdout).Encode(result), result.verdict())
	case opts.Server:
		return serve(ctx, opts, out)
	case opts.Connect != "":
		bots := botGroup{screen: out}
		return bots.play(ctx, opts)
	case opts.Lobby:
		return withLobby(ctx, opts, out, func(ctx context.Context, _ options) error {
			<-ctx.Done()
			return nil
		})
	default:
		return withLobby(ctx, opts, out, func(ctx context.Context, opts options) error {
			return runServersAndBots(ctx, opts, out)
		})
	}
}

// runServersAndBots runs a server for each zone, and the bots, in this process.
func runServersAndBots(ctx context.Context, opts options, out *printer) error {
	roles, ctx := errgroup.WithContext(ctx)
	for range zones() {
		roles.Go(func() error { return serve(ctx, opts, out) })
	}
	bots := botGroup{screen: out}
	roles.Go(func() error { return bots.play(ctx, opts) })
	return roles.Wait()
}
