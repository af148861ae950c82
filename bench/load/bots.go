//go:build linux

package main

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/load/bot"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

const (
	// phases is how many groups the bots are updated in. The groups are spread evenly over a tick.
	phases = 8
	// maxJoining is the most bots that join at once, so that their handshakes do not swamp the server.
	maxJoining = 16
)

// joinTime is how long a number of bots are given to join.
func joinTime(clients int) time.Duration {
	return 10*time.Second + time.Duration(clients)*50*time.Millisecond
}

// botsReport is what the bots' process has counted since it started.
type botsReport struct {
	Uptime time.Duration
	// Sent counts the datagrams that the bots have sent.
	Sent int
	// Snapshots counts the snapshots that have reached the bots.
	Snapshots int
}

// swarm drives all the bots from one goroutine.
type swarm struct {
	game *bot.Game
	// joinAddress is the server's address, with the fingerprint of its certificate.
	joinAddress string
	sockets     *socketSet
	// wanted is how many bots there should be.
	wanted int
	// bots holds the bots that have been started. Bot n is updated in phase n%phases.
	bots  []*bot.Bot
	start time.Time
	// frame counts the phases that have run.
	frame int
}

// runBots is the bots' process. It makes its first report when every bot has joined, or when joinTime has passed.
func runBots(opts options) error {
	hostPort, _, _ := strings.Cut(opts.Address, "#")
	server, err := netip.ParseAddrPort(hostPort)
	if err != nil {
		return err
	}
	sockets, err := newSocketSet(server)
	if err != nil {
		return err
	}
	s := swarm{
		game:        newScene(opts.Scene).game,
		joinAddress: opts.Address,
		sockets:     sockets,
		wanted:      opts.Clients[0],
		start:       time.Now(),
	}
	if err := s.join(); err != nil {
		return err
	}
	if err := rig.Report(s.report()); err != nil {
		return err
	}

	profile := rig.NewProfile(opts.Profile, "bots")
	for requests := rig.Requests(); ; s.runPhase() {
		select {
		case _, open := <-requests:
			if !open {
				return nil
			}
			report := s.report()
			if err := profile.Toggle(); err != nil {
				return err
			}
			if err := rig.Report(report); err != nil {
				return err
			}
		default:
		}
	}
}

// join starts the bots a few at a time, and runs them until all have joined or joinTime has passed.
func (s *swarm) join() error {
	for ; time.Since(s.start) < joinTime(s.wanted); s.runPhase() {
		joining := 0
		for _, b := range s.bots {
			if b.Joining() {
				joining++
			}
		}
		if len(s.bots) == s.wanted && joining == 0 {
			return nil
		}
		if len(s.bots) < s.wanted && joining < maxJoining {
			if err := s.addBot(); err != nil {
				return err
			}
		}
	}
	fmt.Fprintf(os.Stderr, "Not all of the %d bots joined in %v.\n", s.wanted, joinTime(s.wanted))
	return nil
}

func (s *swarm) addBot() error {
	conn, err := s.sockets.open()
	if err != nil {
		return err
	}
	b, err := s.game.Join(quic.Dialer{Address: s.joinAddress, PacketConn: conn})
	if err != nil {
		return err
	}
	s.bots = append(s.bots, b)
	return nil
}

// runPhase waits until the next phase is due, and updates that phase's bots.
func (s *swarm) runPhase() {
	due := s.start.Add(time.Duration(s.frame) * time.Second / (tickRate * phases))
	time.Sleep(time.Until(due))
	// Like a game that runs slowly, a swarm that has fallen behind drops whole frames and so sends fewer datagrams.
	dropped := time.Since(due) / bot.Tick
	s.frame += int(dropped) * phases
	now := due.Add(dropped * bot.Tick)

	for n := s.frame % phases; n < len(s.bots); n += phases {
		s.bots[n].Update(now)
	}
	s.frame++
	s.sockets.poll()
	// The transport reads and writes on other goroutines, which must run even if the swarm has no time to sleep.
	runtime.Gosched()
}

// report returns the totals so far. It also prints why the first bot that has lost its connection did so.
func (s *swarm) report() botsReport {
	r := botsReport{Uptime: time.Since(s.start)}
	var failure error
	for _, b := range s.bots {
		r.Sent += b.Sent()
		r.Snapshots += b.Snapshots()
		failure = cmp.Or(failure, b.Err())
	}
	if failure != nil {
		fmt.Fprintln(os.Stderr, "A bot has failed:", failure)
	}
	return r
}
