// Command cards deals one game of cards, with hidden hands and ratings in a slow database.
// With no flags three bots play it over QUIC on loopback.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/examples/cards/game"
)

// options holds the command line.
type options struct {
	Connect string `xor:"role" placeholder:"ADDRESS" help:"Take a seat at a table, and type your cards."`
	Replay  string `xor:"role" type:"existingfile" placeholder:"FILE" help:"Print a game that was recorded."`

	Name   string        `default:"Guest" help:"Your name at the table."`
	Bots   int           `default:"3" placeholder:"N" help:"How many of the three seats bots take."`
	Record string        `placeholder:"FILE" help:"Record what you or the first bot are sent, in a new file."`
	Pace   time.Duration `default:"500ms" placeholder:"D" help:"How long a bot thinks, and the database takes."`
	Bind   string        `default:"127.0.0.1" placeholder:"IP" help:"The interface to listen on."`
	Port   uint16        `placeholder:"N" help:"The UDP port. The default is any that is free."`

	// shuffleSeed decides the deal, so no player may be able to guess the seed.
	shuffleSeed [32]byte
}

// Validate checks the flags. The command-line parser, kong, calls it after parsing.
func (o options) Validate() error {
	hasPlayer := o.Replay == "" && (o.Bots > 0 || o.Connect != "")
	switch {
	case o.Bots < 0 || o.Bots > game.Players:
		return errors.New("--bots must be from 0 to 3")
	case o.Record != "" && !hasPlayer:
		return errors.New("--record needs a bot, or --connect")
	default:
		return nil
	}
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("cards"))
	_, _ = rand.Read(opts.shuffleSeed[:]) // crypto/rand never returns an error.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case opts.Replay != "":
		command.FatalIfErrorf(replay(opts.Replay, os.Stdout))
	case opts.Connect != "":
		command.FatalIfErrorf(play(ctx, opts, os.Stdout, linesOf(os.Stdin)))
	default:
		command.FatalIfErrorf(host(ctx, opts, os.Stdout))
	}
}

// linesOf reads lines on another goroutine, so that waiting for a person to type does not stop the client.
func linesOf(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		scanner := bufio.NewScanner(in)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
	}()
	return lines
}
