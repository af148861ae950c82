package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// zoneServer serves whichever zone needs a server. While every zone has a server, it waits as a spare.
type zoneServer struct {
	opts         options
	out          *printer
	broker       zone.Broker
	inspector    inspect.Inspector
	inspectorURL string
	// current is the server for the zone that is leased now. A new zone.Server is made for each lease.
	current *zone.Server
}

// serve runs a zone server. If the server loses its lease on a zone, it becomes a spare again.
func serve(ctx context.Context, opts options, out *printer) error {
	broker, err := opts.connectToNATS(ctx)
	if err != nil {
		return err
	}
	defer broker.Close()
	if opts.Witness {
		ctx = untilParentEnds(ctx)
	}
	s := &zoneServer{opts: opts, out: out, broker: broker}
	s.inspectorURL, err = s.inspector.Serve(ctx, 0)
	if err != nil {
		return err
	}

	for {
		err := s.serveOneLease(ctx)
		if !errors.Is(err, zone.ErrLeaseLost) || opts.Witness { // A soak counts a lost lease as a failure.
			return err
		}
		out.line("lost the lease, and waiting as a spare")
	}
}

// serveOneLease waits for a zone, and serves that zone until ctx is done or the lease is lost.
func (s *zoneServer) serveOneLease(ctx context.Context) error {
	network, err := s.opts.playerNetwork()
	if err != nil {
		return err
	}
	position := game.BodyChannel.Position(func(b *game.Body) (x, y float32) { return b.Pos.X, b.Pos.Y })
	config := zone.Config{
		Game: server.Config{
			Setup:    s.setup,
			OnJoin:   game.Join,
			Step:     game.Step,
			Interest: server.Interest{Positions: []world.Position{position}, Radius: game.Sight},
		},
		Broker:     s.broker,
		Network:    network,
		Checkpoint: s.opts.Checkpoint,
		OnArrive:   s.announceArrival,
	}
	if s.opts.Witness {
		reporter := &tickReporter{server: s}
		config.Game.Step = reporter.step
		config.OnArrive = reporter.noteArrival
	}

	s.current, err = zone.NewServer(game.Protocol, config)
	if err != nil {
		return err
	}
	return s.current.Run(ctx)
}

// setup runs when the server has been given a zone.
func (s *zoneServer) setup(w *world.World) error {
	here, _ := s.current.Zone()
	s.inspector.Watch(w)
	s.out.line("%s: served in epoch %d; inspect at %s", here.Name, s.current.Stats().Epoch, s.inspectorURL)
	return spawnWanderers(w, here, s.opts)
}

// announceArrival prints a line when a player comes in from another zone. Wanderers are not announced.
func (s *zoneServer) announceArrival(a zone.Arrival) {
	if a.Entity.Owner() == world.Server {
		return
	}
	here, _ := s.current.Zone()
	took := a.Took.Round(100 * time.Microsecond)
	s.out.line("%s: player %d came from the %s in %v", here.Name, a.Entity.Owner(), a.From.Name, took)
}

// spawnWanderers puts a zone's first wanderers at random places inside the zone.
func spawnWanderers(w *world.World, here zone.Zone, opts options) error {
	random := rand.New(rand.NewPCG(opts.Seed, uint64(here.MinX)))
	for range opts.Wanderers {
		at := game.Somewhere(random)
		for !here.Contains(at.X, at.Y) {
			at = game.Somewhere(random)
		}
		if err := game.SpawnWanderer(w, at); err != nil {
			return err
		}
	}
	return nil
}
