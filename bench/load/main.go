//go:build unix

// Command load runs a server on one core against bots in a second process, over QUIC on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
)

const maxClients = 1000

type options struct {
	Clients []int         `default:"100,150,200,250,300" placeholder:"N" help:"The numbers of clients to try, in order, until one is too many."`
	For     time.Duration `default:"20s" help:"How long each is measured for."`
	Bots    string        `hidden:"" help:"Be the bots, of the server at this address."`
}

// Validate is called by kong.
func (o options) Validate() error {
	for _, n := range o.Clients {
		if n < 1 || n > maxClients {
			return fmt.Errorf("--clients must be from 1 to %d", maxClients)
		}
	}
	if o.For < time.Second || o.For > 10*time.Minute {
		return errors.New("--for must be from 1s to 10m")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("load"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if opts.Bots != "" {
		command.FatalIfErrorf(runBots(ctx, opts.Bots, opts.Clients[0]))
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 10, 0, 2, ' ', 0)
	fmt.Fprintln(table, "clients\tin view\tcommands/s\tsnapshots sent/s\tmissed ticks\tlate ticks\tworst\tserver core\tnetgen\ttransport\tbots' core")
	for _, clients := range opts.Clients {
		r, err := serve(ctx, clients, opts.For)
		command.FatalIfErrorf(err)
		fmt.Fprintf(table, "%d\t%.0f\t%.1f\t%.1f\t%d\t%d\t%v\t%.0f%%\t%.0f%%\t%.0f%%\t%.0f%%\n", clients, r.inView, r.commands, r.snapshots,
			r.missed, r.late, r.worst.Round(time.Millisecond), 100*r.cpu, 100*r.netgen, 100*r.transport, 100*r.bots)
		if r.broke() {
			break
		}
	}
	command.FatalIfErrorf(table.Flush())
}
