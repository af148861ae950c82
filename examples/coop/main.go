// Command coop plays a co-operative match between bots on a simulated network:
// two from the start, a cheat who is kicked, and one who joins late.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

type options struct {
	Seed uint64  `default:"1" placeholder:"N" help:"Decides what the network does."`
	Loss float64 `default:"5" placeholder:"PERCENT" help:"The share of packets that is lost, each way."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if !(o.Loss >= 0 && o.Loss <= 50) {
		return errors.New("--loss must be from 0 to 50 percent")
	}
	return nil
}

type summary struct {
	Victory bool  `json:"victory"`
	Score   int32 `json:"score"`
	Kicked  int   `json:"kicked"`
	// Diverged counts the players whose session, built from events, differs from the server's.
	Diverged int `json:"diverged"`
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("coop"))
	result, err := simulate(opts, os.Stdout)
	command.FatalIfErrorf(err)
	command.FatalIfErrorf(json.NewEncoder(os.Stdout).Encode(result))
}

func simulate(opts options, log io.Writer) (result summary, failures error) {
	report := func(err error) { failures = errors.Join(failures, err) }
	match := &game.Match{Report: report}
	s, err := server.New(game.Protocol, server.Config{Setup: match.Setup, OnJoin: match.Join, OnLeave: match.Leave, Step: match.Step, OnError: report})
	if err != nil {
		return result, err
	}
	match.Kick = func(player world.Peer, reason string) {
		fmt.Fprintf(log, "player %d is kicked: %s\n", player, reason)
		result.Kicked++
		report(s.Kick(player, reason))
	}
	network := nettest.New(s, opts.Seed)
	bots := []*bot{{}, {}, {cheats: true}, {}}
	for i, b := range bots {
		if late := i == len(bots)-1; late {
			report(network.Until(time.Hour, func() bool { return match.Session.CompletedTiers > 0 || match.Session.Over() }))
			fmt.Fprintf(log, "a player joins late, at %d points\n", match.Session.Score)
		}
		b.report = report
		c, err := client.New(game.Protocol, client.Config{Setup: b.setup, Input: b.input, OnError: func(err error) { fmt.Fprintln(log, err) }})
		if err != nil {
			return result, err
		}
		network.Join(c, nettest.Link{Delay: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: opts.Loss / 100})
	}
	report(network.Until(time.Hour, match.Session.Over))
	network.Advance(5 * time.Second)
	for _, b := range bots {
		if !b.cheats && b.session != match.Session {
			result.Diverged++
		}
	}
	result.Victory, result.Score = match.Session.Victory, match.Session.Score
	report(network.Settle())
	return result, failures
}
