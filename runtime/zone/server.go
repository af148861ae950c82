package zone

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// Arrival describes an entity that another zone has handed off to this zone.
type Arrival struct {
	Entity world.Entity
	// From is the zone that sent the entity.
	From Zone
	// Took is the time since the sending zone found the entity past the border.
	Took time.Duration
	// Missed counts the ticks in which no server simulated the entity.
	// It is 0 unless a server or NATS failed or stalled during the hand-off.
	Missed int
}

// Stats is what a zone server has counted.
type Stats struct {
	// Epoch is higher for each new server of a zone. It is 0 for a spare.
	Epoch uint64
	// Departed counts the hand-offs to other zones.
	Departed uint64
	// Arrived counts the hand-offs from other zones.
	Arrived uint64
	// Pending is the number of hand-offs to other zones that are being arranged or are waiting for a receipt.
	Pending int
	// Checkpoints counts the checkpoints that have been stored.
	Checkpoints uint64
	// Checkpointed is the tick of the last checkpoint that was stored.
	Checkpointed world.Tick
}

// Server waits as a spare until the lobby gives it a zone, and is then that zone's authority
// until the Server ends. To serve again, make another Server. A Server belongs to one goroutine.
type Server struct {
	config   Config
	protocol *world.Protocol
	loop     *updateLoop
	// listener is where players connect. The region takes it over when play starts.
	listener transport.Listener
	// leaseClock keeps leaseNow from going back.
	leaseClock steady.Clock
	// leaseNow is the time of the current update, including its monotonic reading. The lease is timed with it, because
	// changing the system clock does not affect that reading.
	leaseNow time.Time
	spare    *spare
	lobby    *lobbyConnection

	// assignment is nil until the lobby has granted a zone. The lease, journal and recovery are set together with it.
	assignment *assignment
	lease      *lease
	journal    *journal
	recovery   *recovery

	// region is nil until the zone has been recovered from its journal.
	region *region
}

// NewServer starts to listen, and returns a spare for a generated protocol.
func NewServer(p *world.Protocol, config Config) (*Server, error) {
	config.setDefaults()
	if err := config.validate(p); err != nil {
		return nil, fmt.Errorf("zone config: %w", err)
	}
	loop := newUpdateLoop(config.Broker, config.Game.OnError)
	lobby, err := newLobbyConnection(p, loop, &config)
	if err != nil {
		return nil, err
	}
	listener, address, err := listen(config.Network)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, protocol: p, loop: loop, listener: listener, lobby: lobby}
	application := record.Application{
		Server:       rand.Text(),
		Address:      address,
		Build:        buildOf(p),
		TickRate:     int32(config.Game.TickRate),
		SnapshotRate: int32(config.Game.SnapshotRate),
	}
	s.spare = newSpare(loop, application, s.takeZone)
	return s, nil
}

// Zone returns the server's zone, or false while the server is a spare.
func (s *Server) Zone() (Zone, bool) {
	if s.assignment == nil {
		return Zone{}, false
	}
	return s.assignment.area(), true
}

// Game returns the game server that runs the zone, or nil until play has started.
// Use the game server for its world, its counts and Kick. Do not update it.
func (s *Server) Game() *server.Server {
	if s.region == nil {
		return nil
	}
	return s.region.game
}

// Lobby returns the lobby's world, which this server sees as a client would. An RPC that is sent in
// this world goes to the lobby, and the lobby's RPCs are handled in this world. The world is
// connected while the server has a zone and the lobby runs.
func (s *Server) Lobby() *world.World { return s.lobby.client.World() }

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	var stats Stats
	if s.region != nil {
		stats = s.region.stats()
	}
	if s.assignment != nil {
		stats.Epoch = s.assignment.epoch
	}
	return stats
}

// Run updates the server in real time until the server ends, and then closes the server. When ctx is done, Run calls
// [Server.Stop], and returns nil once the server has stopped. While Run runs, only Run's goroutine may use the server's
// worlds. From any other goroutine, use [world.World.Post].
func (s *Server) Run(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	err := runInRealTime(ctx, s.config.Broker, s, s.Stop)
	return errors.Join(err, s.Close())
}

func (s *Server) setParked(asleep bool) {
	hooks.Of(s.Lobby()).SetParked(asleep)
	if s.region != nil {
		s.region.core.SetParked(asleep)
	}
}

// Stop ends play, stores a last checkpoint and gives up the zone, so that a spare continues at once
// with nothing lost. Update returns [server.ErrClosed] when all of that is done.
func (s *Server) Stop() { s.loop.stopping = true }

// Update does what is due, and returns when to call Update again. After an error the server has ended.
// If the clock is set back, the server continues from the time that it had, and so keeps in step with the other zones.
func (s *Server) Update(now time.Time) (next time.Time, err error) {
	loop := s.loop
	loop.setTime(now)
	s.leaseNow = s.leaseClock.Read(now)
	if loop.err == nil && s.lease != nil && s.lease.hasLapsed(s.leaseNow) {
		loop.err = ErrLeaseLost
	}
	if loop.err == nil {
		loop.broker.Poll()
	}
	next = loop.now.Add(retryEvery)
	switch {
	case loop.err != nil:
	case s.assignment != nil:
		next = s.updateZone()
	case loop.stopping:
		loop.markClosed()
	default:
		s.spare.update()
	}
	if loop.err != nil && s.region != nil {
		_ = s.region.end() // Close returns this error.
	}
	// The caller's clock may have been set back, so convert the time of the next update to the caller's clock.
	return now.Add(next.Sub(loop.now)), loop.err
}

// updateZone does the work of Update on a server that has been granted a zone.
func (s *Server) updateZone() (next time.Time) {
	loop := s.loop
	next = loop.now.Add(retryEvery)
	switch {
	case s.lease.lost:
		loop.err = ErrLeaseLost
	case s.lease.releaseStored:
		loop.markClosed()
	case s.region != nil:
		next = s.region.update()
		if loop.err == nil {
			s.lobby.update(s.assignment)
		}
	case loop.stopping:
		s.lease.release()
	case s.lease.confirmed:
		s.recovery.update()
	}
	if loop.err == nil {
		s.journal.flush()
		s.lease.renew(s.leaseNow)
	}
	return next
}

// takeZone turns the spare into the server of the zone that the lobby has granted.
func (s *Server) takeZone(grant *record.Grant) error {
	application := &s.spare.application
	assigned, err := newAssignment(grant, application.Address)
	if err != nil {
		return err
	}
	value := record.Lease{
		Server:  application.Server,
		Address: application.Address,
		Terms:   fingerprint(grant.Terms),
		Epoch:   grant.Epoch,
	}
	s.assignment = assigned
	s.lease = newLease(s.loop, assigned, value, s.leaseNow)
	s.journal = newJournal(s.loop, assigned)
	s.recovery = &recovery{loop: s.loop, zone: assigned, journal: s.journal, startPlay: s.startPlay}
	return nil
}

// startPlay starts the zone from the state that its journal holds.
func (s *Server) startPlay(stored *storedZone) error {
	r := newRegion(regionOptions{
		config:   &s.config,
		protocol: s.protocol,
		loop:     s.loop,
		zone:     s.assignment,
		lease:    s.lease,
		journal:  s.journal,
		lobby:    s.lobby,
	})
	if err := r.start(stored, s.listener); err != nil {
		return err
	}
	s.region = r
	return nil
}

// Close ends the server at once. Unless the server has stopped first,
// its zone has no server until the lease expires, as after a crash.
func (s *Server) Close() error {
	s.spare.unsubscribe()
	s.loop.markClosed()
	if s.region != nil {
		return errors.Join(s.region.end(), s.lobby.client.Close())
	}
	return errors.Join(s.listener.Close(), s.lobby.client.Close())
}
