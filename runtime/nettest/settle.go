package nettest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// ErrDiverged is returned by [Net.Settle] when a client does not reach the server's state.
var ErrDiverged = errors.New("a client differs from the server")

const (
	settleLimit = time.Minute
	settleCheck = 50 * time.Millisecond
	// maxDifferences keeps a report readable.
	maxDifferences = 10
)

// Settle holds the game's Step back, heals every link, and lets time pass until
// each client has all that it may see of the server's world and nothing else. If a
// minute is not enough it returns the differences. Links keep their Delay alone.
//
// Clients that are paused, or were dropped or kicked before the call, are left out.
func (n *Net) Settle() error {
	authority := coreOf(n.server.World())
	authority.Paused = true
	defer func() { authority.Paused = false }()
	var watched []*connection
	for _, c := range n.connections {
		c.link = Link{Delay: c.link.Delay}
		if c.client != nil && !c.paused && !c.far.hungUp && c.client.State() != client.Disconnected {
			watched = append(watched, c)
			replica := coreOf(c.client.World())
			replica.Paused = true
			defer func() { replica.Paused = false }()
		}
	}
	var differences []string
	for waited := time.Duration(0); waited < settleLimit; {
		// Slower and slower, since comparing large worlds takes real time.
		step := settleCheck + waited/4
		n.Advance(step)
		waited, differences = waited+step, nil
		for _, c := range watched {
			for _, difference := range compare(authority, c.client) {
				differences = append(differences, fmt.Sprintf("client %d: %s", c.number, difference))
			}
		}
		if len(differences) == 0 {
			return nil
		}
	}
	if extra := len(differences) - maxDifferences; extra > 0 {
		differences = append(differences[:maxDifferences], fmt.Sprintf("and %d more", extra))
	}
	return fmt.Errorf("%w, with seed %d:\n%s", ErrDiverged, n.seed, strings.Join(differences, "\n"))
}

func coreOf(w *world.World) *store.World { return store.WorldOf((*store.WorldRef)(w)) }

// compare works from the live values on both sides, and not from what
// replication believes it has sent.
func compare(authority *store.World, c *client.Client) (differences []string) {
	note := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }
	if c.State() != client.Connected {
		note("it is %v: %v", c.State(), c.Err())
		return differences
	}
	replica := coreOf(c.World())
	if !slices.Equal(replica.Peers, authority.Peers) {
		note("it has the peers %v, and the server %v", replica.Peers, authority.Peers)
	}
	for e := range replica.Entities() {
		if original := authority.Find(e.ID); original == nil || original.NearnessTo(replica.Local) == store.Far || !original.RelevantTo(replica.Local) {
			note("it has entity %d, which is gone or hidden", e.ID)
		}
	}
	for e := range authority.Entities() {
		switch copied := replica.Find(e.ID); {
		case copied == nil && e.NearnessTo(replica.Local) != store.Near || !e.RelevantTo(replica.Local):
		case copied == nil:
			note("it lacks entity %d", e.ID)
		default:
			for _, difference := range compareEntity(e, copied) {
				note("entity %d %s", e.ID, difference)
			}
		}
	}
	return differences
}

func compareEntity(original, copied *store.Entity) (differences []string) {
	note := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }
	if copied.Owner != original.Owner {
		note("has the owner %d, and on the server %d", copied.Owner, original.Owner)
	}
	viewer := copied.World.Local
	shown, rest := original.ShownTo(viewer), slices.Clone(copied.Cells)
	for i, cell := range original.Cells {
		if shown>>i&1 == 0 || !slices.ContainsFunc(copied.World.Tables, func(t *store.Table) bool { return t.Channel.Name == cell.Channel.Name }) {
			continue
		}
		at := slices.IndexFunc(rest, func(c *store.Cell) bool { return c.Channel.Name == cell.Channel.Name })
		if at < 0 {
			note("lacks channel %s", cell.Channel.Name)
			continue
		}
		want, err := cell.Quantized()
		if err != nil {
			want = cell.State // the last good value
		}
		want = cell.Table.AsSeen(&want, original.ViewFor(viewer))
		got, _ := rest[at].Quantized()
		if copied.Predicted && cell.Channel.Reconciled() {
			got = rest[at].State // a prediction may rest up to half a step away
		}
		if !sameAsKnown(cell.Table, &want, rest[at].Table, &got, copied.World.MinorOf(rest[at].Channel)) {
			note("has %s %s, and on the server %s", cell.Channel.Name, rest[at].Table.Describe(&got, wire.Whole), cell.Table.Describe(&want, wire.Whole))
		}
		rest = slices.Delete(rest, at, at+1)
	}
	for _, cell := range rest {
		note("has channel %s, which is gone or hidden", cell.Channel.Name)
	}
	return differences
}

// sameAsKnown compares two states in the fields of a client's minor version, by how they encode.
func sameAsKnown(ours *store.Table, want *wire.State, theirs *store.Table, got *wire.State, minor int) bool {
	encode := func(table *store.Table, s *wire.State) string {
		var w wire.Writer
		zero := table.Zero.Alone()
		w.Reserve(table.Channel.Value.MaxBits)
		table.Channel.Value.Encode(&w, s, &zero, wire.ViewOf(minor, true))
		return string(w.Bytes())
	}
	return encode(ours, want) == encode(theirs, got)
}
