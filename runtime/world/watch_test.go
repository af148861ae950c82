package world_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestChangesWithinOneSnapshotAreMergedAlikeOnBothEnds(t *testing.T) {
	type change func(m *Match, e world.Entity, player world.Peer) error
	set := func(points int64) change {
		return func(_ *Match, e world.Entity, _ world.Peer) error { return ScoreChannel.Set(e, Score{Points: points}) }
	}
	remove := func(_ *Match, e world.Entity, _ world.Peer) error { return ScoreChannel.Remove(e) }
	despawn := func(_ *Match, e world.Entity, _ world.Peer) error { return e.Despawn() }
	give := func(_ *Match, e world.Entity, player world.Peer) error { return e.SetOwner(player) }
	spawnAndGive := func(m *Match, _ world.Entity, player world.Peer) error {
		return m.Spawn(world.Server).SetOwner(player)
	}
	// Each key is what the watchers must hear. Trailing spaces only keep the keys distinct.
	for want, changes := range map[string][]change{
		"1 to 2":         {remove, set(2)},
		"":               {remove, set(1)},
		"1 to none":      {remove, set(2), remove},
		"1 to none ":     {set(2), despawn},
		"1 to none  ":    {remove, set(2), despawn},
		"owner 0 to 1":   {give},
		"entity 3 comes": {spawnAndGive},
	} {
		m := NewMatch(t, server.Config{})
		e := m.Spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
		c := m.Join(SteadyLink())
		listen := func(w *world.World) *[]string {
			heard := new([]string)
			ScoreChannel.Watch(w, func(_ world.Entity, old, cur *Score) {
				*heard = append(*heard, pointsOf(old)+" to "+pointsOf(cur))
			})
			w.WatchOwners(func(_ world.Entity, old, cur world.Peer) {
				*heard = append(*heard, fmt.Sprint("owner ", old, " to ", cur))
			})
			w.WatchEntities(func(e world.Entity) { *heard = append(*heard, e.String()+" comes") }, nil)
			return heard
		}
		onServer := listen(m.World)
		onClient := listen(c.World())
		for _, change := range changes {
			m.Must(change(m, e, PeerOf(c)))
		}
		m.Settle()
		Expect(t, "on the server", strings.Join(*onServer, ", "), strings.TrimSpace(want))
		Expect(t, "on the client", strings.Join(*onClient, ", "), strings.TrimSpace(want))
	}
}

// pointsOf describes a value that a watcher of Score is given.
func pointsOf(s *Score) string {
	if s == nil {
		return "none"
	}
	return fmt.Sprint(s.Points)
}

// watchScores appends a line to the log for each change of a Score in the world.
func watchScores(w *world.World, log *[]string) {
	ScoreChannel.Watch(w, func(e world.Entity, old, cur *Score) {
		*log = append(*log, fmt.Sprintf("%v: %s to %s", e, pointsOf(old), pointsOf(cur)))
	})
}

func TestWatchIsTheSameOnBothEnds(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{Delay: 10 * time.Millisecond})
	var onServer, onClient []string
	watchScores(m.World, &onServer)
	watchScores(c.World(), &onClient)

	e := m.Spawn(world.Server, BodyChannel.With(Body{}))
	for _, change := range []func(){
		func() { m.Must(ScoreChannel.Set(e, Score{Points: 1})) },
		func() { ScoreChannel.Get(e).Points = 2 },
		func() { BodyChannel.Get(e).Yaw = 9 },
		func() { m.Must(BagChannel.Set(e, Bag{})) },
		func() { m.Must(ScoreChannel.Remove(e)) },
		func() { m.Must(m.Spawn(world.Server, ScoreChannel.With(Score{})).Despawn()) },
		func() { m.Must(ScoreChannel.Set(e, Score{Points: 3})) },
		func() { m.Must(e.Despawn()) },
	} {
		change()
		m.Settle()
	}
	want := []string{
		"entity 2: none to 1",
		"entity 2: 1 to 2",
		"entity 2: 2 to none",
		"entity 2: none to 3",
		"entity 2: 3 to none",
	}
	if diff := cmp.Diff([][]string{want, want}, [][]string{onServer, onClient}); diff != "" {
		t.Errorf("server, then client (-want +got):\n%s", diff)
	}
}

func TestEntitiesAreWatchedAroundTheirChannels(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	heard := map[bool]string{}
	for _, w := range []*world.World{m.World, c.World()} {
		w.WatchEntities(
			func(world.Entity) { heard[w.IsServer()] += "came " },
			func(world.Entity) { heard[w.IsServer()] += "went " },
		)
		ScoreChannel.Watch(w, func(_ world.Entity, _, cur *Score) {
			heard[w.IsServer()] += fmt.Sprint(cur != nil, " ")
		})
	}
	first := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	m.Spawn(world.Server)
	m.Settle()
	m.Must(first.Despawn())
	m.Settle()
	Expect(t, "on the server", heard[true], "came came true false went ")
	Expect(t, "on the client", heard[false], heard[true])
	m.Net.Join(c, nettest.Link{})
	m.Settle()
	Expect(t, "after connecting anew", heard[false], heard[true]+"went came ")
}
