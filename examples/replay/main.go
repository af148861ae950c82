// Command replay plays a movement trace through a real server and client, and reports how many bytes were sent.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

// options holds the command line.
type options struct {
	Trace  string        `placeholder:"FILE" help:"${trace}"`
	All    bool          `help:"Play items, doors and projectiles too, and not only players."`
	Smooth bool          `help:"Give the fields the tag smooth, which suits steady movement."`
	RTT    time.Duration `name:"rtt" placeholder:"D" help:"The round trip, such as 120ms."`
	Loss   float64       `placeholder:"PERCENT" help:"The share of packets that is lost, each way."`
	Seed   uint64        `default:"1" placeholder:"N" help:"Decides which packets are lost."`
	QUIC   bool          `name:"quic" help:"Play in real time over QUIC on loopback, and not in virtual time."`
	Out    string        `placeholder:"FILE" help:"Write what the client received for each tick, as CSV."`
}

// Validate checks the flags. The command-line parser, kong, calls it after parsing.
func (o options) Validate() error {
	switch {
	case o.RTT < 0 || o.RTT > 5*time.Second:
		return errors.New("--rtt must be from 0 to 5s")
	case !(o.Loss >= 0 && o.Loss <= 90):
		return errors.New("--loss must be from 0 to 90 percent")
	default:
		return nil
	}
}

// summary is what the command prints.
type summary struct {
	Ticks int `json:"ticks"`
	// Rows counts one row for each entity on each tick.
	Rows int `json:"rows"`
	// Bytes is how many bytes the server sent.
	Bytes uint64 `json:"bytes"`
}

func main() {
	var opts options
	description := kong.Description("Plays a movement trace through a server and a client.")
	longHelp := kong.Vars{"trace": "A trace as CSV, plain or gzipped. The default is a small synthetic one."}
	command := kong.Parse(&opts, kong.Name("replay"), description, longHelp)
	command.FatalIfErrorf(run(opts, os.Stdout))
}

func run(opts options, stdout io.Writer) error {
	movement, err := load(opts)
	if err != nil {
		return err
	}
	m, err := newMatch(movement, opts.Smooth)
	if err != nil {
		return err
	}

	play := m.playSimulated
	if opts.QUIC {
		play = m.playOverQUIC
	}
	if err := play(opts); err != nil {
		return err
	}

	if opts.Out != "" {
		if err := m.received.save(opts.Out, movement); err != nil {
			return err
		}
	}
	return json.NewEncoder(stdout).Encode(summary{
		Ticks: len(movement.Ticks),
		Rows:  movement.Rows(),
		Bytes: m.server.Stats().BytesSent,
	})
}

// load returns the trace that the options ask for.
func load(opts options) (*trace.Trace, error) {
	if opts.Trace == "" {
		return trace.Synthetic(8, 100, 1), nil
	}
	movement, err := trace.Open(opts.Trace)
	if err != nil || opts.All {
		return movement, err
	}
	return movement.Players(), nil
}
