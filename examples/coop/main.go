// Command coop is a co-operative match between bots. The same gameplay runs on a player's
// host, on a dedicated server, and on a simulated network.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/runtime/session/dedicated"
)

// options holds the command line.
type options struct {
	Host     bool    `xor:"role" help:"Play, and let others join. If this machine goes, one of them takes over."`
	Server   bool    `xor:"role" help:"Run a dedicated server."`
	Connect  string  `xor:"role" placeholder:"TOKEN" help:"Join with the token that a host or a server printed."`
	Simulate bool    `xor:"role" help:"${simulate}"`
	Seed     uint64  `default:"1" placeholder:"N" help:"Decides what a simulated network does."`
	Loss     float64 `default:"5" placeholder:"PERCENT" help:"The share of packets that it loses, each way."`
	Issuer   string  `placeholder:"FILE" help:"${issuer}"`

	dedicated.Config `group:"settings"`
}

// longHelp holds the parts of the help that are too long for the tags of options.
func longHelp() []kong.Option {
	const settings = "Settings of a server. " +
		"A player uses name, bind, public-host, port, slots, password, motd and store"
	return []kong.Option{
		kong.Groups{"settings": settings},
		kong.Vars{
			"simulate": "Play a match in virtual time, with a cheat, a late joiner, a rejoin and the host's death. " +
				"This is the default.",
			"issuer": "The public key that verifies a server's licence. A real game would have it built in.",
		},
	}
}

// Validate checks the flags. The command-line parser, kong, calls it after parsing.
func (o options) Validate() error {
	if !(o.Loss >= 0 && o.Loss <= 50) {
		return errors.New("--loss must be from 0 to 50 percent")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, append(longHelp(), kong.Name("coop"))...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case opts.Server:
		command.FatalIfErrorf(serve(ctx, opts, os.Stdout))
	case opts.Host || opts.Connect != "":
		command.FatalIfErrorf(play(ctx, opts, os.Stdout))
	default:
		result, err := simulate(opts, os.Stdout)
		command.FatalIfErrorf(err)
		command.FatalIfErrorf(json.NewEncoder(os.Stdout).Encode(result))
	}
}
