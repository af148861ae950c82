package nettest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAnOwnersWritesDoNotRubberBand(t *testing.T) {
	m := newMatch(t, server.Config{})
	owner, watcher := m.join(rough()), m.join(rough())
	e := m.spawn(peerOf(owner), CursorChannel.With(Cursor{}), LoadoutChannel.With(Loadout{}))
	m.Advance(2 * time.Second)
	CursorChannel.Watch(m.world, func(_ world.Entity, old, cur *Cursor) {
		if cur.X < old.X {
			t.Errorf("the server went back from %v to %v", old.X, cur.X)
		}
	})
	// Less than a step each time, which would stick if the echo were adopted.
	var want float32
	for i := range 500 {
		cursor := CursorChannel.Get(on(owner, e))
		expect(t, "the owner's own value", cursor.X, want)
		want += 0.03
		cursor.X, LoadoutChannel.Get(on(owner, e)).Name = want, fmt.Sprint(i)
		if i == 250 {
			m.must(ScoreChannel.Set(e, Score{})) // a new epoch
		}
		m.Advance(10 * ms)
	}
	m.Advance(3 * time.Second)
	expect(t, "relayed", seen(m, watcher, CursorChannel, e).X, 15)
	expect(t, "relayed reliably", seen(m, watcher, LoadoutChannel, e).Name, "499")
	m.settle()
}

func TestTheServersWordReachesAnOwnerWhoKeepsWriting(t *testing.T) {
	for name, test := range map[string]struct {
		intervene func(m *match, e world.Entity)
		lo, hi    float32
		reports   bool
	}{
		"teleport": {intervene: func(_ *match, e world.Entity) { CursorChannel.Get(e).X = 500 }, lo: 500, hi: 530},
		"rejection": {intervene: func(m *match, _ world.Entity) {
			m.must(CursorChannel.Guard(m.world, func(_ world.Peer, _ world.Entity, _, next *Cursor) error {
				if next.X > 15 {
					return world.Refuse("a wall")
				}
				return nil
			}))
		}, lo: 10, hi: 15, reports: true},
		"correction": {intervene: func(m *match, _ world.Entity) {
			m.must(CursorChannel.Guard(m.world, func(_ world.Peer, _ world.Entity, _, next *Cursor) error {
				next.X = min(next.X, 15)
				return nil
			}))
		}, lo: 15, hi: 15},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t, server.Config{})
			owner := m.join(rough())
			e := m.spawn(peerOf(owner), CursorChannel.With(Cursor{}))
			m.Advance(2 * time.Second)
			for i := range 400 {
				if CursorChannel.Get(on(owner, e)).X += 0.1; i == 100 {
					test.intervene(m, e)
				}
				m.Advance(10 * ms)
			}
			m.Advance(3 * time.Second)
			if x := seen(m, owner, CursorChannel, e).X; x < test.lo || x > test.hi+0.05 {
				t.Errorf("the owner is at %v", x)
			}
			m.settle()
			expect(t, "told of a refusal", len(m.reported()) > 0, test.reports)
		})
	}
}

func TestATransfer(t *testing.T) {
	m := newMatch(t, server.Config{})
	before, after := m.join(rough()), m.join(rough())
	e := m.spawn(peerOf(before), CursorChannel.With(Cursor{X: 1}), ScoreChannel.With(Score{Points: 5, Secret: 77}), BagChannel.With(Bag{Notes: "mine"}))
	m.Advance(3 * time.Second)
	expect(t, "hidden from the other", seen(m, after, ScoreChannel, e), Score{Points: 5})
	var events []string
	for _, w := range []*world.World{m.world, before.World(), after.World()} {
		w.WatchOwners(func(e world.Entity, old, cur world.Peer) { events = append(events, fmt.Sprint(e.ID(), old, cur)) })
	}

	m.SetLink(before, nettest.Link{Delay: 300 * ms, Loss: 0.2, Reorder: 0.2})
	for i := range 30 {
		if CursorChannel.Get(on(before, e)).X = 666 + float32(i); i == 10 {
			m.must(e.SetOwner(peerOf(after)))
		}
		m.Advance(10 * ms)
	}
	m.Advance(5 * time.Second)
	expect(t, "the server's value", CursorChannel.Get(e).X, 1)
	expect(t, "the old owner's", seen(m, before, CursorChannel, e).X, 1)
	expect(t, "the old owner's secrets", fmt.Sprint(seen(m, before, ScoreChannel, e).Secret, seen(m, before, BagChannel, e).Notes), "0")
	expect(t, "the new owner's", fmt.Sprint(seen(m, after, ScoreChannel, e).Secret, seen(m, after, BagChannel, e).Notes), "77mine")
	want := fmt.Sprint(e.ID(), peerOf(before), peerOf(after))
	expect(t, "events", fmt.Sprint(events), fmt.Sprint([]string{want, want, want}))
	expectError(t, "the late writes", errors.Join(m.reported()...), protocol.NotOwner)
	CursorChannel.Get(on(after, e)).X = 2
	m.Advance(2 * time.Second)
	expect(t, "the new owner's write", CursorChannel.Get(e).X, 2)
	m.settle()
}

func TestARequestForOwnership(t *testing.T) {
	allow := func(_ world.Peer, e world.Entity) error {
		if CursorChannel.Get(e).X > 0 {
			return world.Refuse("it is locked")
		}
		return nil
	}
	eachPlayer(t, server.Config{AllowTransfer: allow}, func(m *match, player *world.World) {
		request := func(part world.Part) error {
			id := m.spawn(world.Server, part).ID()
			m.Advance(2 * time.Second)
			e, _ := player.Find(id)
			_, err := result(m, e.RequestOwnership())
			expect(m.t, "it is the player's when the answer comes", e.Owner() == player.Local(), err == nil)
			return err
		}
		m.must(request(CursorChannel.With(Cursor{})))
		expectError(m.t, "the server disagrees", request(CursorChannel.With(Cursor{X: 1})), protocol.Refused)
		expectError(m.t, "nothing to write", request(ScoreChannel.With(Score{})), protocol.ReadOnly)
	})
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, BoardChannel.With(Board{}))
	_, err := result(m, on(m.join(rough()), e).RequestOwnership())
	expectError(t, "with no AllowTransfer", err, protocol.Denied)
}

func TestSharedWritesConverge(t *testing.T) {
	for seed := range uint64(30) {
		m, r := newSeededMatch(t, server.Config{}, seed), rand.New(rand.NewPCG(seed, 1))
		clients := []*client.Client{m.join(rough()), m.join(rough()), m.join(rough())}
		e := m.spawn(peerOf(clients[0]), BoardChannel.With(Board{Code: 9}))
		m.Advance(3 * time.Second)
		for range 100 {
			if writer := r.IntN(10); writer < 9 {
				BoardChannel.Get(on(clients[writer%3], e)).Mark = r.Int32N(4)
			} else {
				BoardChannel.Get(e).Mark = r.Int32N(4)
			}
			m.Advance(time.Duration(r.IntN(80)) * ms)
		}
		m.Advance(3 * time.Second)
		m.settle()
		*BoardChannel.Get(on(clients[2], e)) = Board{Mark: 50, Code: 1}
		m.Advance(time.Second)
		expect(t, "the last write wins, but not over an owner field", *BoardChannel.Get(e), Board{Mark: 50, Code: 9})
	}
}
