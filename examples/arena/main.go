// Command arena is a top-down shooter for the browser. It serves the game, or
// with --simulate measures a match between bots on a simulated network.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

const maxBots = 32

// longestRewind is the furthest back in time that the server goes to judge a shot. It is enough for the maximum
// settings of the page's lag and loss sliders. A shot is rewound by the sum of three times: the player's round
// trip, the margin by which their commands arrive early, and their interpolation delay. The margin and the delay
// grow with loss and jitter. A game without such sliders should allow less, because a player who has reached
// cover can be hit for this long.
//
// A game without such sliders should allow less, because a player who has reached cover can be hit for this long.
const longestRewind = 1500 * time.Millisecond

// options holds the command line.
type options struct {
	Bind     string        `default:"127.0.0.1" placeholder:"INTERFACE" help:"Where to listen; 0.0.0.0 is everywhere."`
	Port     int           `default:"7777" help:"The port for the page and the game; 0 is any that is free."`
	Bots     int           `default:"5" placeholder:"N" help:"How many bots play."`
	Seed     uint64        `default:"1" placeholder:"N" help:"Decides what the bots and a simulated network do."`
	RTT      time.Duration `name:"rtt" aliases:"lag" placeholder:"D" help:"Added to the round trip."`
	Jitter   time.Duration `placeholder:"D" help:"The most by which a packet is delayed further."`
	Loss     float64       `placeholder:"PERCENT" help:"The share of packets that is lost, each way."`
	NoRewind bool          `help:"Judge shots without lag compensation."`
	Simulate time.Duration `placeholder:"D" help:"${simulate}"`
	Idle     bool          `help:"With --simulate: the bots do nothing."`
}

// longHelp holds the help that is too long for the tags of options.
func longHelp() kong.Vars {
	return kong.Vars{"simulate": "Play for this long in virtual time, each bot a client, and print the figures."}
}

// Validate checks the flags. The command-line parser, kong, calls it after parsing.
func (o options) Validate() error {
	switch {
	case o.Port < 0 || o.Port > 65535:
		return errors.New("--port must be from 0 to 65535")
	case o.Bots < 0 || o.Bots > maxBots:
		return fmt.Errorf("--bots must be from 0 to %d", maxBots)
	case o.RTT < 0 || o.Jitter < 0 || o.Simulate < 0:
		return errors.New("--rtt, --jitter and --simulate cannot be negative")
	case !(o.Loss >= 0 && o.Loss <= 50):
		return errors.New("--loss must be from 0 to 50 percent")
	case o.Simulate > 0 && o.Bots == 0:
		return errors.New("--simulate needs at least one bot")
	case o.Simulate == 0 && o.Idle:
		return errors.New("--idle needs --simulate")
	default:
		return nil
	}
}

// maxRewind returns the server's MaxRewind setting, in which a negative value turns lag compensation off.
func (o options) maxRewind() time.Duration {
	if o.NoRewind {
		return -1
	}
	return longestRewind
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("arena"), longHelp())
	if opts.Simulate > 0 {
		result, err := simulate(opts)
		command.FatalIfErrorf(err)
		command.FatalIfErrorf(json.NewEncoder(os.Stdout).Encode(result))
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command.FatalIfErrorf(serve(ctx, opts, os.Stdout))
}
