package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/world"
)

// timeline is every change that the client received.
type timeline struct {
	// firstTick is the server's tick on which the trace's first tick was played.
	firstTick world.Tick
	changes   []change
}

// change is a new value of one entity's Body, or the entity's despawn.
type change struct {
	// tick is when the server sent the change.
	tick   world.Tick
	entity world.ID
	// label is the entity's ID in the trace.
	label int64
	body  Body
	// despawned says that the entity has gone. The label and the body are then zero.
	despawned bool
}

// watch is the client's Setup callback.
func (t *timeline) watch(w *world.World) error {
	note := func(e world.Entity, body *Body) {
		c := change{tick: w.Tick(), entity: e.ID(), despawned: body == nil}
		if body != nil {
			c.label = LabelChannel.Get(e).ID
			c.body = *body
		}
		t.changes = append(t.changes, c)
	}
	BodyChannel.Watch(w, func(e world.Entity, _, body *Body) { note(e, body) })
	SmoothBodyChannel.Watch(w, func(e world.Entity, _, body *SmoothBody) { note(e, (*Body)(body)) })
	return nil
}

// save writes a CSV file with a row for each entity on each tick. If nothing was received for an entity on a tick,
// because the entity stood still or a packet was lost, the row repeats the entity's last value.
func (t *timeline) save(path string, movement *trace.Trace) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "tick,id,x,y,z,yaw,pitch")

	remaining := slices.SortedStableFunc(slices.Values(t.changes), byTick)
	latest := map[world.ID]change{}
	for i := range movement.Ticks {
		for len(remaining) > 0 && remaining[0].tick <= t.firstTick+world.Tick(i) {
			c := remaining[0]
			remaining = remaining[1:]
			if c.despawned {
				delete(latest, c.entity)
			} else {
				latest[c.entity] = c
			}
		}
		for _, c := range slices.SortedFunc(maps.Values(latest), byLabel) {
			pos := c.body.Pos
			fmt.Fprintf(out, "%d,%d,%.3f,%.3f,%.3f,%.1f,%.1f\n",
				movement.FirstTick+int64(i), c.label, pos[0], pos[1], pos[2], c.body.Yaw, c.body.Pitch)
		}
	}
	return errors.Join(out.Flush(), file.Close())
}

func byTick(a, b change) int  { return cmp.Compare(a.tick, b.tick) }
func byLabel(a, b change) int { return cmp.Compare(a.label, b.label) }
