package room_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

func rated(rating float64) room.Request { return room.Queue("fixed", room.Entry{Rating: rating}) }

func TestTheRangeOfRatingsWidens(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		novice := first.ask("novice", rated(1000))
		master := second.ask("master", rated(1600))
		s.advance(5 * time.Second)
		progress, isWaiting := novice.Waiting()
		Expect(s.t, "the novice waits", isWaiting, true)
		Expect(s.t, "the waiting players", progress.Players, 2)
		ExpectNear(s.t, "the range", float32(progress.Range), 225, 15)

		// Each must be in the other's range, and the range of a player who has just arrived is 100.
		stranger := first.ask("stranger", rated(1200))
		peer := second.join("peer", rated(1090))
		novice.awaitPlaying()
		Expect(s.t, "the novice's room", novice.Room().ID, peer.Room().ID)
		Expect(s.t, "the room is private", novice.Room().Private, true)

		took := s.until("the others are matched", time.Minute, master.isSettled)
		Expect(s.t, "the master's room", master.Room().ID, stranger.awaitPlaying().Room().ID)
		Expect(s.t, "the wait for a range of 400", took.Round(time.Second), 12*time.Second)
	})
}

func TestAPartyIsNeverSplit(t *testing.T) {
	simulate(t, func(s *site) {
		processes := []*process{s.start(), s.start(), s.start()}
		var parties [][]*player
		for i, size := range []int{3, 2, 1, 4, 1, 2, 3, 1, 1, 2} {
			request := room.Queue("match", room.Entry{Party: room.NewParty(size)})
			var members []*player
			for member := range size {
				members = append(members, processes[(i+member)%3].ask(fmt.Sprint(i, "/", member), request))
				s.advance(70 * time.Millisecond)
			}
			parties = append(parties, members)
		}
		incomplete := processes[0].ask("incomplete", room.Queue("match", room.Entry{Party: room.NewParty(2)}))

		for _, members := range parties {
			for _, member := range members {
				Expect(s.t, "the room of "+member.name, member.awaitPlaying().Room().ID, members[0].Room().ID)
			}
		}
		for _, count := range playersByRoom(s.players) {
			Expect(s.t, "the players in a room", count, 4)
		}
		incomplete.expectEnd(room.QueueTimedOut)

		partySizes := map[string]int{}
		for _, p := range processes {
			p.game.note(func() {
				for _, joined := range p.game.joins {
					partySizes[joined.Party]++
				}
			})
		}
		Expect(s.t, "the players whom the game sees alone", partySizes[""], 4)
		Expect(s.t, "the parties that the game sees", len(partySizes)-1, 6)
	})
}

func TestAMatchStartsShortOnceItsPlayersLosePatience(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) { c.Kinds[0].Queue.Fewest = 2 })
		onIce := room.Queue("match", room.Entry{Filters: map[string]string{"map": "ice"}})
		first := p.ask("first", onIce)
		second := p.ask("second", onIce)
		elsewhere := p.ask("elsewhere", room.Queue("match", room.Entry{}))
		quitter := p.ask("quitter", onIce)
		s.advance(5 * time.Second)
		s.must(quitter.Close())

		took := s.until("the match starts", time.Minute, first.isSettled)
		Expect(s.t, "the further wait", took.Round(time.Second), 5*time.Second)
		Expect(s.t, "the room", second.awaitPlaying().Room().ID, first.Room().ID)
		Expect(s.t, "the room's map", first.Room().Metadata["map"], "ice")
		Expect(s.t, "the taken seats", p.Rooms()[0].Info.Taken, 2)
		Expect(s.t, "a player with other filters plays", elsewhere.Playing(), false)
	})
}

func TestARatingFromThePlayersDataOverridesTheirClaim(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) {
			c.Kinds[1].Queue.Widen = -1
			wallets := c.Data.(*room.Data[wallet])
			wallets.New = func(name string) wallet { return wallet{Skill: float64(1000 * len(name))} }
			wallets.Rating = func(w *wallet, _ string) float64 { return w.Skill }
		})
		a := p.ask("a", rated(0))
		shark := p.ask("shark", rated(0))
		s.advance(time.Second)
		b := p.join("b", rated(9999))
		Expect(s.t, "the room", a.awaitPlaying().Room().ID, b.Room().ID)
		shark.expectEnd(room.QueueTimedOut)
	})
}

func TestNobodyIsMatchedWithThemselves(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		for _, again := range []*process{first, second} {
			earlier := first.ask("twin", rated(0))
			s.advance(time.Second)
			later := again.ask("twin", rated(0))
			earlier.expectEnd(protocol.Replaced)
			s.advance(time.Second)
			_, isWaiting := later.Waiting()
			Expect(s.t, "the later one waits", isWaiting, true)
			s.must(later.Close())
		}
	})
}

func TestTheQueueOutlivesAnyOneProcess(t *testing.T) {
	for name, end := range map[string]func(*process){
		"a crash":  func(p *process) { p.dead.Store(true) },
		"a deploy": (*process).retire,
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *site) {
				oldest, other := s.start(), s.start()
				waiting := oldest.ask("waiting", rated(0))
				s.advance(2 * time.Second)
				end(oldest)
				s.advance(10 * time.Second)
				opponent := other.join("opponent", rated(0))
				Expect(s.t, "the room", waiting.awaitPlaying().Room().ID, opponent.Room().ID)
			})
		})
	}
}

func TestTheQueueClosesWhenNoServerTakesRooms(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		p.join("keeps the server up", room.QuickPlay("fixed", nil))
		waiting := p.ask("waiting", rated(0))
		s.advance(time.Second)
		p.retire()
		waiting.expectEnd(session.Draining)
	})
}
