package persist_test

import (
	"slices"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/persist"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/internal/zoned"
	"github.com/netgen-go/netgen/runtime/protocol"
)

func newServer(t *testing.T) fixture.World {
	return fixture.NewWorld(t, true, fixture.Channel(protocol.Policy{Ownership: protocol.OwnershipOwner}))
}

func TestASaveRestoresInBothFormatsAndNoticesAnyDamage(t *testing.T) {
	original := newServer(t)
	id := original.Spawn(1, fixture.Counter{Public: 3, Secret: 4}).Entity.ID
	saved, err := persist.Save(original.World, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range [][]byte{saved, persist.InOldestFormat(saved)} {
		restored := newServer(t)
		restored.Roster.Remove(1)
		if _, err := persist.Restore(restored.World, file); err != nil {
			t.Fatal(err)
		}
		got := fixture.ValueOf(restored.Entities.Find(id).Cells[0])
		fixture.Same(t, "the value", *got, fixture.Counter{Public: 3, Secret: 4})
	}

	for bit := range 8 * len(saved) {
		damaged := slices.Clone(saved)
		damaged[bit/8] ^= 1 << (bit % 8)
		if _, err := persist.Restore(newServer(t).World, damaged); err == nil {
			t.Errorf("a save with bit %d flipped was restored", bit)
		}
	}
}

func TestAHandOffKeepsTheCountersThatAClientQuotes(t *testing.T) {
	from, to := newServer(t), newServer(t)
	from.Zone = zoned.New()
	to.Zone = zoned.New()
	c := from.Spawn(1, fixture.Counter{Public: 3})
	*from.Zone.LastCall(c.Entity) = 12
	c.Override()

	exported, err := persist.Export(from.World, c.Entity)
	if err != nil {
		t.Fatal(err)
	}
	imported, err := persist.Import(to.World, c.Entity.ID, exported, message.Terms{})
	if err != nil {
		t.Fatal(err)
	}
	e := imported.Entity
	fixture.Same(t, "the last call", *to.Zone.LastCall(e), 12)
	fixture.Same(t, "the stamp", e.Cells[0].CurrentStamp(), c.CurrentStamp())
	if _, err := persist.Import(to.World, e.ID, exported, message.Terms{}); err == nil {
		t.Error("the entity was imported twice")
	}
}
