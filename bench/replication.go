package main

import (
	"errors"
	"runtime"
	"time"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/bench/scale"
)

const (
	// snapshotsPerRound is how many snapshots one timing covers. The server's interest scans and levels of detail
	// repeat with this period.
	snapshotsPerRound = 4
	// warmUpForJoins is how many snapshots it takes for all clients to finish joining.
	warmUpForJoins = 60
	// warmUpForBuffers is how many snapshots it takes for all of the server's buffers to stop growing.
	warmUpForBuffers = 1200
)

// cost is what a server spends in one trial.
type cost struct {
	Name string `json:"name"`
	// InView is the mean number of entities that a client sees.
	InView float64 `json:"in_view"`
	// Records is how many records the server sends to all clients in one snapshot.
	Records float64 `json:"records_per_snapshot"`
	// SnapshotNs is the server's median time for the ticks of one snapshot.
	SnapshotNs float64 `json:"snapshot_ns"`
	// RecordNs is SnapshotNs divided by Records.
	RecordNs float64 `json:"record_ns"`
	// VsMsgp is RecordNs divided by the time that msgp takes to encode one player.
	VsMsgp        float64 `json:"vs_msgp"`
	AllocsPerTick float64 `json:"allocs_per_tick"`
	// heap is the bytes of live heap that the warmed-up server holds.
	heap float64
}

// trial is one configuration of a server to measure.
type trial struct {
	// name labels the trial in the report. A trial with no name is only a baseline for other figures, and is not
	// listed.
	name    string
	scene   scale.Scene
	clients int
	// warmUp is how many snapshots run before timing starts.
	warmUp int
}

// replication holds the report's figures for a whole server.
type replication struct {
	// ReplicateVsMsgp is the VsMsgp of the main trial, which has 10,000 moving entities and 200 clients with round
	// trips of 17 to 200 ms.
	ReplicateVsMsgp float64 `json:"replicate_vs_msgp"`
	AllocsPerTick   float64 `json:"allocs_per_tick"`
	// Growth10xClients is the snapshot time with 1,000 clients, divided by the time with 100 clients.
	Growth10xClients float64 `json:"growth_10x_clients"`
	// GrowthLessSweep is like Growth10xClients, but first subtracts the time of a server with no clients from both
	// times.
	GrowthLessSweep float64 `json:"growth_10x_clients_less_sweep"`
	// Growth10xIdle is the time spent on clients with 100,000 idle entities, divided by that time with 10,000.
	Growth10xIdle float64 `json:"growth_10x_idle"`
	// SweepNsPerIdle is the time that one idle entity adds to a snapshot, on a server with no clients.
	SweepNsPerIdle float64 `json:"sweep_ns_per_idle_entity"`
	// BytesPerMover is the server's memory for one moving entity.
	BytesPerMover float64 `json:"bytes_per_moving_entity"`
	// BytesPerIdle is the server's memory for one idle entity.
	BytesPerIdle float64 `json:"bytes_per_idle_entity"`
	// BytesPerClient is the server's memory for one client.
	BytesPerClient float64 `json:"bytes_per_client"`
	Scenes         []cost  `json:"scenes"`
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
	// Clients with equal round trips share more records than real clients do, so the usual scene mixes the round trips.
	usual := scale.Scene{Movers: 10_000, InView: 200, MixedDelays: true, Workers: 1}
	detailed := usual
	detailed.Detail = true
	equal := usual
	equal.MixedDelays = false
	equalDetailed := equal
	equalDetailed.Detail = true
	parallel := usual
	parallel.Workers = 0

	const clients = 200
	steady := measure(trial{
		name:    "200 clients, 10,000 movers",
		scene:   usual,
		clients: clients,
		warmUp:  warmUpForBuffers,
	})[0]
	r.ReplicateVsMsgp = steady.VsMsgp
	r.AllocsPerTick = steady.AllocsPerTick
	measure(shortTrial("with levels of detail", detailed, clients))
	measure(shortTrial("with equal round trips of 100 ms", equal, clients))
	measure(shortTrial("with equal round trips and levels of detail", equalDetailed, clients))
	measure(shortTrial("on every core", parallel, clients))

	costs := measure(
		shortTrial("", usual, 0),
		shortTrial("100 clients", usual, 100),
		shortTrial("1,000 clients", usual, 1000),
	)
	noClients := costs[0]
	hundred := costs[1]
	thousand := costs[2]
	r.Growth10xClients = thousand.SnapshotNs / hundred.SnapshotNs
	r.GrowthLessSweep = (thousand.SnapshotNs - noClients.SnapshotNs) / (hundred.SnapshotNs - noClients.SnapshotNs)
	r.BytesPerMover = noClients.heap / float64(usual.Movers)
	r.BytesPerClient = (steady.heap - noClients.heap) / clients

	const extraIdle = 90_000
	few := scale.Scene{Movers: 5000, Idle: 5000, Outlying: 5000, InView: 200, MixedDelays: true, Workers: 1}
	many := few
	many.Outlying += extraIdle
	costs = measure(
		shortTrial("", few, 0),
		shortTrial("5,000 movers, 10,000 idle", few, clients),
		shortTrial("", many, 0),
		shortTrial("5,000 movers, 100,000 idle", many, clients),
	)
	fewAlone := costs[0]
	fewServed := costs[1]
	manyAlone := costs[2]
	manyServed := costs[3]
	r.Growth10xIdle = (manyServed.SnapshotNs - manyAlone.SnapshotNs) / (fewServed.SnapshotNs - fewAlone.SnapshotNs)
	r.SweepNsPerIdle = (manyAlone.SnapshotNs - fewAlone.SnapshotNs) / extraIdle
	r.BytesPerIdle = (manyAlone.heap - fewAlone.heap) / extraIdle
	return r, err
}

// shortTrial returns a trial that warms up only until its clients have joined.
func shortTrial(name string, scene scale.Scene, clients int) trial {
	return trial{name: name, scene: scene, clients: clients, warmUp: warmUpForJoins}
}

// timeTrials times each trial over several rounds, and reports the medians. The trials and msgp take turns within each
// round, so that other load on the machine slows all of them equally.
func timeTrials(w *player.Workload, rounds int, trials []trial) ([]cost, error) {
	costs := make([]cost, len(trials))
	worlds := make([]*scale.World, len(trials))
	before := make([]scale.Totals, len(trials))
	msgp := w.Codecs()[0]
	for i, t := range trials {
		empty := liveHeap()
		var err error
		worlds[i], err = scale.Warm(t.scene, t.clients, t.warmUp, w.Players())
		if err != nil {
			return costs, err
		}
		costs[i] = cost{Name: t.name, heap: liveHeap() - empty}
		before[i] = worlds[i].Totals()
	}

	times := make([][]float64, len(trials))
	encodes := []float64{}
	for range rounds {
		for i, world := range worlds {
			// One untimed snapshot refills the CPU caches, which the previous trial has just used.
			world.Play(1)
			allocated := mallocs()
			took := world.Play(snapshotsPerRound)
			timedTicks := rounds * snapshotsPerRound * scale.TicksPerSnapshot
			costs[i].AllocsPerTick += float64(mallocs()-allocated) / float64(timedTicks)
			times[i] = append(times[i], float64(took)/snapshotsPerRound)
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
		c := &costs[i]
		after := world.Totals()
		c.SnapshotNs = median(times[i])
		if trials[i].clients > 0 {
			c.InView = float64(after.InView) / float64(trials[i].clients)
			c.Records = float64(after.Records-before[i].Records) / float64(rounds*(1+snapshotsPerRound))
			c.RecordNs = c.SnapshotNs / c.Records
			c.VsMsgp = c.RecordNs / median(encodes)
		}
		err = errors.Join(err, world.Err())
	}
	return costs, err
}

// liveHeap collects garbage, and returns the bytes that are still allocated.
func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
