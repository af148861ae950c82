package room_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

func TestAPlayerWhoQueuesAgainIsNotMatchedWithThemselves(t *testing.T) {
	for _, mode := range []string{"blip without Data", "death with Data"} {
		t.Run(mode, func(t *testing.T) {
			simulate(t, func(s *site) {
				var changes []func(*room.Config)
				if mode == "blip without Data" {
					changes = append(changes, noData)
				}
				s.start(changes...)
				s.advance(time.Second)
				p := s.start(changes...)
				a := p.ask("a", room.Queue("fixed", room.Entry{}))
				s.advance(2 * time.Second)
				if changes != nil {
					a.line.cut()
					a.line.mend()
				} else {
					p.dead.Store(true)
				}
				s.advance(20 * time.Second)
				if a.Playing() {
					t.Errorf("the only player in the queue is in a match of %d", len(a.Session().Roster().Members))
				}
			})
		})
	}
}

func TestALostReplyDoesNotSplitAParty(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start()
		entry := room.Entry{Party: room.NewParty(2)}
		a := p.ask("a", room.Queue("fixed", entry))
		s.advance(time.Second)
		a.line.cut()
		a.line.mend()
		b := p.join("b", room.Queue("fixed", entry))
		s.until("the player plays or is refused", 3*time.Minute, a.isSettled)
		if a.Room().ID != b.Room().ID {
			t.Errorf("b plays (%v), and a got %v", b.Playing(), a.Err())
		}
	})
}

func TestAFailedLoadDoesNotSplitAParty(t *testing.T) {
	simulate(t, func(s *site) {
		var store flakyStore
		p := s.start(store.install)
		store.failLoad.Store(1)
		entry := room.Entry{Party: room.NewParty(2)}
		a := p.ask("a", room.Queue("fixed", entry))
		b := p.ask("b", room.Queue("fixed", entry))
		s.until("the player plays or is refused", 3*time.Minute, func() bool { return a.isSettled() && b.isSettled() })
		if a.Err() != nil || b.Err() != nil {
			t.Errorf("a: %v; b: %v", a.Err(), b.Err())
		}
	})
}

func TestJoiningAgainWhileWritesFailKeepsTheLastSave(t *testing.T) {
	for outage := 3 * time.Second; outage <= 12*time.Second; outage += 500 * time.Millisecond {
		simulate(t, func(s *site) {
			var store flakyStore
			p := s.start(alone, store.install)
			a := p.join("a", quickMatch())
			a.do(earn)
			store.failReplace.Store(true)
			_ = a.Close()
			s.advance(500 * time.Millisecond)
			again := p.ask("a", quickMatch())
			s.advance(outage)
			store.failReplace.Store(false)
			if coins := again.awaitPlaying().do(countCoins); coins != 1 {
				t.Errorf("outage of %v: %d coins, want 1", outage, coins)
			}
		})
	}
}

func TestQuickPlayAsksAgainIfItsRoomEndsFirst(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start()
		a := p.join("a", quickMatch())
		b := p.ask("b", quickMatch())
		b.Update(time.Now())
		b.isPaused = true
		s.until("a seat is reserved", time.Second, func() bool { return p.counts().Reserved == 1 })
		a.order(endMatch)
		s.advance(200 * time.Millisecond)
		b.isPaused = false
		s.until("the player plays or is refused", time.Minute, b.isSettled)
		if b.Err() != nil {
			t.Errorf("b never played, and got %v", b.Err())
		}
	})
}

func TestQuickPlayIsNotToldAnotherPlayersRefusal(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(afterSetup(func(*session.Session) error { time.Sleep(300 * time.Millisecond); return nil }))
		p.ask("a", room.Create("match", room.Settings{Metadata: map[string]string{"setup": "refuse"}}))
		s.advance(100 * time.Millisecond)
		b := p.ask("b", quickMatch())
		s.until("the player plays or is refused", time.Minute, b.isSettled)
		if b.Err() != nil {
			t.Errorf("b asked for any room, and got %v", b.Err())
		}
	})
}
