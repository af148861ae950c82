package main

import (
	"errors"
	"runtime"
	"time"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/bench/scale"
)

const (
	// perRound is the snapshots over which the clients' scans and levels of detail repeat.
	perRound = 4
	// settling is the snapshots until joining is over, and growing those until every buffer has reached its size.
	settling, growing = 60, 1200
)

// cost is what a server spends on one scene.
type cost struct {
	Name          string  `json:"name"`
	InView        float64 `json:"in_view"`
	Records       float64 `json:"records_per_snapshot"`
	SnapshotNs    float64 `json:"snapshot_ns"`
	RecordNs      float64 `json:"record_ns"`
	VsMsgp        float64 `json:"vs_msgp"`
	AllocsPerTick float64 `json:"allocs_per_tick"`
	heap          float64
}

type trial struct {
	name string
	scale.Scene
	clients, warm int
}

// replication is the report's figures for a whole server.
type replication struct {
	ReplicateVsMsgp  float64 `json:"replicate_vs_msgp"`
	AllocsPerTick    float64 `json:"allocs_per_tick"`
	Growth10xClients float64 `json:"growth_10x_clients"`
	// GrowthLessSweep is that with the cost of a server with no clients taken off each.
	GrowthLessSweep float64 `json:"growth_10x_clients_less_sweep"`
	Growth10xIdle   float64 `json:"growth_10x_idle"`
	SweepNsPerIdle  float64 `json:"sweep_ns_per_idle_entity"`
	BytesPerMover   float64 `json:"bytes_per_moving_entity"`
	BytesPerIdle    float64 `json:"bytes_per_idle_entity"`
	BytesPerClient  float64 `json:"bytes_per_client"`
	Scenes          []cost  `json:"scenes"`
}

func measureReplication(w *player.Workload, rounds int) (r replication, err error) {
	measure := func(trials ...trial) []cost {
		costs, failure := timeTrials(w, rounds, trials)
		err = errors.Join(err, failure)
		for i, c := range costs {
			if trials[i].name != "" {
				r.Scenes = append(r.Scenes, c)
			}
		}
		return costs
	}
	usual := scale.Scene{Movers: 10_000, InView: 200, Workers: 1}
	mixed, detailed, parallel := usual, usual, usual
	mixed.MixedDelays, detailed.Detail, parallel.Workers = true, true, 0

	steady := measure(trial{"200 clients, 10,000 movers", usual, 200, growing})[0]
	r.ReplicateVsMsgp, r.AllocsPerTick = steady.VsMsgp, steady.AllocsPerTick
	measure(trial{"with round trips of 17 to 200 ms", mixed, 200, settling})
	measure(trial{"with levels of detail", detailed, 200, settling})
	measure(trial{"on every core", parallel, 200, settling})

	c := measure(trial{"", usual, 0, settling}, trial{"100 clients", usual, 100, settling}, trial{"1,000 clients", usual, 1000, settling})
	r.Growth10xClients = c[2].SnapshotNs / c[1].SnapshotNs
	r.GrowthLessSweep = (c[2].SnapshotNs - c[0].SnapshotNs) / (c[1].SnapshotNs - c[0].SnapshotNs)
	r.BytesPerMover, r.BytesPerClient = c[0].heap/float64(usual.Movers), (steady.heap-c[0].heap)/200

	few := scale.Scene{Movers: 5000, Idle: 5000, Outlying: 5000, InView: 200, Workers: 1}
	many := few
	many.Outlying += 90_000
	c = measure(trial{"", few, 0, settling}, trial{"5,000 movers, 10,000 idle", few, 200, settling},
		trial{"", many, 0, settling}, trial{"5,000 movers, 100,000 idle", many, 200, settling})
	r.Growth10xIdle = (c[3].SnapshotNs - c[2].SnapshotNs) / (c[1].SnapshotNs - c[0].SnapshotNs)
	r.SweepNsPerIdle, r.BytesPerIdle = (c[2].SnapshotNs-c[0].SnapshotNs)/90_000, (c[2].heap-c[0].heap)/90_000
	return r, err
}

// timeTrials takes turns between the trials and msgp, and reports medians.
func timeTrials(w *player.Workload, rounds int, trials []trial) ([]cost, error) {
	costs, worlds, before := make([]cost, len(trials)), make([]*scale.World, len(trials)), make([]scale.Totals, len(trials))
	msgp := w.Codecs()[0]
	for i, t := range trials {
		empty := liveHeap()
		var err error
		if worlds[i], err = scale.Warm(t.Scene, t.clients, t.warm, w.Players()); err != nil {
			return costs, err
		}
		costs[i], before[i] = cost{Name: t.name, heap: liveHeap() - empty}, worlds[i].Totals()
	}
	times, encodes := make([][]float64, len(trials)), []float64{}
	for range rounds {
		for i, world := range worlds {
			world.Play(1) // to have the cache as a server of its own would
			allocated := mallocs()
			took := world.Play(perRound)
			costs[i].AllocsPerTick += float64(mallocs()-allocated) / float64(rounds*perRound*scale.TicksPerSnapshot)
			times[i] = append(times[i], float64(took)/perRound)
		}
		_, warmErr := msgp.Encode()
		start := time.Now()
		if _, err := msgp.Encode(); err != nil || warmErr != nil {
			return costs, errors.Join(warmErr, err)
		}
		encodes = append(encodes, float64(time.Since(start))/float64(w.Len()))
	}
	var err error
	for i, world := range worlds {
		c, after := &costs[i], world.Totals()
		if c.SnapshotNs = median(times[i]); trials[i].clients > 0 {
			c.InView = float64(after.InView) / float64(trials[i].clients)
			c.Records = float64(after.Records-before[i].Records) / float64(rounds*(1+perRound))
			c.RecordNs = c.SnapshotNs / c.Records
			c.VsMsgp = c.RecordNs / median(encodes)
		}
		err = errors.Join(err, world.Err())
	}
	return costs, err
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
