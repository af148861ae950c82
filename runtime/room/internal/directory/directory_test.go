package directory

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

func randomMetadata(random *rand.Rand) map[string]string {
	metadata := map[string]string{}
	for _, key := range []string{"map", "mode", ""} {
		if random.IntN(2) == 0 {
			metadata[key] = []string{"a", "b", ""}[random.IntN(3)]
		}
	}
	return metadata
}

func randomListing(random *rand.Rand) Listing {
	number := random.IntN(40)
	return Listing{
		Info: exchange.Info{
			ID:       fmt.Sprintf("%02d", number),
			Code:     fmt.Sprint("CODE", number),
			Kind:     []string{"duel", "race"}[number%2],
			Metadata: randomMetadata(random),
			Seats:    2,
			Taken:    random.IntN(3),
			Private:  random.IntN(5) == 0,
			Locked:   random.IntN(5) == 0,
		},
		Process:  []string{"first", "second"}[random.IntN(2)],
		Moves:    random.IntN(2),
		Draining: random.IntN(8) == 0,
		Ended:    random.IntN(8) == 0,
	}
}

// The indexes must give the answers that a search through every listing gives.
func TestTheIndexesAgreeWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	d := New()
	plain := map[string]Listing{}
	for range 5000 {
		l := randomListing(random)
		old, known := plain[l.ID]
		if random.IntN(3) == 0 {
			d.Remove(l.ID, l.Process)
			if old.Process == l.Process {
				delete(plain, l.ID)
			}
		} else {
			d.Put(l)
			if !known || l.Moves >= old.Moves {
				plain[l.ID] = l
			}
		}
		compareSearches(t, d, plain, l.Kind, randomMetadata(random))

		current, isKnown := plain[l.ID]
		if _, found := d.ByCode(l.Code); found != (isKnown && !current.Ended) {
			t.Fatalf("the code of %+v is found: %v", current, found)
		}
	}

	for id, l := range plain {
		d.Remove(id, l.Process)
	}
	if left := len(d.byID) + len(d.byCode) + len(d.open) + len(d.seats) + len(d.listed["duel"]); left != 0 {
		t.Errorf("an empty directory still has %d entries in its indexes", left)
	}
}

func compareSearches(t *testing.T, d *Directory, plain map[string]Listing, kind string, filters map[string]string) {
	t.Helper()
	var wantListed, open []string
	seats := 0
	for _, id := range slices.Sorted(maps.Keys(plain)) {
		l := plain[id]
		if l.Matches(kind, filters) && l.isListed() {
			wantListed = append(wantListed, id)
		}
		if l.Matches(kind, filters) && l.isOpen() {
			open = append(open, id)
		}
		if l.Process == "first" && !l.Ended {
			seats += l.Seats
		}
	}

	var listed []string
	for after, more := "", true; more; more = after != "" {
		page := d.Page(kind, filters, after, 3)
		for _, info := range page.Rooms {
			listed = append(listed, info.ID)
		}
		after = page.Next
	}
	if diff := cmp.Diff(wantListed, listed); diff != "" {
		t.Fatalf("the list for %v (-want +got):\n%s", filters, diff)
	}
	chosen, found := d.FindOpen(kind, filters, func(*Listing) bool { return true })
	if found != (len(open) > 0) || found && !slices.Contains(open, chosen.ID) {
		t.Fatalf("the search for %v found %q, and the open rooms are %q", filters, chosen.ID, open)
	}
	if got := d.SeatsOn("first"); got != seats {
		t.Fatalf("the process has %d seats, want %d", got, seats)
	}
}

func TestAPageStopsScanningAndSaysWhereToGoOn(t *testing.T) {
	d := New()
	for i := range maxScanned + 1 {
		metadata := map[string]string{"last": fmt.Sprint(i == maxScanned)}
		d.Put(Listing{Info: exchange.Info{ID: fmt.Sprintf("%05d", i), Kind: "duel", Metadata: metadata}})
	}
	filters := map[string]string{"last": "true"}
	first := d.Page("duel", filters, "", 10)
	second := d.Page("duel", filters, first.Next, 10)
	if len(first.Rooms) != 0 || len(second.Rooms) != 1 || second.Next != "" {
		t.Errorf("got the pages %+v and %+v", first, second)
	}
}

func FuzzNormaliseCode(f *testing.F) {
	f.Add(" ab-c0l\r\n")
	f.Add(New().NewCode())
	f.Fuzz(func(t *testing.T, typed string) {
		code := NormaliseCode(typed)
		if again := NormaliseCode(code); again != code {
			t.Errorf("%q becomes %q, and then %q", typed, code, again)
		}
		if strings.Trim(typed, codeAlphabet) == "" && code != typed {
			t.Errorf("the valid code %q becomes %q", typed, code)
		}
	})
}
