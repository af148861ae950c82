//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

// playingResult is the measurement of full rooms at play. Rates are for one player and one second.
type playingResult struct {
	Rooms int `json:"rooms"`
	// Players is how many players the server had at the end.
	Players  int `json:"players"`
	TickRate int `json:"tick_rate"`
	// Sent is the rate of the bots' datagrams. If it is under the tick rate, the bots could not keep up.
	Sent float64 `json:"sent"`
	// Commands is the rate of the commands that reached the server in time for their tick.
	Commands float64 `json:"commands"`
	// Snapshots is the rate of the snapshots that reached the bots.
	Snapshots float64 `json:"snapshots"`
	// Ticks counts the ticks that ran, in all the rooms.
	Ticks int `json:"ticks"`
	// LateTicks counts the ticks that began after the following tick was already due, or that never ran.
	LateTicks int `json:"late_ticks"`
	// SkippedTicks counts the ticks that never ran. It is the server's own count of missed ticks.
	SkippedTicks uint64 `json:"skipped_ticks"`
	// WorstMilliseconds is the longest delay in starting a tick.
	WorstMilliseconds float64 `json:"worst_ms"`
	// ServerCores is the time that the server's workers spent in ticks, as a number of cores.
	ServerCores float64 `json:"server_cores"`
	// ProcessCores is the CPU time of the whole process, which includes the bots, as a number of cores.
	ProcessCores float64 `json:"process_cores"`
	// Cores is how many cores the process had.
	Cores int `json:"cores"`
	// LiveMB is the heap and the stacks of the whole process after a collection, which includes the bots.
	LiveMB float64 `json:"live_mb"`
	// ResidentMB is the resident memory of the whole process during play, which also includes garbage.
	ResidentMB float64 `json:"resident_mb"`
}

// playingSample holds the running totals at one moment.
type playingSample struct {
	at        time.Time
	cpu       time.Duration
	stats     room.Stats
	ticks     match.Reading
	sent      int
	snapshots int
}

// measurePlaying fills rooms, and measures them while they play.
func measurePlaying(ctx context.Context, opts options, tickRate int) (playingResult, error) {
	var meter match.Meter
	s, err := startSite(ctx, func(*session.Session) server.Config { return meter.ServerConfig(tickRate) })
	if err != nil {
		return playingResult{}, err
	}
	defer s.stop()
	a := newAudience(tickRate)
	if err := a.fill(ctx, s, seats*opts.Rooms); err != nil {
		return playingResult{}, err
	}

	profile := rig.NewProfile(opts.Profile, fmt.Sprint("playing", tickRate))
	if err := errors.Join(a.runFor(ctx, opts.WarmUp), profile.Toggle()); err != nil {
		return playingResult{}, err
	}
	sample := func() playingSample {
		sent, snapshots := a.totals()
		return playingSample{time.Now(), cpuTime(), s.server.Stats(), meter.Read(), sent, snapshots}
	}
	before := sample()
	playErr := a.runFor(ctx, opts.For)
	r := sample().since(before, len(a.bots))
	r.TickRate = tickRate
	profileErr := profile.Toggle()
	resident, residentErr := residentBytes()
	collected, err := measureFootprint()
	runtime.KeepAlive(a)
	r.ResidentMB, r.LiveMB = resident/1e6, collected.live/1e6
	return r, errors.Join(playErr, profileErr, residentErr, err)
}

func (s playingSample) since(before playingSample, players int) playingResult {
	seconds := s.at.Sub(before.at).Seconds()
	playerSeconds := seconds * float64(players)
	counts := s.stats.Kinds[0]
	return playingResult{
		Rooms:             counts.Rooms,
		Players:           counts.Players,
		Sent:              float64(s.sent-before.sent) / playerSeconds,
		Commands:          float64(s.ticks.Commands-before.ticks.Commands) / playerSeconds,
		Snapshots:         float64(s.snapshots-before.snapshots) / playerSeconds,
		Ticks:             s.ticks.Ticks - before.ticks.Ticks,
		LateTicks:         s.ticks.Missed - before.ticks.Missed,
		SkippedTicks:      counts.MissedTicks - before.stats.Kinds[0].MissedTicks,
		WorstMilliseconds: s.ticks.Worst.Seconds() * 1000,
		ServerCores:       (s.stats.Busy - before.stats.Busy).Seconds() / seconds,
		ProcessCores:      (s.cpu - before.cpu).Seconds() / seconds,
		Cores:             runtime.GOMAXPROCS(0),
	}
}
