package room_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

// playersByRoom counts the players who are playing in each room.
func playersByRoom(players []*player) map[string]int {
	counts := map[string]int{}
	for _, p := range players {
		if p.Playing() {
			counts[p.Room().ID]++
		}
	}
	return counts
}

func (s *site) awaitSettled(players []*player) {
	s.t.Helper()
	for _, p := range players {
		s.until(p.name+" is answered", time.Minute, p.isSettled)
	}
}

func TestQuickPlayFillsOneRoomBeforeItMakesAnother(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		for i := range 10 {
			p.ask(fmt.Sprint("player", i), quickMatch())
		}
		s.awaitSettled(s.players)
		sizes := map[int]int{}
		for _, size := range playersByRoom(s.players) {
			sizes[size]++
		}
		if diff := cmp.Diff(map[int]int{4: 2, 2: 1}, sizes); diff != "" {
			s.t.Errorf("rooms by size (-want +got):\n%s", diff)
		}

		for _, each := range s.players {
			s.must(each.Close())
		}
		s.until("the empty rooms are removed", time.Second, func() bool { return len(p.Rooms()) == 0 })
		Expect(s.t, "the listed rooms", len(p.list(room.Query{Kind: "match"}).Rooms), 0)
	})
}

func TestQuickPlayKeepsKindsAndFiltersApart(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		ice := p.join("a", room.QuickPlay("match", map[string]string{"map": "ice", "mode": "ctf"}))
		for name, c := range map[string]struct {
			request room.Request
			meets   bool
		}{
			"fewer filters":  {room.QuickPlay("match", map[string]string{"map": "ice"}), true},
			"another value":  {room.QuickPlay("match", map[string]string{"map": "sand"}), false},
			"an empty value": {room.QuickPlay("match", map[string]string{"map": "ice", "night": ""}), false},
			"another kind":   {room.QuickPlay("fixed", map[string]string{"map": "ice"}), false},
		} {
			other := p.join(name, c.request)
			Expect(s.t, name+" meets", other.Room().ID == ice.Room().ID, c.meets)
			s.must(other.Close())
			s.advance(100 * time.Millisecond)
		}
	})
}

func TestOnlyItsCodeFindsAPrivateRoom(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		host := first.join("host", room.Create("match", room.Settings{Name: "Our room", Private: true}))
		info := host.Room()

		Expect(s.t, "the listed rooms", len(second.list(room.Query{Kind: "match"}).Rooms), 0)
		second.ask("by ID", room.ByID(info.ID)).expectEnd(room.NotFound)
		Expect(s.t, "quick play meets", second.join("quick", quickMatch()).Room().ID == info.ID, false)

		typed := strings.NewReplacer("0", "o", "1", "l").Replace(strings.ToLower(info.Code))
		friend := second.join("friend", room.ByCode("\ufeff "+typed[:3]+"-"+typed[3:]+"\r\n"))
		Expect(s.t, "the friend's room", friend.Room().ID, info.ID)
		Expect(s.t, "the roster's name", friend.Session().Roster().Name, "Our room")
		Expect(s.t, "the roster's size", len(friend.Session().Roster().Members), 2)
	})
}

func TestEachRefusalHasItsCode(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) { c.Limits.Rooms = 3 })
		full := p.join("a", room.Create("fixed", room.Settings{}))
		p.join("b", room.ByID(full.Room().ID))
		locked := p.join("c", room.Create("match", room.Settings{}))
		locked.do(lock)
		failing := func(how string) room.Request {
			return room.Create("match", room.Settings{Metadata: map[string]string{"setup": how}})
		}

		for _, c := range []struct {
			request room.Request
			want    protocol.Code
		}{
			{room.QuickPlay("chess", nil), room.UnknownKind},
			{room.ByCode("ZZZZZZ"), room.NotFound},
			{room.ByCode(""), room.NotFound},
			{room.ByID("nothing"), room.NotFound},
			{room.ByCode(full.Room().Code), room.Full},
			{room.ByCode(locked.Room().Code), room.Locked},
			{room.Queue("fixed", room.Entry{Party: room.NewParty(3)}), protocol.Invalid},
			{room.Queue("fixed", room.Entry{}), room.QueueTimedOut},
			{failing("refuse"), "NO_SUCH_MAP"},
			{failing("panic"), room.Failed},
			{failing("hang"), room.Failed},
		} {
			p.ask("refused", c.request).expectEnd(c.want)
		}

		Expect(s.t, "quick play meets a locked room", p.join("d", quickMatch()).Room().ID == locked.Room().ID, false)
		p.ask("one too many", room.Create("match", room.Settings{})).expectEnd(protocol.ServerFull)
		Expect(s.t, "the counted refusals", p.Stats().Refusals[room.NotFound], 3)
	})
}

func TestABadRequestFailsBeforeItIsSent(t *testing.T) {
	tooMany := map[string]string{}
	for i := range 33 {
		tooMany[fmt.Sprint(i)] = ""
	}
	for want, request := range map[string]room.Request{
		"at most 64 bytes":     room.Create("match", room.Settings{Name: strings.Repeat("n", 65)}),
		"at most 32 entries":   room.QuickPlay("match", tooMany),
		"1024 bytes":           room.QuickPlay("match", map[string]string{"k": strings.Repeat("v", 1024)}),
		"a rating must be":     room.Queue("match", room.Entry{Rating: 1e300}),
		"a party's secret":     room.Queue("match", room.Entry{Party: room.Party{Secret: "guess", Size: 2}}),
		"at least one member":  room.Queue("match", room.Entry{Party: room.NewParty(0)}),
		"not a seat":           room.Rejoin("rubbish"),
		"the request is empty": {},
	} {
		_, err := room.Join(session.Game{Protocol: testgame.Protocol}, "127.0.0.1:1", request, session.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAListComesInPagesAndShowsNoCodes(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		var want []string
		for i := range 7 {
			metadata := map[string]string{"odd": fmt.Sprint(i % 2)}
			settings := room.Settings{Name: fmt.Sprint("room\n", i), Metadata: metadata}
			first.join(fmt.Sprint("host", i), room.Create("match", settings))
			if i%2 == 0 {
				want = append(want, fmt.Sprint("room ", i))
			}
		}

		var got []string
		query := room.Query{Kind: "match", Filters: map[string]string{"odd": "0"}, Limit: 3}
		pages := 0
		for more := true; more; pages++ {
			page := second.list(query)
			for _, info := range page.Rooms {
				got = append(got, info.Name)
				Expect(s.t, "a listed code", info.Code, "")
				Expect(s.t, "the taken seats", info.Taken, 1)
			}
			query.After = page.Next
			more = page.Next != ""
		}
		if diff := cmp.Diff(want, got); diff != "" {
			s.t.Errorf("the rooms (-want +got):\n%s", diff)
		}
		Expect(s.t, "the pages", pages, 2)
	})
}

func TestTwoHundredClientsRaceForTheLastSeatAcrossTwoProcesses(t *testing.T) {
	for name, request := range map[string]func(room.Info) room.Request{
		"code":       func(info room.Info) room.Request { return room.ByCode(info.Code) },
		"ID":         func(info room.Info) room.Request { return room.ByID(info.ID) },
		"quick play": func(room.Info) room.Request { return quickMatch() },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *site) {
				processes := []*process{s.start(), s.start()}
				info := processes[0].join("first", quickMatch()).Room()
				processes[1].join("second", room.ByID(info.ID))
				processes[0].join("third", room.ByID(info.ID))

				for i := range 200 {
					processes[i%2].ask(fmt.Sprint("racer", i), request(info))
				}
				racers := s.players[3:]
				s.awaitSettled(racers)

				counts := playersByRoom(s.players)
				Expect(s.t, "the players in the room", counts[info.ID], 4)
				for _, count := range counts {
					Expect(s.t, "a room is overfilled", count > 4, false)
				}
				for _, racer := range racers {
					if name == "quick play" {
						s.must(racer.Err())
					} else if !racer.Playing() {
						s.expectCode(racer.Err(), room.Full)
					}
				}
			})
		})
	}
}

func TestRoomsArePlacedByLoad(t *testing.T) {
	simulate(t, func(s *site) {
		small := s.start()
		large := s.start(func(c *room.Config) { c.Workers = 6 })
		for i := range 12 {
			small.join(fmt.Sprint("host", i), room.Create("match", room.Settings{}))
		}
		Expect(s.t, "the rooms on two workers", len(small.Rooms()), 3)
		Expect(s.t, "the rooms on six workers", len(large.Rooms()), 9)
	})
}

func TestGuessingAndCreatingAreLimitedByAddress(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone, func(c *room.Config) {
			c.Limits.Creations = room.Rate{Burst: 2, Every: time.Minute}
			c.Limits.Exempt = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
		})
		code := p.join("host", room.Create("match", room.Settings{Private: true})).Room().Code
		from := func(address, name string, request room.Request) *player {
			return p.askWith(request, session.Options{PlayerName: name, Network: &line{site: s, address: address}})
		}

		// Guesses that arrive together must not get past the limit.
		for i := range 20 {
			from("203.0.113.1:1", "guesser", room.ByCode(fmt.Sprint("WRONG", i)))
		}
		s.awaitSettled(s.players)
		Expect(s.t, "the guesses that were answered", p.Stats().Refusals[room.NotFound], 5)
		from("203.0.113.1:2", "guesser", room.ByCode(code)).expectEnd(protocol.RateLimited)
		from("203.0.113.1:3", "neighbour", quickMatch()).awaitPlaying()
		s.advance(12 * time.Second)
		from("203.0.113.1:4", "guesser", room.ByCode(code)).awaitPlaying()

		for i := range 2 {
			from("203.0.113.2:1", fmt.Sprint("maker", i), room.Create("match", room.Settings{})).awaitPlaying()
		}
		from("203.0.113.2:1", "maker", room.Create("match", room.Settings{})).expectEnd(protocol.RateLimited)
		from("203.0.113.2:1", "maker", room.QuickPlay("fixed", nil)).expectEnd(protocol.RateLimited)
		from("203.0.113.2:1", "joiner", quickMatch()).awaitPlaying()
		for i := range 5 {
			from("192.0.2.9:1", fmt.Sprint("bot", i), room.Create("match", room.Settings{})).awaitPlaying()
		}
	})
}

func TestAuthMayWaitWhileRoomsPlayOn(t *testing.T) {
	simulate(t, func(s *site) {
		cancelled := make(chan error, 1)
		p := s.start(alone, func(c *room.Config) {
			c.Auth = func(a session.Applicant) (string, error) {
				switch a.Name {
				case "slow":
					time.Sleep(8 * time.Second)
				case "impatient":
					<-a.Context().Done()
					cancelled <- a.Context().Err()
					return "", a.Context().Err()
				case "panics":
					panic("the test asked Auth to panic")
				case "banned":
					return "", fmt.Errorf("a secret about %s", a.Name)
				}
				return session.Password("open")(a)
			}
		})
		as := func(name, password string, from *line) *player {
			return p.askWith(quickMatch(), session.Options{PlayerName: name, Credential: password, Network: from})
		}
		first := as("quick", "open", s.newLine()).awaitPlaying()
		as("slow", "open", s.newLine()).awaitPlaying()
		Expect(s.t, "the missed ticks", p.counts().MissedTicks, 0)
		Expect(s.t, "the room stepped while Auth waited", p.game.stepsOf(first.Room().ID) > 8*60, true)

		impatient := as("impatient", "open", s.newLine())
		s.advance(time.Second)
		s.must(impatient.Close())
		s.advance(time.Second)
		ExpectError(s.t, "the context of Auth", <-cancelled, context.Canceled)

		as("panics", "open", s.newLine()).expectEnd(protocol.Internal)
		banned := as("banned", "open", s.newLine())
		banned.expectEnd(protocol.Denied)
		Expect(s.t, "the player sees Auth's own error", strings.Contains(banned.Err().Error(), "secret"), false)

		guesser := s.newLine()
		for range 5 {
			as("guesser", "wrong", guesser).expectEnd(protocol.Denied)
		}
		as("guesser", "open", guesser).expectEnd(protocol.RateLimited)
		_, err := room.List(context.Background(), p.address, room.Query{Kind: "match"},
			session.Options{Network: s.newLine()})
		s.expectCode(err, protocol.Denied)
	})
}

func TestASeatIsFreedIfItsPlayerNeverArrives(t *testing.T) {
	simulate(t, func(s *site) {
		first, second := s.start(), s.start()
		host := first.join("host", room.Create("fixed", room.Settings{}))
		owner, other := first, second
		if len(first.Rooms()) == 0 {
			owner, other = second, first
		}
		taken := func() int { return owner.Rooms()[0].Info.Taken }

		absent := other.ask("absent", room.ByID(host.Room().ID))
		s.advance(frame)
		absent.isPaused = true
		s.until("the seat is reserved", time.Second, func() bool { return taken() == 2 })
		other.ask("third", room.ByID(host.Room().ID)).expectEnd(room.Full)
		s.until("the seat is freed", 21*time.Second, func() bool { return taken() == 1 })

		// A client of another build is turned away by the room itself, and its seat is freed at once.
		stranger, err := room.Join(session.Game{Protocol: ProtocolWithEdges()}, other.address,
			room.ByID(host.Room().ID), session.Options{PlayerName: "stranger", Network: s.newLine()})
		s.must(err)
		s.until("the stranger is refused", time.Second, func() bool {
			stranger.Update(time.Now())
			return stranger.Err() != nil
		})
		s.expectCode(stranger.Err(), protocol.LayoutMismatch)
		Expect(s.t, "the taken seats", taken(), 1)

		// The absent player's client wakes up, finds its seat gone, and asks again.
		absent.isPaused = false
		absent.awaitPlaying()
	})
}

func TestAClientWithoutRoomsIsToldSo(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(alone)
		plain, err := client.New(testgame.Protocol, client.Config{})
		s.must(err)
		plain.Connect(s.newLine().Dial(p.address))
		s.until("the client is refused", time.Second, func() bool {
			plain.Update(time.Now())
			return plain.Err() != nil
		})
		Expect(s.t, "the reason names rooms", strings.Contains(plain.Err().Error(), "this server has rooms"), true)
	})
}

func TestAWrongAddressFailsQuickly(t *testing.T) {
	simulate(t, func(s *site) {
		lost := (&process{site: s, address: "nowhere:1"}).ask("lost", quickMatch())
		s.until("the player is told", time.Second, lost.isSettled)
		ExpectError(s.t, "the error", lost.Err(), protocol.ConnectionLost)
	})
}
