package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// soakResult is the last line that a soak prints.
type soakResult struct {
	Handoffs int `json:"handoffs"`
	// Kills is how many servers the soak killed.
	Kills int `json:"kills"`
	// Entities counts the entities that must survive a crash, because they were checkpointed or handed off.
	Entities int `json:"entities"`
	// Lost counts the entities that had to survive, but that no server has at the end.
	Lost int `json:"lost"`
	// Duplicated counts the entities that two servers simulated on the same tick.
	Duplicated int `json:"duplicated"`
	// Unstored counts the entities that died with their server before any checkpoint or hand-off, which is allowed.
	Unstored int `json:"unstored"`
	// P50 is the median time from one server finding an entity past the border to the other server having the entity.
	P50 float64 `json:"handoff_p50_ms"`
	// P99 is the 99th percentile of the time that a hand-off takes.
	P99 float64 `json:"handoff_p99_ms"`
	// MissedTicks counts the ticks on which neither server simulated an entity that was being handed off.
	MissedTicks int `json:"missed_ticks"`
	// Interval is the time between two snapshots, for comparison with P50 and P99.
	Interval float64 `json:"snapshot_interval_ms"`
	// Rollbacks is the total number of times that any bot's prediction was corrected.
	Rollbacks uint64 `json:"bot_rollbacks"`
}

// verdict returns an error if the soak lost or duplicated any entity.
func (r soakResult) verdict() error {
	if r.Lost+r.Duplicated > 0 {
		return fmt.Errorf("%d entities were lost, and %d duplicated", r.Lost, r.Duplicated)
	}
	return nil
}

// audit works out from the servers' reports which server simulated each entity on each tick.
type audit struct {
	// stays lists, for each entity, every period during which some server simulated the entity.
	stays map[world.ID][]*stay
	// handoffTimes has the duration of every hand-off.
	handoffTimes []time.Duration
	// missedTicks is the sum of tickReport.Missed over all reports.
	missedTicks int
}

// serverHistory is what one server has reported so far.
type serverHistory struct {
	latest tickReport
	// newestStay holds, for each entity, the latest period during which this server simulated the entity.
	newestStay map[world.ID]*stay
}

// stay is an unbroken run of ticks on which one server simulated one entity.
type stay struct {
	server *serverHistory
	first  world.Tick
	// left is true once the server has reported that it no longer simulates the entity.
	left bool
	// leftAfter is the last tick of the stay. It is valid only if left is true.
	leftAfter world.Tick
}

// last returns the last tick on which the server is known to have simulated the entity.
func (s *stay) last() world.Tick {
	if s.left {
		return s.leftAfter
	}
	return s.server.latest.Tick
}

// add takes in a server's next report.
func (a *audit) add(server *serverHistory, report tickReport) {
	if a.stays == nil {
		a.stays = map[world.ID][]*stay{}
	}
	if server.newestStay == nil {
		server.newestStay = map[world.ID]*stay{}
	}

	for _, id := range report.Went {
		ended := server.newestStay[id]
		ended.left = true
		ended.leftAfter = server.latest.Tick
	}
	for _, id := range report.Came {
		begun := &stay{server: server, first: report.Tick}
		server.newestStay[id] = begun
		a.stays[id] = append(a.stays[id], begun)
	}
	server.latest = report
	a.handoffTimes = append(a.handoffTimes, report.Took...)
	a.missedTicks += report.Missed
}

// result counts what became of the entities. An entity has survived if a server simulated it on or after the tick
// given as final.
func (a *audit) result(final world.Tick) soakResult {
	r := soakResult{
		Handoffs:    len(a.handoffTimes),
		MissedTicks: a.missedTicks,
		P50:         percentile(a.handoffTimes, 0.5),
		P99:         percentile(a.handoffTimes, 0.99),
	}
	for _, stays := range a.stays {
		last, overlap := lastTickAndOverlap(stays)
		survived := last >= final
		if mustSurvive(stays) {
			r.Entities++
			if !survived {
				r.Lost++
			}
		} else if !survived {
			r.Unstored++
		}
		if overlap {
			r.Duplicated++
		}
	}
	return r
}

// mustSurvive reports whether an entity with these stays has been checkpointed or handed off.
// An entity that has left a server counts as handed off, even if no other server has reported it.
func mustSurvive(stays []*stay) bool {
	only := stays[0]
	return len(stays) > 1 || only.left || only.first <= only.server.latest.Checkpointed
}

// lastTickAndOverlap returns the last tick of any of one entity's stays, and whether two of the stays share a tick.
func lastTickAndOverlap(stays []*stay) (last world.Tick, overlap bool) {
	slices.SortFunc(stays, func(a, b *stay) int { return cmp.Compare(a.first, b.first) })
	for i, s := range stays {
		if i > 0 && s.first <= last {
			overlap = true
		}
		last = max(last, s.last())
	}
	return last, overlap
}

// percentile returns a percentile of the durations. The share is from 0 to 1, so 0.5 gives the median. It sorts
// the slice.
func percentile(all []time.Duration, share float64) (milliseconds float64) {
	if len(all) == 0 {
		return 0
	}
	slices.Sort(all)
	rank := int(math.Ceil(share * float64(len(all))))
	return float64(all[rank-1].Microseconds()) / 1000
}
