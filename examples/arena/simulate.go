package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// figures holds the measurements that a simulation prints.
type figures struct {
	// Down is the payload that a client receives each second, as a mean over the clients. It includes joining.
	Down float64 `json:"down_bytes_per_s"`
	// Up is the payload that a client sends each second, measured in the same way as Down.
	Up float64 `json:"up_bytes_per_s"`
	// Rollbacks is the total number of times that any client's prediction was corrected.
	Rollbacks uint64 `json:"rollbacks"`
	// Shots counts the lasers that hit a moving ship on the shooter's screen.
	Shots int `json:"shots"`
	// Agreed is the fraction of Shots for which the server also saw a hit, on the same ship and on the same tick.
	Agreed float64 `json:"shots_agreed"`
	// Damaging is the share of Shots that also did damage. An agreed shot does no damage if its target
	// has just lost its hull, or if the shot comes in the pause between two rounds.
	Damaging float64 `json:"shots_damaging"`
	// ShortenedRewinds counts the lasers whose shooter lagged by more than the server will rewind.
	ShortenedRewinds uint64 `json:"shortened_rewinds"`
}

// hit identifies one laser hit, in the same way on the server and on the shooter's client.
type hit struct {
	tick    world.Tick
	shooter world.ID
	target  world.ID
}

// simulation is a match between bots, each on a client of its own, in virtual time.
type simulation struct {
	opts    options
	server  *server.Server
	network *nettest.Net
	players []*simulatedPlayer
	// serverHits has an entry for each hit that the server counted. The value says whether the hit did damage.
	serverHits map[hit]bool
	// failures collects every error that was reported.
	failures error
}

// simulate plays a match for the time that the options give, and measures it.
func simulate(opts options) (figures, error) {
	s := &simulation{opts: opts, serverHits: map[hit]bool{}}
	if err := s.startServer(); err != nil {
		return figures{}, err
	}
	if err := s.joinPlayers(); err != nil {
		return figures{}, err
	}
	s.network.Advance(opts.Simulate)

	var result figures
	s.measureClients(&result)
	var clientHits []hit
	for _, p := range s.players {
		clientHits = append(clientHits, p.hits...)
	}
	s.network.Advance(time.Second + opts.RTT) // The last shots are still on their way to the server.
	s.compareHits(clientHits, &result)
	result.ShortenedRewinds = s.server.Stats().ShortenedRewinds
	return result, s.failures
}

// report adds err, which may be nil, to s.failures. It ignores the error for a shortened rewind, because the
// simulation counts those rewinds as a measurement.
func (s *simulation) report(err error) {
	if !errors.Is(err, server.ErrShortenedRewind) {
		s.failures = errors.Join(s.failures, err)
	}
}

func (s *simulation) startServer() error {
	match := game.NewMatch(s.report)
	match.OnHit = s.noteServerHit
	var err error
	s.server, err = server.New(game.Protocol, server.Config{
		TickRate:     60,
		SnapshotRate: 20,
		MaxRewind:    s.opts.maxRewind(),
		Setup:        match.Setup,
		OnJoin:       match.Join,
		Step:         match.Step,
		OnError:      s.report,
	})
	if err != nil {
		return err
	}
	s.network = nettest.New(s.server, s.opts.Seed)
	return nil
}

func (s *simulation) noteServerHit(shooter, target world.Entity) {
	w := s.server.World()
	s.serverHits[hit{tick: w.Tick(), shooter: shooter.ID(), target: target.ID()}] = game.CanBeDamaged(w, target)
}

func (s *simulation) joinPlayers() error {
	link := nettest.Link{Delay: s.opts.RTT / 2, Jitter: s.opts.Jitter, Loss: s.opts.Loss / 100}
	for i := range s.opts.Bots {
		var bot *game.Bot
		if !s.opts.Idle {
			bot = game.NewBot(s.opts.botRandom(i))
		}
		p, err := newSimulatedPlayer(bot, s.report)
		if err != nil {
			return err
		}
		s.players = append(s.players, p)
		s.network.Join(p.client, link)
	}
	return nil
}

// measureClients fills in the traffic and the rollbacks, and reports any client that is no longer connected.
func (s *simulation) measureClients(result *figures) {
	clientSeconds := s.opts.Simulate.Seconds() * float64(len(s.players))
	for i, p := range s.players {
		if state := p.client.State(); state != client.Connected {
			s.report(errors.Join(fmt.Errorf("bot %d is %v at the end", i+1, state), p.client.Err()))
		}
		stats := p.client.Stats()
		result.Down += float64(stats.BytesReceived) / clientSeconds
		result.Up += float64(stats.BytesSent) / clientSeconds
		result.Rollbacks += stats.Rollbacks
	}
}

// compareHits fills in how many of the hits that the shooters saw were also hits on the server.
func (s *simulation) compareHits(clientHits []hit, result *figures) {
	var agreed, damaging float64
	for _, h := range clientHits {
		didDamage, wasCounted := s.serverHits[h]
		if wasCounted {
			agreed++
		}
		if didDamage {
			damaging++
		}
	}
	result.Shots = len(clientHits)
	total := float64(max(len(clientHits), 1))
	result.Agreed = agreed / total
	result.Damaging = damaging / total
}
