package room_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

// adasRecord returns what the site's store holds for the player ada.
func (s *site) adasRecord() string {
	value, _, err := s.store.Load(context.Background(), "player/ada")
	s.must(err)
	return string(value)
}

func (s *site) setRecord(name, value string) {
	_, err := s.store.Replace(context.Background(), "player/"+name, []byte(value), 0)
	s.must(err)
}

func newRoom() room.Request { return room.Create("match", room.Settings{}) }

func TestDataIsSavedOnRequestAndOnLeaving(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		ada := p.join("ada", newRoom())
		ada.do(earnAndSave)
		Expect(s.t, "the record has the save", strings.Contains(s.adasRecord(), `"data":{"Coins":1}`), true)
		ada.do(earn)
		s.must(ada.Close())

		// The player comes back before the last save has been written.
		ada = p.join("ada", newRoom())
		Expect(s.t, "the coins", ada.do(earn), 3)
		p.stop()
		s.must(p.runErr)
		Expect(s.t, "the record", s.adasRecord(), `{"format":1,"data":{"Coins":3}}`)
	})
}

func TestARoomThatPanicsKeepsOnlyWhatItAskedToSave(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		ada := p.join("ada", newRoom())
		ada.do(earnAndSave)
		// The player leaves in the same tick as the panic, so leaving would save a half-made change.
		ada.order(earnAndPanic)
		s.must(ada.Close())
		Expect(s.t, "the coins", p.join("ada", newRoom()).do(countCoins), 1)
	})
}

func TestAPlayerWhoJoinsASecondRoomIsTakenOutOfTheFirst(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		current := first.join("ada", newRoom())
		second.join("keeps the room open", room.ByID(current.Room().ID))
		for i, request := range []room.Request{room.ByID(current.Room().ID), newRoom(), newRoom(), newRoom()} {
			current.do(earn)
			next := s.processes[i%2].ask("ada", request)
			took := s.until("the player is in the next room", time.Minute, next.isSettled)
			current.expectEnd(protocol.Replaced)
			Expect(s.t, "the coins, which were never saved on request", next.do(countCoins), int32(i+1))
			Expect(s.t, "the hand-over was prompt", took < time.Second, true)
			current = next
		}
	})
}

func TestOfManySimultaneousJoinsByOnePlayerOneRemains(t *testing.T) {
	simulate(t, func(s *site) {
		s.start()
		s.start()
		for i := range 8 {
			s.processes[i%2].ask("ada", newRoom())
		}
		s.advance(time.Minute)
		playing := 0
		for _, p := range s.players {
			if p.Playing() {
				playing++
				Expect(s.t, "the coins", p.do(earnAndSave), 1)
			}
		}
		Expect(s.t, "the rooms that have the player", playing, 1)
	})
}

func TestARoomThatIsCutOffCannotOverwriteTheNextRoomsSaves(t *testing.T) {
	simulate(t, func(s *site) {
		first := s.start()
		stale := first.join("ada", newRoom())
		stale.do(earnAndSave)
		second := s.start()
		first.isolated.Store(true)
		s.advance(time.Second)

		fresh := second.join("ada", newRoom())
		Expect(s.t, "the coins", fresh.do(earnAndSave), 2)
		for range 5 {
			stale.do(earn)
		}
		first.isolated.Store(false)
		_, err := stale.try(earnAndSave)
		Expect(s.t, "the stale save succeeds", err == nil, false)
		stale.expectEnd(protocol.Replaced)

		s.must(fresh.Close())
		s.advance(time.Second)
		Expect(s.t, "the record", s.adasRecord(), `{"format":1,"data":{"Coins":2}}`)
	})
}

func TestDataThatCannotBeReadIsLeftAsItIs(t *testing.T) {
	for name, record := range map[string]string{
		"damaged":        `{"format":1,"data":{"Coi`,
		"a later format": `{"format":2,"data":{"Coins":1}}`,
		"another type":   `{"format":1,"data":{"Coins":"many"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *site) {
				s.setRecord("ada", record)
				p := s.start(alone)
				p.ask("ada", newRoom()).expectEnd(protocol.Internal)
				Expect(s.t, "the record", s.adasRecord(), record)
				s.expectLog("player/ada")
			})
		})
	}
}

func TestFieldsFromALaterBuildSurviveAnEarlierOne(t *testing.T) {
	simulate(t, func(s *site) {
		s.setRecord("ada", `{"format":1,"data":{"Coins":7,"Hats":["red"],"Serial":9007199254740993}}`)
		ada := s.start(alone).join("ada", newRoom())
		ada.do(earn)
		s.must(ada.Close())
		s.advance(time.Second)
		Expect(s.t, "the record", s.adasRecord(),
			`{"format":1,"data":{"Coins":8,"Hats":["red"],"Serial":9007199254740993}}`)
	})
}

func TestWithoutAuthDataBelongsToTheCredential(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) { c.Auth = nil })
		as := func(name, credential string) *player {
			options := session.Options{PlayerName: name, Credential: credential, Network: s.newLine()}
			return p.askWith(newRoom(), options).awaitPlaying()
		}
		as("ada", "first device").do(earnAndSave)
		Expect(s.t, "the coins of a namesake", as("ada", "second device").do(countCoins), 0)
		Expect(s.t, "the coins under a new name", as("countess", "first device").do(countCoins), 1)
		_, err := as("ada", "").try(earnAndSave)
		Expect(s.t, "the save says why it fails", strings.Contains(err.Error(), room.ErrNoIdentity.Error()), true)
	})
}

// panickingStore is a game's own store that has a bug.
type panickingStore struct{ ledger.Mutable }

func (panickingStore) Load(context.Context, string) ([]byte, uint64, error) {
	panic("a bug in the store")
}

func TestAPanicInTheGamesStoreEndsNothingElse(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) { c.Store = panickingStore{} })
		guest := p.join("", quickMatch())
		p.ask("ada", quickMatch()).expectEnd(session.TryAgain)
		guest.expectToRun()
		s.expectLog("a bug in the store")
	})
}

func TestRunReportsSavesThatItHadToGiveUp(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		p.join("ada", newRoom()).do(earn)
		s.outage.Store(true)
		p.stop()
		Expect(s.t, "the error", strings.Contains(p.runErr.Error(), "last save of 1 players"), true)
	})
}

func TestTheDefaultStoreIsAFileThatOutlivesTheProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	simulate(t, func(s *site) {
		for want := range int32(2) {
			p := s.start(alone, func(c *room.Config) { c.Store = nil })
			Expect(s.t, "the coins", p.join("ada", newRoom()).do(earn), want+1)
			p.stop()
			s.must(p.runErr)
		}
	})
	if _, err := os.Stat("players.db"); errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
}
