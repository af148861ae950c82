package room

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// sampleInterval is how often a room adds its server's counts to those of its kind.
	sampleInterval = time.Second
	// maxCountedCodes is how many different codes of refusal are counted. A game may make up its own codes.
	maxCountedCodes = 64
	// otherCodes stands for the codes beyond maxCountedCodes.
	otherCodes protocol.Code = "OTHER"
	// saveReportInterval is the least time between two log lines about failed saves.
	saveReportInterval = 10 * time.Second
	// stalledAfter is how long the workers' dispatcher may be silent before the server counts as unhealthy.
	stalledAfter = 5 * time.Second
)

// Stats is the state of a server, and what it has counted since it started.
type Stats struct {
	// Process is the server's ID in its cluster.
	Process string
	// Processes counts the living servers of the cluster, including this one.
	Processes int
	// Isolated is true while the server is out of touch with its cluster.
	Isolated bool
	// Draining is true once [Server.Drain] has been called, or the server is stopping.
	Draining bool
	// Workers is how many rooms tick at once.
	Workers int
	// Busy is the total time that the workers have spent in ticks.
	Busy time.Duration
	// Waiting counts the requests that are being answered, including the players in the queue.
	Waiting int
	// Refusals counts the requests that were refused, by code.
	Refusals map[protocol.Code]uint64
	// OpenClaims counts the players whose data the server holds, or has yet to finish saving.
	OpenClaims int
	// Saves counts the writes of players' data that have succeeded.
	Saves uint64
	// FailedSaves counts the attempts to write that have failed.
	FailedSaves uint64
	// Kinds has the figures for each kind of room, in order of name.
	Kinds []KindStats
}

// KindStats is what a server has counted for one kind of room.
type KindStats struct {
	Kind string
	// Rooms counts the rooms that are starting or running here.
	Rooms int
	// Players counts the players in those rooms, including those who are away.
	Players int
	// Reserved counts the seats whose players have yet to arrive.
	Reserved int
	// Queued counts the players who wait in the queue at this server.
	Queued int

	// Created counts the rooms that were created here.
	Created uint64
	// Failed counts the rooms that panicked, hung or could not start.
	Failed uint64
	// Overruns counts the ticks that took longer than [Limits.Overrun].
	Overruns uint64
	// MovedIn counts the rooms that have come from other servers.
	MovedIn uint64
	// MovedOut counts the rooms that have gone to other servers.
	MovedOut uint64
	// FailedMoves counts the attempts to move a room after which the room stayed here.
	FailedMoves uint64

	// The remaining fields add up the server.Stats of every room, and are up to a second old.
	Ticks         uint64
	MissedTicks   uint64
	BytesSent     uint64
	BytesReceived uint64
}

// Status is the state of one room, for an operator.
type Status struct {
	// Info describes the room. It includes the room's code.
	Info Info
	// Moves counts the times that the room has moved.
	Moves int
	// Busy is the total time that the room's ticks have taken on this server.
	Busy time.Duration
	// Overruns counts the room's ticks that took longer than [Limits.Overrun].
	Overruns uint64
	// World is nil while the room is starting. Call only its Post method, unless you are inside a posted function.
	World *world.World
}

type kindCounters struct {
	created, failed, overruns      atomic.Uint64
	movedIn, movedOut, failedMoves atomic.Uint64
	ticks, missedTicks             atomic.Uint64
	bytesSent, bytesReceived       atomic.Uint64
}

// serverCounters holds the counts that belong to no kind. The server's mutex guards it.
type serverCounters struct {
	refusals    map[protocol.Code]uint64
	saves       uint64
	failedSaves uint64
	// saveReportedAt is when a failed save was last logged.
	saveReportedAt time.Time
}

// Stats returns the server's state and counts.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := Stats{
		Process:     s.id,
		Isolated:    s.members.isIsolated(),
		Draining:    s.stage != serving,
		Workers:     s.config.Workers,
		Busy:        s.pool.Busy(),
		Waiting:     int(s.door.waiting.Load()),
		Refusals:    maps.Clone(s.counters.refusals),
		Saves:       s.counters.saves,
		FailedSaves: s.counters.failedSaves,
	}
	for _, other := range s.members.byID {
		if other.alive {
			stats.Processes++
		}
	}

	byKind := map[string]*KindStats{}
	for name, k := range s.kinds {
		byKind[name] = k.stats()
	}
	for _, r := range s.rooms.byID {
		stats.OpenClaims += len(r.claims)
		r.addTo(byKind[r.kind.Name])
	}
	for _, w := range s.queue.waiters {
		byKind[w.Kind].Queued++
	}
	for _, name := range slices.Sorted(maps.Keys(byKind)) {
		stats.Kinds = append(stats.Kinds, *byKind[name])
	}
	return stats
}

func (k *kind) stats() *KindStats {
	c := &k.counters
	return &KindStats{
		Kind:          k.Name,
		Created:       c.created.Load(),
		Failed:        c.failed.Load(),
		Overruns:      c.overruns.Load(),
		MovedIn:       c.movedIn.Load(),
		MovedOut:      c.movedOut.Load(),
		FailedMoves:   c.failedMoves.Load(),
		Ticks:         c.ticks.Load(),
		MissedTicks:   c.missedTicks.Load(),
		BytesSent:     c.bytesSent.Load(),
		BytesReceived: c.bytesReceived.Load(),
	}
}

// addTo counts the room and its seats. The caller must hold the mutex.
func (r *Room) addTo(stats *KindStats) {
	if r.state == ended {
		return
	}
	stats.Rooms++
	for _, s := range r.seats {
		if s.Peer == 0 {
			stats.Reserved++
		} else {
			stats.Players++
		}
	}
}

// Rooms returns the state of each room that is starting or running on this server, oldest first.
func (s *Server) Rooms() (rooms []Status) {
	s.mu.Lock()
	for _, r := range s.rooms.byID {
		if r.state == ended {
			continue
		}
		status := Status{Info: r.listing.Info, Moves: r.listing.Moves, Overruns: r.overruns.Load(), World: r.world}
		if r.task != nil {
			status.Busy = r.task.Busy()
		}
		rooms = append(rooms, status)
	}
	s.mu.Unlock()
	for i := range rooms {
		rooms[i].Info = copyOf(rooms[i].Info)
	}
	slices.SortFunc(rooms, func(a, b Status) int { return cmp.Compare(a.Info.ID, b.Info.ID) })
	return rooms
}

// CheckHealth returns an error if the server is not running its rooms, and so should be restarted. A failed room and a
// lost cluster do not count, because a restart would end the matches that are still playing.
func (s *Server) CheckHealth() error {
	idle := s.pool.Idle()
	switch {
	case !s.door.wasOpened.Load() || s.ctx.Err() != nil:
		return errors.New("the server is not running")
	case idle > stalledAfter+s.config.Limits.Overrun:
		return fmt.Errorf("no room has been ticked for %v", idle.Round(time.Second))
	default:
		return nil
	}
}

// CheckReady returns an error if new players should be sent to another server, if there is one.
func (s *Server) CheckReady() error {
	if err := s.CheckHealth(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stage != serving:
		return errors.New("the server is draining")
	case !s.door.isOpen.Load():
		return errors.New("the server is not accepting players")
	case s.members.isIsolated():
		return errors.New("the server is out of touch with its cluster")
	default:
		return nil
	}
}

func (s *Server) countRefusal(code protocol.Code) {
	s.mu.Lock()
	defer s.mu.Unlock()
	refusals := s.counters.refusals
	if refusals[code] == 0 && len(refusals) >= maxCountedCodes {
		code = otherCodes
	}
	refusals[code]++
}

// countSave counts one attempt to write a player's data, and logs some of the failures.
func (s *Server) countSave(err error) {
	s.mu.Lock()
	c := &s.counters
	mustReport := err != nil && time.Since(c.saveReportedAt) >= saveReportInterval
	if err == nil {
		c.saves++
	} else {
		c.failedSaves++
	}
	if mustReport {
		c.saveReportedAt = time.Now()
	}
	s.mu.Unlock()

	if mustReport {
		s.logger.Warn("a save of a player's data has failed", "error", err)
	}
}

// sampler adds one room's counts to those of its kind.
type sampler struct {
	// dueAt is the time of the next sample.
	dueAt time.Time
	// The remaining fields hold the room's totals at the last sample.
	ticks, missedTicks       uint64
	bytesSent, bytesReceived uint64
}

func (s *sampler) sampleIfDue(h *host, now time.Time) {
	if now.After(s.dueAt) {
		s.sample(h)
		s.dueAt = now.Add(sampleInterval)
	}
}

func (s *sampler) sample(h *host) {
	addGrowth := func(total *atomic.Uint64, last *uint64, current uint64) {
		total.Add(current - *last)
		*last = current
	}
	counters := &h.room.kind.counters
	stats := h.session.Server().Stats()
	addGrowth(&counters.ticks, &s.ticks, stats.Ticks)
	addGrowth(&counters.missedTicks, &s.missedTicks, stats.MissedTicks)
	addGrowth(&counters.bytesSent, &s.bytesSent, stats.BytesSent)
	addGrowth(&counters.bytesReceived, &s.bytesReceived, stats.BytesReceived)
}
