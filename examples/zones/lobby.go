package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
)

const snapshotRate = 20

// zones divides the plain into two halves.
func zones() []zone.Zone {
	return []zone.Zone{
		{Name: "west", MaxX: game.Width / 2, MaxY: game.Depth},
		{Name: "east", MinX: game.Width / 2, MaxX: game.Width, MaxY: game.Depth},
	}
}

// withLobby runs the lobby for as long as the function otherRoles runs. It also runs a NATS server, unless the
// options name an existing one. The options that otherRoles receives have the addresses of the lobby and of NATS.
func withLobby(ctx context.Context, opts options, out *printer, otherRoles func(context.Context, options) error) error {
	network, err := opts.playerNetwork()
	if err != nil {
		return err
	}
	if opts.NATS == "" {
		natsServer, err := embedded.Start(ctx, embedded.Options{
			Dir:     opts.Store,
			Address: opts.address(opts.NATSPort),
			Token:   opts.Token,
		})
		if err != nil {
			return err
		}
		// A failure to close loses nothing, because NATS syncs each write to disk before acknowledging it.
		defer func() { _ = natsServer.Close() }()
		opts.NATS = natsServer.URL()
		out.line("servers join with: --server --nats %s", opts.NATS)
	}
	broker, err := opts.connectToNATS(ctx)
	if err != nil {
		return err
	}
	defer broker.Close()

	lobby, err := zone.NewLobby(game.Protocol, zone.LobbyConfig{
		Zones:        zones(),
		Lease:        opts.Lease,
		SnapshotRate: snapshotRate,
		Broker:       broker,
		Network:      network,
	})
	if err != nil {
		return err
	}
	opts.Connect = lobby.Address()
	opts.Port = 0 // The lobby has taken --port, so zone servers in this process use any free port.
	out.line("players join with: --connect '%s'", opts.Connect)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	roles, ctx := errgroup.WithContext(ctx)
	roles.Go(func() error { return lobby.Run(ctx) })
	roles.Go(func() error {
		defer stop()
		return otherRoles(ctx, opts)
	})
	return roles.Wait()
}
