package replicate

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
)

func TestASlotIsNotReusedUntilTheClientHasBeenToldOfItsClose(t *testing.T) {
	slots := slotTable{slotOf: map[int32]int32{}}
	add := func(index int) int { return slots.add(&entity.Entity{Index: index}, true) }
	told, untold := add(0), add(1)
	slots.tracks[told].told = true
	slots.remove(told, false)
	slots.remove(untold, false)

	if !slots.ordered.Has(told) || slots.ordered.Has(untold) {
		t.Error("only the slot that the client knows should wait for the stream")
	}
	if second, third := add(2), add(3); second != untold || third != 2 {
		t.Errorf("the next entities got slots %d and %d", second, third)
	}
}

func TestTheViewerIndexListsExactlyTheOpenViews(t *testing.T) {
	const entities = 5
	var index viewerIndex
	index.noteRestructured(&entity.Entity{Index: entities - 1})
	random := rand.New(rand.NewPCG(1, 0))
	// links holds the link of each slot that is open. A slot's entity is the slot's number modulo entities.
	links := map[int]int32{}
	for range 5000 {
		slot := random.IntN(3 * linksPerPage)
		entityIndex := int32(slot % entities)
		if link, open := links[slot]; open {
			index.remove(entityIndex, link)
			delete(links, slot)
		} else {
			links[slot] = index.add(entityIndex, nil, slot)
		}
	}

	var listed []int
	for entityIndex := range int32(entities) {
		index.each(entityIndex, func(_ *Client, slot int) {
			if int32(slot%entities) != entityIndex {
				t.Errorf("slot %d is in the list of entity %d", slot, entityIndex)
			}
			listed = append(listed, slot)
		})
	}
	slices.Sort(listed)
	if want := slices.Sorted(maps.Keys(links)); !slices.Equal(listed, want) {
		t.Errorf("the index lists %d views, want %d", len(listed), len(want))
	}
}

func TestARationIsOverdrawnByOnlyOnePieceOfWork(t *testing.T) {
	r := ration{active: true, left: 150}
	first := r.take(100)
	second := r.take(100)
	if !first || !second || r.exceeded {
		t.Errorf("the work that the ration should allow gave %v and %v", first, second)
	}
	if r.take(1) || !r.exceeded {
		t.Error("an overdrawn ration allowed more work")
	}
}

func TestUnusedBudgetBuildsUpByOnlyHalfASnapshot(t *testing.T) {
	var b budget
	for range 10 {
		b.refill(1000, math.MaxInt32)
	}
	if b.credit != 1500 {
		t.Errorf("the credit is %d", b.credit)
	}
}

func TestTheLatestCommandsAreTheOnesReported(t *testing.T) {
	var c Client
	c.ReportTiming(20, 3)
	c.ReportTiming(21, -1)
	c.ReportTiming(22, 2)
	if got, want := c.timing.take(18), (message.Timing{Present: true, Ahead: 3, Lead: -1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if c.timing.take(19).Present {
		t.Error("the report was sent twice")
	}
}
