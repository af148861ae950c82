//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

const maxClients = 1000

type options struct {
	Clients int           `default:"100" help:"How many players there are, in matches of ten."`
	For     time.Duration `default:"10s" help:"How long each server's CPU time is measured for."`
	WarmUp  time.Duration `default:"5s" help:"How long each server runs with all its players before it is measured."`
	Only    []string      `enum:"${setups}" default:"${setups}" help:"The servers to measure."`
	Profile string        `type:"existingdir" placeholder:"DIR" help:"Write each Go server's CPU profile here."`
	JSON    bool          `help:"Print JSON and not a table."`

	// The command starts copies of itself, and tells them what to do with these flags.
	Role     string `hidden:"" enum:"launcher,measurer,server,bots" default:"launcher"`
	Address  string `hidden:"" help:"The address that the server listens on, or that the bots join."`
	Colyseus string `hidden:"" help:"The folder in which Colyseus is installed."`
}

// Validate is called by kong.
func (o options) Validate() error {
	switch {
	case o.Clients < 1 || o.Clients > maxClients:
		return fmt.Errorf("--clients must be from 1 to %d", maxClients)
	case o.For < time.Second || o.For > 10*time.Minute:
		return errors.New("--for must be from 1s to 10m")
	case o.WarmUp < 0 || o.WarmUp > time.Minute:
		return errors.New("--warm-up must be from 0s to 1m")
	case len(o.Only) == 0:
		return errors.New("--only must name a server")
	}
	return nil
}

func main() {
	var names []string
	for _, s := range setups() {
		names = append(names, s.name)
	}
	var opts options
	command := kong.Parse(&opts, kong.Name("headtohead"), kong.Vars{"setups": strings.Join(names, ",")})
	first := setups()[slices.Index(names, opts.Only[0])]

	ctx := context.Background()
	switch opts.Role {
	case "launcher":
		command.FatalIfErrorf(launch(ctx, opts))
	case "measurer":
		command.FatalIfErrorf(measureAll(ctx, opts))
	case "server":
		command.FatalIfErrorf(runServer(first, opts))
	case "bots":
		command.FatalIfErrorf(runBots(first, opts))
	}
}

// launch installs Colyseus while there is still a network, and then starts the measurer in a private namespace.
func launch(ctx context.Context, opts options) error {
	args := slices.Concat(os.Args[1:], []string{"--role=measurer"})
	if slices.Contains(opts.Only, colyseusName) {
		dir, err := installColyseus(ctx)
		if err != nil {
			fmt.Fprintln(os.Stderr, "Colyseus is skipped:", err)
		}
		args = append(args, "--colyseus", dir)
	}
	return runInNamespace(ctx, args)
}

// measureAll measures each chosen setup in turn, and prints the results.
func measureAll(ctx context.Context, opts options) error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("bringing up the private loopback interface: %w", err)
	}
	results := []result{}
	for _, s := range setups() {
		if !slices.Contains(opts.Only, s.name) || s.name == colyseusName && opts.Colyseus == "" {
			continue
		}
		r, err := measure(ctx, s, opts)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		results = append(results, r)
	}
	compareWithColyseus(results)
	if opts.JSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	return printTable(os.Stdout, results)
}
