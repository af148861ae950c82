// Command football is football with cars for the browser, on the physics engine Box2D. It serves the game, or with
// --simulate measures a match between bots on a simulated network.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// options holds the command line.
type options struct {
	Bind       string        `default:"127.0.0.1" placeholder:"INTERFACE" help:"Where to listen; 0.0.0.0 is everywhere."`
	Port       int           `default:"7778" help:"The port for the page and the game; 0 is any that is free."`
	Seed       uint64        `default:"1" placeholder:"N" help:"Decides what the bots and a simulated network do."`
	RTT        time.Duration `name:"rtt" placeholder:"D" help:"Added to the round trip."`
	Loss       float64       `placeholder:"PERCENT" help:"The share of packets that is lost, each way."`
	InputDelay int           `default:"2" help:"How many ticks a client holds back its own input."`
	Simulate   time.Duration `placeholder:"D" help:"Play four bots for this long in virtual time, and print figures."`
}

// Validate checks the flags. The command-line parser, kong, calls it after parsing.
func (o options) Validate() error {
	switch {
	case o.Port < 0 || o.Port > 65535:
		return errors.New("--port must be from 0 to 65535")
	case o.RTT < 0 || o.RTT > time.Second:
		return errors.New("--rtt must be from 0 to 1s")
	case !(o.Loss >= 0 && o.Loss <= 50):
		return errors.New("--loss must be from 0 to 50 percent")
	case o.InputDelay < 0 || o.InputDelay > 8:
		return errors.New("--input-delay must be from 0 to 8 ticks")
	case o.Simulate != 0 && o.Simulate < time.Second:
		return errors.New("--simulate must be at least 1s")
	default:
		return nil
	}
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("football"))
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
