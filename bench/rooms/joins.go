//go:build linux

package main

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// A room's name says what part it plays in the measurement. Every room is of one kind, is public and has free seats.
const (
	// bystander is a room that is only there to be searched past. It ticks once a second.
	bystander = "bystander"
	// target is a room that is joined. It ticks at the usual rate.
	target = "target"
	// brief is a room that a measured request creates. It ends when its creator leaves.
	brief = "brief"
)

// bystandersInBatch is how many bystanders are created at once. It is under the listener's backlog.
const bystandersInBatch = 900

// joinsResult is the cost of each sort of join among a number of rooms.
type joinsResult struct {
	Rooms     int      `json:"rooms"`
	QuickPlay joinCost `json:"quick_play"`
	ByCode    joinCost `json:"by_code"`
	Create    joinCost `json:"create"`
	// BackgroundCores is what the rooms use while nobody joins. It has been taken out of each cost.
	BackgroundCores float64 `json:"background_cores"`
}

// joinCost is what the whole process spends on one join, from making the client until the client plays.
type joinCost struct {
	CPUMicroseconds float64 `json:"cpu_us"`
	AllocatedKB     float64 `json:"allocated_kb"`
}

// measureJoins separates the cost of a join from the cost of the other rooms in three ways. The bystanders tick only
// once a second. What the process uses while nobody joins is subtracted. And the garbage collector is off during a
// round, because one collection of a large heap would outweigh the round, although a large heap has fewer collections.
func measureJoins(ctx context.Context, opts options, rooms int) (r joinsResult, err error) {
	s, err := startSite(ctx, rulesByName)
	if err != nil {
		return r, err
	}
	defer s.stop()
	// The targets come last, so that a search which began with the oldest room would pass every bystander.
	bystanders := rooms - opts.Targets
	for first := 0; first < bystanders; first += bystandersInBatch {
		if _, err := s.addRooms(ctx, bystander, first, min(first+bystandersInBatch, bystanders)); err != nil {
			return r, err
		}
	}
	targets, err := s.addRooms(ctx, target, bystanders, rooms)
	if err != nil {
		return r, err
	}

	var quickPlays, byCodes, creates []room.Request
	for _, info := range slices.Repeat(targets, seats) {
		quickPlays = append(quickPlays, room.QuickPlay(kindName, info.Metadata))
		byCodes = append(byCodes, room.ByCode(info.Code))
		creates = append(creates, room.Create(kindName, room.Settings{Name: brief, Metadata: info.Metadata}))
	}
	runtime.GC()
	// A whole number of seconds holds the same number of ticks of every bystander.
	r = joinsResult{Rooms: s.counts().Rooms, BackgroundCores: coresUsedFor(2 * time.Second)}
	var failures [3]error
	r.QuickPlay, failures[0] = s.medianCost(ctx, quickPlays, opts.Rounds, r)
	r.ByCode, failures[1] = s.medianCost(ctx, byCodes, opts.Rounds, r)
	r.Create, failures[2] = s.medianCost(ctx, creates, opts.Rounds, r)
	return r, errors.Join(failures[:]...)
}

func rulesByName(s *session.Session) server.Config {
	config := match.ServerConfig()
	switch room.Of(s).Info().Name {
	case bystander:
		config.TickRate = 1
	case brief:
		// End fails only on a guest.
		config.OnLeave = func(*world.World, world.Peer, error) { _ = s.End("the measurement is over") }
	}
	return config
}

// addRooms creates empty rooms that are numbered from first up to end. All rooms have the same mode, and each has a map
// of its own, so a filter of both entries has one long list of candidates and one short list.
func (s *site) addRooms(ctx context.Context, name string, first, end int) (added []room.Info, err error) {
	var requests []room.Request
	for n := first; n < end; n++ {
		metadata := map[string]string{"mode": "race", "map": strconv.Itoa(n)}
		requests = append(requests, room.Create(kindName, room.Settings{Name: name, Metadata: metadata}))
	}
	creators, err := s.join(ctx, requests)
	for _, creator := range creators {
		added = append(added, creator.Room())
	}
	return added, errors.Join(err, creators.leave())
}

// medianCost makes all the requests at once in each round. It fails if a round leaves more or fewer rooms than the
// result has, as it would if a quick play had found no room and had created one.
func (s *site) medianCost(ctx context.Context, requests []room.Request, rounds int, r joinsResult) (joinCost, error) {
	var times, sizes []float64
	for range rounds {
		if err := s.awaitEmpty(ctx, r.Rooms); err != nil {
			return joinCost{}, err
		}
		cost, err := s.costOfRound(ctx, requests, r.BackgroundCores)
		if err != nil {
			return joinCost{}, err
		}
		times = append(times, cost.CPUMicroseconds)
		sizes = append(sizes, cost.AllocatedKB)
	}
	return joinCost{CPUMicroseconds: median(times), AllocatedKB: median(sizes)}, s.awaitEmpty(ctx, r.Rooms)
}

func (s *site) costOfRound(ctx context.Context, requests []room.Request, backgroundCores float64) (joinCost, error) {
	runtime.GC()
	gcPercent := debug.SetGCPercent(-1)
	defer debug.SetGCPercent(gcPercent)

	allocated, began, before := allocatedBytes(), time.Now(), cpuTime()
	players, err := s.join(ctx, requests)
	seconds := (cpuTime() - before).Seconds() - backgroundCores*time.Since(began).Seconds()
	joins := float64(len(requests))
	cost := joinCost{CPUMicroseconds: seconds / joins * 1e6, AllocatedKB: (allocatedBytes() - allocated) / joins / 1000}
	return cost, errors.Join(err, players.leave())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
