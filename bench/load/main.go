//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

const (
	maxClients = 5000
	sceneHelp  = "The game: matches, for many matches of ten players; rooms, for a server of rooms of four; " +
		"or world, for one world with about 100 moving entities in each player's view."
	clientsHelp = "The numbers of clients to try, in order, until one is too many. The default is to search."
)

type options struct {
	Scene   string        `enum:"matches,rooms,world" default:"matches" help:"${scene_help}"`
	Clients []int         `placeholder:"N" help:"${clients_help}"`
	From    int           `default:"400" help:"The number of clients that the search starts at."`
	Step    int           `default:"50" help:"How closely the search finds the limit."`
	Tries   int           `default:"2" help:"How many runs must fail before a number of clients counts as too many."`
	For     time.Duration `default:"10s" help:"How long each run is measured for."`
	WarmUp  time.Duration `default:"3s" help:"How long the server runs with all its clients before it is measured."`
	Profile string        `type:"existingdir" placeholder:"DIR" help:"Write the last run's CPU profiles here."`

	// The command starts copies of itself, and tells them what to do with these flags.
	Role    string `hidden:"" enum:"measurer,server,bots" default:"measurer"`
	Address string `hidden:"" help:"The server that the bots join."`
}

// Validate is called by kong.
func (o options) Validate() error {
	outOfRange := func(n int) bool { return n < 1 || n > maxClients }
	switch {
	case slices.ContainsFunc(o.Clients, outOfRange) || outOfRange(o.From) || outOfRange(o.Step):
		return fmt.Errorf("--clients, --from and --step must be from 1 to %d", maxClients)
	case o.Tries < 1 || o.Tries > 10:
		return errors.New("--tries must be from 1 to 10")
	case o.For < time.Second || o.For > 10*time.Minute:
		return errors.New("--for must be from 1s to 10m")
	case o.WarmUp < 0 || o.WarmUp > time.Minute:
		return errors.New("--warm-up must be from 0s to 1m")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("load"), kong.Vars{"scene_help": sceneHelp, "clients_help": clientsHelp})
	switch opts.Role {
	case "measurer":
		command.FatalIfErrorf(findLimit(context.Background(), opts))
	case "server":
		command.FatalIfErrorf(runServer(opts))
	case "bots":
		command.FatalIfErrorf(runBots(opts))
	}
}

// findLimit prints a row for each run as the run ends, and then the most clients that the server held.
func findLimit(ctx context.Context, opts options) error {
	printHeading(os.Stdout)
	try := func(clients int) (v verdict, err error) {
		for range opts.Tries {
			r, err := measure(ctx, opts, clients)
			if err != nil {
				return v, err
			}
			r.print(os.Stdout)
			v = r.verdict()
			if v == held {
				break
			}
		}
		return v, nil
	}

	var found limit
	var err error
	if len(opts.Clients) > 0 {
		found, err = tryInOrder(opts.Clients, try)
	} else {
		found, err = search(opts.From, opts.Step, try)
	}
	if err == nil {
		fmt.Println(found)
	}
	return err
}
