package main

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/world"
)

func TestTheAuditFindsWhatIsLostOrDoubled(t *testing.T) {
	const (
		fine = iota + 1
		doubled
		lostInTransit
		lostThoughStored
		unstored
	)
	var a audit
	var west, east serverHistory
	a.add(&west, tickReport{Tick: 1, Came: []world.ID{fine, doubled, lostInTransit, lostThoughStored}})
	a.add(&west, tickReport{
		Tick:         2,
		Came:         []world.ID{unstored},
		Went:         []world.ID{fine, lostInTransit},
		Checkpointed: 1,
	})
	handoffTimes := []time.Duration{time.Millisecond, time.Second}
	a.add(&east, tickReport{Tick: 2, Came: []world.ID{fine, doubled}, Took: handoffTimes})
	a.add(&east, tickReport{Tick: 9})

	got := a.result(5)
	want := soakResult{Handoffs: 2, Entities: 4, Lost: 2, Duplicated: 1, Unstored: 1, P50: 1, P99: 1000}
	if diff := cmp.Diff(want, got); diff != "" || got.verdict() == nil {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
