package world_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestATransferMovesWriteAccessAndOwnerFields(t *testing.T) {
	m := NewMatch(t, server.Config{})
	before := m.Join(RoughLink())
	after := m.Join(RoughLink())
	e := m.Spawn(PeerOf(before),
		CursorChannel.With(Cursor{X: 1}),
		ScoreChannel.With(Score{Points: 5, Secret: 77}),
		BagChannel.With(Bag{Notes: "mine"}),
	)
	m.Net.Advance(3 * time.Second)
	Expect(t, "hidden from the other", ValueOn(m, after, ScoreChannel, e), Score{Points: 5})
	var events []string
	for _, w := range []*world.World{m.World, before.World(), after.World()} {
		w.WatchOwners(func(e world.Entity, old, cur world.Peer) {
			events = append(events, fmt.Sprint(e.ID(), old, cur))
		})
	}

	m.Net.SetLink(before, nettest.Link{Delay: 300 * time.Millisecond, Loss: 0.2, Reorder: 0.2})
	for i := range 30 {
		CursorChannel.Get(CopyOn(before, e)).X = 666 + float32(i)
		if i == 10 {
			m.Must(e.SetOwner(PeerOf(after)))
		}
		m.Net.Advance(10 * time.Millisecond)
	}
	m.Net.Advance(5 * time.Second)
	Expect(t, "the server's value", CursorChannel.Get(e).X, 1)
	Expect(t, "the old owner's", ValueOn(m, before, CursorChannel, e).X, 1)
	Expect(t, "the old owner's secret", ValueOn(m, before, ScoreChannel, e).Secret, 0)
	Expect(t, "the old owner's notes", ValueOn(m, before, BagChannel, e).Notes, "")
	Expect(t, "the new owner's secret", ValueOn(m, after, ScoreChannel, e).Secret, 77)
	Expect(t, "the new owner's notes", ValueOn(m, after, BagChannel, e).Notes, "mine")
	want := fmt.Sprint(e.ID(), PeerOf(before), PeerOf(after))
	Expect(t, "events", fmt.Sprint(events), fmt.Sprint([]string{want, want, want}))
	ExpectError(t, "the late writes", errors.Join(m.TakeReports()...), protocol.NotOwner)
	CursorChannel.Get(CopyOn(after, e)).X = 2
	m.Net.Advance(2 * time.Second)
	Expect(t, "the new owner's write", CursorChannel.Get(e).X, 2)
	m.Settle()
}

func TestAllowTransferDecidesARequestForOwnership(t *testing.T) {
	allow := func(_ world.Peer, e world.Entity) error {
		if CursorChannel.Get(e).X > 0 {
			return world.Refuse("it is locked")
		}
		return nil
	}
	EachPlayer(t, server.Config{AllowTransfer: allow}, func(m *Match, player *world.World) {
		request := func(part world.Part) error {
			id := m.Spawn(world.Server, part).ID()
			m.Net.Advance(2 * time.Second)
			e, _ := player.Find(id)
			_, err := awaitResult(m, e.RequestOwnership())
			Expect(m.T, "it is the player's when the answer comes", e.Owner() == player.Local(), err == nil)
			return err
		}
		m.Must(request(CursorChannel.With(Cursor{})))
		ExpectError(m.T, "the server disagrees", request(CursorChannel.With(Cursor{X: 1})), protocol.Refused)
		ExpectError(m.T, "nothing to write", request(ScoreChannel.With(Score{})), protocol.ReadOnly)
	})
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, BoardChannel.With(Board{}))
	_, err := awaitResult(m, CopyOn(m.Join(RoughLink()), e).RequestOwnership())
	ExpectError(t, "with no AllowTransfer", err, protocol.Denied)
}
