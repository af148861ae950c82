package server_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAGuardMayChangeTheWorld(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{Delay: 20 * time.Millisecond})
	e := m.Spawn(world.Server, BoardChannel.With(Board{Code: 9}))
	other := m.Spawn(world.Server, BoardChannel.With(Board{}))
	m.Must(BoardChannel.Guard(m.World, func(from world.Peer, e world.Entity, _, next *Board) error {
		return errors.Join(e.SetOwner(from), BoardChannel.Set(other, Board{Mark: -next.Mark}))
	}))
	for mark := range int32(4) {
		m.Net.Advance(time.Second)
		BoardChannel.Get(CopyOn(c, e)).Mark = mark + 1
	}
	m.Settle()
	Expect(t, "the board", ValueOn(m, c, BoardChannel, e), Board{Mark: 4, Code: 9})
	Expect(t, "overridden", m.Server.Stats().Refusals[protocol.Overridden] > 1, false)
}

func TestASharedValueThatChangesBackReachesTheOverriddenWriter(t *testing.T) {
	m := NewMatch(t, server.Config{})
	a := m.Join(nettest.Link{})
	b := m.Join(nettest.Link{})
	e := m.Spawn(world.Server, BoardChannel.With(Board{}))
	write := func(c *client.Client, mark int32) {
		m.Net.Advance(2 * SnapshotInterval)
		BoardChannel.Get(CopyOn(c, e)).Mark = mark
		m.Net.Advance(2 * SnapshotInterval)
	}
	write(b, 5)
	m.Net.SetLink(a, nettest.Link{CutDown: true})
	write(a, 1)
	write(b, 5)
	m.Settle()
}

func TestAChannelThatIsAddedAgainOverridesItsWriter(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	e := m.Spawn(PeerOf(c), CursorChannel.With(Cursor{X: 1}))
	m.Net.Advance(time.Second)
	CursorChannel.Get(CopyOn(c, e)).X = 7
	m.Net.Advance(time.Second)
	m.Must(errors.Join(CursorChannel.Remove(e), CursorChannel.Set(e, Cursor{X: 500})))
	m.Settle()
}

func TestAWriteThatIsRefusedAtTheEdgeOfViewIsUndone(t *testing.T) {
	visible := true
	rule := func(world.Peer, world.Entity) bool { return visible }
	always := func(world.Peer, world.Entity) bool { return true }
	for name, rules := range map[string]struct {
		entity  func(world.Peer, world.Entity) bool
		channel func(world.Peer, world.Entity) bool
	}{
		"entity":  {entity: rule, channel: always},
		"channel": {channel: rule},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewEdgeMatch(t, server.Config{Relevance: rules.entity})
			m.Must(edges.LeverChannel.ShowIf(m.World, rules.channel))
			e := m.Spawn(world.Server, edges.LeverChannel.With(edges.Lever{Angle: 1}))
			c := m.JoinIgnoringTell(nettest.Link{Delay: 20 * time.Millisecond})
			m.ClogStream()
			visible = false
			m.Net.Advance(2 * SnapshotInterval)
			edges.LeverChannel.Get(CopyOn(c, e)).Angle = 2
			m.Net.Advance(6 * SnapshotInterval)
			visible = true
			m.Settle()
			Expect(t, "the client's value", ValueOn(m, c, edges.LeverChannel, e).Angle, 1)
			ExpectError(t, "the report", errors.Join(m.TakeReports()...), protocol.UnknownEntity)
		})
	}
}

func TestAnOwnersWritesDoNotRubberBand(t *testing.T) {
	m := NewMatch(t, server.Config{})
	owner := m.Join(RoughLink())
	watcher := m.Join(RoughLink())
	e := m.Spawn(PeerOf(owner), CursorChannel.With(Cursor{}), LoadoutChannel.With(Loadout{}))
	m.Net.Advance(2 * time.Second)
	CursorChannel.Watch(m.World, func(_ world.Entity, old, cur *Cursor) {
		if cur.X < old.X {
			t.Errorf("the server went back from %v to %v", old.X, cur.X)
		}
	})
	// Each write moves the cursor by less than its quantisation step. If the owner adopted the rounded value
	// that the server sends back, the cursor would never move.
	var want float32
	for i := range 500 {
		cursor := CursorChannel.Get(CopyOn(owner, e))
		Expect(t, "the owner's own value", cursor.X, want)
		want += 0.03
		cursor.X = want
		LoadoutChannel.Get(CopyOn(owner, e)).Name = fmt.Sprint(i)
		if i == 250 {
			m.Must(ScoreChannel.Set(e, Score{})) // Adding a channel starts a new epoch.
		}
		m.Net.Advance(10 * time.Millisecond)
	}
	m.Net.Advance(3 * time.Second)
	Expect(t, "relayed", ValueOn(m, watcher, CursorChannel, e).X, 15)
	Expect(t, "relayed reliably", ValueOn(m, watcher, LoadoutChannel, e).Name, "499")
	m.Settle()
}

func TestTheServerOverridesAnOwnerWhoKeepsWriting(t *testing.T) {
	teleport := func(_ *Match, e world.Entity) { CursorChannel.Get(e).X = 500 }
	reject := func(m *Match, _ world.Entity) {
		m.Must(CursorChannel.Guard(m.World, func(_ world.Peer, _ world.Entity, _, next *Cursor) error {
			if next.X > 15 {
				return world.Refuse("a wall")
			}
			return nil
		}))
	}
	correct := func(m *Match, _ world.Entity) {
		m.Must(CursorChannel.Guard(m.World, func(_ world.Peer, _ world.Entity, _, next *Cursor) error {
			next.X = min(next.X, 15)
			return nil
		}))
	}
	for name, test := range map[string]struct {
		intervene func(m *Match, e world.Entity)
		// The owner's cursor must end between lowest and highest.
		lowest, highest float32
		// reports says whether the owner must be told of a refusal.
		reports bool
	}{
		"teleport":   {intervene: teleport, lowest: 500, highest: 530},
		"rejection":  {intervene: reject, lowest: 10, highest: 15, reports: true},
		"correction": {intervene: correct, lowest: 15, highest: 15},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{})
			owner := m.Join(RoughLink())
			e := m.Spawn(PeerOf(owner), CursorChannel.With(Cursor{}))
			m.Net.Advance(2 * time.Second)
			for i := range 400 {
				CursorChannel.Get(CopyOn(owner, e)).X += 0.1
				if i == 100 {
					test.intervene(m, e)
				}
				m.Net.Advance(10 * time.Millisecond)
			}
			m.Net.Advance(3 * time.Second)
			if x := ValueOn(m, owner, CursorChannel, e).X; x < test.lowest || x > test.highest+0.05 {
				t.Errorf("the owner is at %v", x)
			}
			m.Settle()
			Expect(t, "told of a refusal", len(m.TakeReports()) > 0, test.reports)
		})
	}
}

func TestSharedWritesConverge(t *testing.T) {
	for seed := range uint64(30) {
		m := NewSeededMatch(t, server.Config{}, seed)
		r := rand.New(rand.NewPCG(seed, 1))
		clients := []*client.Client{m.Join(RoughLink()), m.Join(RoughLink()), m.Join(RoughLink())}
		e := m.Spawn(PeerOf(clients[0]), BoardChannel.With(Board{Code: 9}))
		m.Net.Advance(3 * time.Second)
		for range 100 {
			if writer := r.IntN(10); writer < 9 {
				BoardChannel.Get(CopyOn(clients[writer%3], e)).Mark = r.Int32N(4)
			} else {
				BoardChannel.Get(e).Mark = r.Int32N(4)
			}
			m.Net.Advance(time.Duration(r.IntN(80)) * time.Millisecond)
		}
		m.Net.Advance(3 * time.Second)
		m.Settle()
		*BoardChannel.Get(CopyOn(clients[2], e)) = Board{Mark: 50, Code: 1}
		m.Net.Advance(time.Second)
		Expect(t, "the last write wins, but not over an owner field", *BoardChannel.Get(e), Board{Mark: 50, Code: 9})
	}
}
