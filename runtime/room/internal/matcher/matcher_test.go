package matcher

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func fourSeats() Rules { return Rules{Seats: 4, Fewest: 4, Range: 100, Widen: 10} }

func TestAFullMatchIsFoundWhereTheNearestPartiesWouldLeaveAGap(t *testing.T) {
	matches := Form(fourSeats(), []Ticket{
		{ID: "oldest", Rating: 0, Waited: time.Second},
		{ID: "nearest", Rating: 1},
		{ID: "near", Rating: 2},
		{ID: "pair 1", Rating: 50, Party: "pair", PartySize: 2},
		{ID: "pair 2", Rating: 50, Party: "pair", PartySize: 2},
	})
	if diff := cmp.Diff([][]string{{"oldest", "nearest", "pair 1", "pair 2"}}, matches); diff != "" {
		t.Errorf("the matches (-want +got):\n%s", diff)
	}
}

func TestRandomQueuesGiveOnlyMatchesThatKeepTheRules(t *testing.T) {
	formed := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		rules := fourSeats()
		rules.Fewest = 2 + random.IntN(3)
		rules.Patience = 20 * time.Second
		tickets := randomTickets(random)
		matches := Form(rules, tickets)
		formed += len(matches)

		seen := map[string]bool{}
		for _, ids := range matches {
			isOutside := func(t Ticket) bool { return !slices.Contains(ids, t.ID) }
			if err := checkMatch(rules, slices.DeleteFunc(slices.Clone(tickets), isOutside)); err != nil {
				t.Fatalf("seed %d: %v: %v", seed, ids, err)
			}
			for _, id := range ids {
				if seen[id] {
					t.Fatalf("seed %d: %s is in two matches", seed, id)
				}
				seen[id] = true
			}
		}
	}
	if formed < 500 {
		t.Errorf("only %d matches were formed", formed)
	}
}

// randomTickets returns parties whose members share a rating and a wait. Some parties lack a member.
func randomTickets(random *rand.Rand) (tickets []Ticket) {
	for party := range random.IntN(30) {
		ticket := Ticket{
			Party:     fmt.Sprint(party),
			PartySize: 1 + random.IntN(4),
			Rating:    float64(random.IntN(1000)),
			Waited:    time.Duration(random.IntN(30)) * time.Second,
		}
		for member := range ticket.PartySize - random.IntN(6)/5 {
			ticket.ID = fmt.Sprint(party, "/", member)
			tickets = append(tickets, ticket)
		}
	}
	return tickets
}

func checkMatch(rules Rules, match []Ticket) error {
	members := map[string]int{}
	var longestWait time.Duration
	for _, a := range match {
		members[a.Party]++
		longestWait = max(longestWait, a.Waited)
		for _, b := range match {
			if math.Abs(a.Rating-b.Rating) > rules.RangeAfter(a.Waited)+1e-6 {
				return fmt.Errorf("%s is out of the range of %s", b.ID, a.ID)
			}
		}
	}
	for _, ticket := range match {
		if members[ticket.Party] != ticket.PartySize {
			return fmt.Errorf("party %s is split", ticket.Party)
		}
	}
	startsShortTooSoon := len(match) < rules.Seats && longestWait < rules.Patience
	if len(match) > rules.Seats || len(match) < rules.Fewest || startsShortTooSoon {
		return fmt.Errorf("it has %d players after %v", len(match), longestWait)
	}
	return nil
}

func BenchmarkTenThousandPlayersWhoCannotMeet(b *testing.B) {
	var tickets []Ticket
	for i := range 10_000 {
		party := fmt.Sprint(i / 3)
		tickets = append(tickets, Ticket{ID: fmt.Sprint(i), Party: party, PartySize: 3, Rating: float64(i / 300)})
	}
	for b.Loop() {
		Form(fourSeats(), tickets)
	}
}
