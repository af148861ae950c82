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

// timeline is every change that the client received, with the tick it was sent on.
type timeline struct {
	first   world.Tick // the server's tick for the trace's first
	changes []change
}

type change struct {
	tick   world.Tick
	entity world.ID
	label  int64
	body   Body
	gone   bool
}

func (t *timeline) watch(w *world.World) error {
	BodyChannel.Watch(w, func(e world.Entity, _, body *Body) {
		c := change{tick: w.Tick(), entity: e.ID(), gone: body == nil}
		if body != nil {
			c.label, c.body = LabelChannel.Get(e).ID, *body
		}
		t.changes = append(t.changes, c)
	})
	return nil
}

// save writes a row for each mover on each tick. Where nothing was received for a
// tick, because the mover stood still or a packet was lost, its last value holds.
func (t *timeline) save(path string, movement *trace.Trace) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "tick,id,x,y,z,yaw,pitch")
	changes := slices.SortedStableFunc(slices.Values(t.changes), func(a, b change) int { return cmp.Compare(a.tick, b.tick) })
	held := map[world.ID]change{}
	for i := range movement.Ticks {
		for ; len(changes) > 0 && changes[0].tick <= t.first+world.Tick(i); changes = changes[1:] {
			if c := changes[0]; c.gone {
				delete(held, c.entity)
			} else {
				held[c.entity] = c
			}
		}
		for _, c := range slices.SortedFunc(maps.Values(held), func(a, b change) int { return cmp.Compare(a.label, b.label) }) {
			b := c.body
			fmt.Fprintf(out, "%d,%d,%.3f,%.3f,%.3f,%.1f,%.1f\n", movement.FirstTick+int64(i), c.label, b.Pos[0], b.Pos[1], b.Pos[2], b.Yaw, b.Pitch)
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
