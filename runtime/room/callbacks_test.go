package room_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestARoomMayChangeTheMetadataThatInfoReturns(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(afterJoin(func(ses *session.Session, _ world.Peer) error {
			r := room.Of(ses)
			m := r.Info().Metadata
			m["phase"] = "warmup"
			return r.SetMetadata(m)
		}))
		a := p.join("a", room.Create("match", room.Settings{Metadata: map[string]string{"map": "x"}}))
		b := p.join("b", room.QuickPlay("match", map[string]string{"phase": "warmup"}))
		if a.Room().ID != b.Room().ID {
			t.Error("quick play did not find the room by its new metadata")
		}
	})
}

func TestQuickPlayPassesOverADrainedSession(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(afterJoin(func(ses *session.Session, _ world.Peer) error { return ses.Drain() }))
		p.join("a", quickMatch())
		for _, name := range []string{"b", "c", "d"} {
			b := p.ask(name, quickMatch())
			took := s.until("the player plays or is refused", time.Minute, b.isSettled)
			if b.Err() != nil {
				t.Errorf("%s after %v: %v", name, took, b.Err())
			}
		}
	})
}

func TestAFieldWhoseCaseHasChangedIsSaved(t *testing.T) {
	simulate(t, func(s *site) {
		_, err := s.store.Replace(context.Background(), "player/a", []byte(`{"format":1,"data":{"coins":5}}`), 0)
		s.must(err)
		p := s.start()
		a := p.join("a", quickMatch())
		saved := a.do(earnAndSave)
		_ = a.Close()
		s.advance(time.Second)
		if got := p.join("a", quickMatch()).do(countCoins); got != saved {
			value, _, _ := s.store.Load(context.Background(), "player/a")
			t.Errorf("saved %d, loaded %d: %s", saved, got, value)
		}
	})
}

func TestOnJoinMayRefuseKickOrEnd(t *testing.T) {
	for _, how := range []string{"refuse", "kick", "end"} {
		simulate(t, func(s *site) {
			p := s.start(afterJoin(func(ses *session.Session, peer world.Peer) error {
				switch how {
				case "kick":
					return ses.Kick(peer, "no")
				case "end":
					return ses.End("no")
				}
				return session.Deny("no")
			}))
			a := p.ask("a", quickMatch())
			s.advance(5 * time.Second)
			isGone := p.counts().Rooms == 0 && p.Stats().OpenClaims == 0
			if !isGone || a.Err() == nil || !strings.Contains(a.Err().Error(), "no") {
				t.Errorf("%s: %v %+v", how, a.Err(), p.Stats())
			}
		})
	}
}

func TestQuickPlayPassesOverARoomThatKickedThePlayer(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start()
		a := p.join("a", quickMatch())
		b := p.join("b", quickMatch())
		b.order(kickSelf)
		s.advance(time.Second)
		if p.join("b", quickMatch()).Room().ID == a.Room().ID {
			t.Error("quick play put the kicked account straight back in the room")
		}
	})
}

func TestAGameMayRestoreAWorldThatHadPlayers(t *testing.T) {
	simulate(t, func(s *site) {
		var saved atomic.Pointer[[]byte]
		var first atomic.Pointer[session.Session]
		p := s.start(tweak(func(ses *session.Session, c *server.Config) {
			if b := saved.Load(); b != nil {
				c.Restore = *b
				inner := c.Step
				c.Step = func(w *world.World) { _ = rebuildSprites(ses); inner(w) }
			}
			first.CompareAndSwap(nil, ses)
		}))
		p.join("a", room.QuickPlay("fixed", nil))
		p.join("b", room.QuickPlay("fixed", nil))
		p.Rooms()[0].World.Post(func() { b, _ := first.Load().Server().Save(); saved.Store(&b) })
		s.advance(time.Second)
		c := p.ask("c", room.Create("fixed", room.Settings{}))
		s.until("the player plays or is refused", time.Minute, c.isSettled)
		if c.Err() != nil {
			t.Errorf("%v after creating %d rooms", c.Err(), p.Stats().Kinds[0].Created)
		}
	})
}

func TestNothingIsSavedAfterAPanicInTheSameTick(t *testing.T) {
	simulate(t, func(s *site) {
		var p *process
		p = s.start(tweak(func(ses *session.Session, c *server.Config) {
			inner := c.Step
			var last int32
			c.Step = func(w *world.World) {
				inner(w)
				for peer := range w.Peers() { // Save whatever has changed.
					if purse := p.game.wallets.Of(ses, peer); purse.Coins != last {
						last = purse.Coins
						p.game.wallets.Save(ses, peer)
					}
				}
			}
		}))
		a := p.join("a", quickMatch())
		a.order(earnAndPanic)
		a.expectEnd(room.Failed)
		if coins := p.join("a", quickMatch()).do(countCoins); coins != 0 {
			t.Errorf("the change of a handler that panicked was saved: %d coins", coins)
		}
	})
}
