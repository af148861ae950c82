package main

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// tickReport is the line of JSON that a soak's server prints after each tick. The entities in a report are
// counted in the game's Step, so that the soak does not have to trust what package zone says about its hand-offs.
type tickReport struct {
	Zone string
	Tick world.Tick
	// Came lists the bodies that this tick simulated and the tick before did not.
	Came []world.ID `json:",omitzero"`
	// Went lists the bodies that the tick before simulated and this tick did not.
	Went []world.ID `json:",omitzero"`
	// Checkpointed is the tick of the zone's latest stored checkpoint.
	Checkpointed world.Tick
	// Took has the duration of each hand-off into this zone since the last report.
	Took []time.Duration `json:",omitzero"`
	// Missed is how many ticks the entities of those hand-offs spent on neither server.
	Missed int `json:",omitzero"`
}

// spawnInterval is the number of ticks between two spawns of a wanderer during a soak. The steady spawning
// ensures that a server which is killed always has some entities that were never stored.
const spawnInterval = 60

// tickReporter makes a zone server print a tickReport after each tick.
type tickReporter struct {
	server *zoneServer
	// next is the report that is being gathered.
	next tickReport
	// simulated is the set of bodies that the last tick simulated.
	simulated map[world.ID]bool
}

// noteArrival is the server's OnArrive callback.
func (r *tickReporter) noteArrival(a zone.Arrival) {
	r.next.Took = append(r.next.Took, a.Took)
	r.next.Missed += a.Missed
}

// step is the server's Step callback.
func (r *tickReporter) step(w *world.World) {
	here, _ := r.server.current.Zone()
	if w.Tick()%spawnInterval == 0 {
		if err := game.SpawnWanderer(w, game.Vec{X: (here.MinX + here.MaxX) / 2}); err != nil {
			slog.Warn("spawning", "error", err)
		}
	}
	game.Step(w)

	r.noteBodies(w)
	r.next.Zone = here.Name
	r.next.Tick = w.Tick()
	r.next.Checkpointed = r.server.current.Stats().Checkpointed
	line, _ := json.Marshal(r.next) // Every field of a report can be marshalled.
	r.server.out.line("%s", line)
	r.next = tickReport{}
}

// noteBodies fills in which bodies have come and gone since the last tick.
func (r *tickReporter) noteBodies(w *world.World) {
	before := r.simulated
	r.simulated = make(map[world.ID]bool, len(before))
	for e := range game.BodyChannel.All(w) {
		r.simulated[e.ID()] = true
		if !before[e.ID()] {
			r.next.Came = append(r.next.Came, e.ID())
		}
		delete(before, e.ID())
	}
	r.next.Went = slices.Collect(maps.Keys(before))
}

// untilParentEnds returns a context that is done when the soak that started this process ends.
// The soak holds the other end of this process's standard input, so the input ends when the soak does.
func untilParentEnds(ctx context.Context) context.Context {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // An error means the same as the end of the input.
	}()
	return ctx
}
