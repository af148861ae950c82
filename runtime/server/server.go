// Package server runs the authoritative copy of a game: it runs the game's ticks, and keeps each client in step with
// the world. With no listener it is a single-player game.
//
// Only [Server.Run] reads a clock, apart from the timeouts that closing gives to the work of [world.Go]. Nothing here
// does any I/O of its own, so the same inputs always give the same bytes. A Server belongs to one goroutine.
//
//net:layer adapter
package server

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/persist"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

var (
	// ErrClosed is returned by the methods of a server that has been closed.
	ErrClosed = errors.New("the server is closed")
	// ErrOtherBuild is returned by [New] for a [Config.Restore] that was saved with another protocol.
	ErrOtherBuild = persist.ErrOtherBuild
	// ErrShortenedRewind marks the report of a player who lags by more than [Config.MaxRewind].
	// That player's shots may miss what they aimed at.
	ErrShortenedRewind = predict.ErrShortenedRewind
	// ErrTooManyPredicted marks the report of a client that has gone two seconds without room for all the entities that
	// it should predict. That client interpolates the furthest and least important of them.
	ErrTooManyPredicted = replicate.ErrTooManyPredicted
)

var errNilListener = errors.New("listen: the listener is nil")

// Server runs one match.
type Server struct {
	config Config
	world  *core.World

	// players lets players into the game and out of it.
	players *players
	// connections holds the clients' connections, and reads from them.
	connections *connections
	// replicator sends the world to the clients.
	replicator *replicate.Replicator
	// meters measures the traffic, while anyone asks for that.
	meters *meters
	// schedule says when the ticks are due, for Update.
	schedule schedule

	// ticking says that a tick is running.
	ticking bool
	// closedFor is nil until the server is closed, and then holds the reason.
	closedFor *protocol.Refusal
}

// New returns a server for a generated protocol. It runs the config's Setup, and then restores any saved world.
func New(p *world.Protocol, config Config) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, fmt.Errorf("server config: %w", err)
	}
	w, err := newWorld(p, &config)
	if err != nil {
		return nil, err
	}

	s := &Server{config: config, world: w}
	s.replicator = replicate.New(w, replicate.Config{Budget: config.Budget, Workers: config.Workers})
	s.players = newPlayers(w, &s.config)
	s.connections = newConnections(w, &s.config, s.players, s.replicator)
	s.meters = &meters{world: w, connections: s.connections, replicator: s.replicator}
	w.Status = statusSource{s}
	w.RPC.Entries[rpc.OwnershipRequest].Handler = ownershipHandler(w, config.AllowTransfer)
	w.Prediction.Rewinder.PredictorOf = s.replicator.PredictorOf
	if w.Visibility.Space != nil {
		w.Prediction.Rewinder.Visible = s.replicator.Visible
	}
	if config.Targets != (Targets{}) {
		s.meters.checkTargets(config.Targets)
	}

	if err := s.setUp(); err != nil {
		w.Jobs.Close()
		return nil, err
	}
	return s, nil
}

// newWorld returns an empty world with the rates and the rules of a completed config.
func newWorld(p *world.Protocol, config *Config) (*core.World, error) {
	w, err := core.NewWorld((*core.Protocol)(p), true, config.OnError)
	if err != nil {
		return nil, err
	}
	if err := config.checkOldest(w.Protocol.Identities()); err != nil {
		return nil, err
	}
	if err := config.Interest.apply(w); err != nil {
		return nil, fmt.Errorf("server config: %w", err)
	}

	w.Clock.Tick = config.StartTick
	w.Clock.TickRate = config.TickRate
	w.Clock.SnapshotTicks = world.Tick(config.snapshotTicks())
	w.Entities.Journal.Swept = w.Clock.Snapshot()
	w.Prediction.Rewinder.MaxTicks = w.Clock.Ticks(max(config.MaxRewind, 0))
	w.Prediction.Display.Frame.Alpha = 1
	w.RPC.Server = w.RPC.NewLink(world.Server, false)
	w.RPC.Loopback = w.RPC.NewLink(world.Server, true)
	if relevance := config.Relevance; relevance != nil {
		w.Visibility.Relevance = func(viewer world.Peer, e entity.Ref) bool {
			return relevance(viewer, world.Entity(w.HandleOfRef(e)))
		}
	}
	return w, nil
}

func (s *Server) setUp() (err error) {
	w := s.world
	if s.config.Setup != nil {
		if err := fault.Safely(func() error { return s.config.Setup(s.World()) }); err != nil {
			return fmt.Errorf("setup: %w", err)
		}
	}
	// Package zone makes a server into a zone from inside Setup.
	if w.Zone != nil {
		w.Zone.Server = zoneServer{Replicator: s.replicator, connections: s.connections}
	}
	if s.config.Restore != nil {
		s.players.last, err = persist.Restore(w, s.config.Restore)
		if err != nil {
			return fmt.Errorf("restore: %w", err)
		}
		w.Entities.Journal.Swept = w.Clock.Snapshot()
	}
	return nil
}

// World returns the authoritative world.
func (s *Server) World() *world.World { return publicWorld(s.world) }

func publicWorld(w *core.World) *world.World { return (*world.World)(&w.Handle) }

// Listen accepts clients from l, until the server closes it. It logs a warning if the transport is not fully supported.
func (s *Server) Listen(l transport.Listener) {
	if l == nil {
		s.config.OnError(errNilListener)
		return
	}
	s.connections.listeners.add(l)
}

// Save returns the exact state of the world, hidden fields included. [Config.Restore] takes the result, in this build
// or in a later minor version of it. A save leaves out local fields, names, commands and RPCs.
// Call it between ticks.
func (s *Server) Save() ([]byte, error) {
	if err := s.world.Access.CheckGoroutine(); err != nil {
		return nil, fmt.Errorf("save: %w", err)
	}
	return persist.Save(s.world, s.players.last)
}

// zoneServer implements [zoned.Server].
type zoneServer struct {
	*replicate.Replicator
	connections *connections
}

func (z zoneServer) Disconnect(player world.Peer, reason *protocol.Refusal) {
	z.connections.disconnect(player, reason)
}
