package replica

import (
	"fmt"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestAnAcknowledgementIsNeverRevised(t *testing.T) {
	acks := Acks{Loss: new(0.0)}
	acks.start(1)
	acks.add(message.Mark{Seq: 1, Snapshot: 2})
	acks.add(message.Mark{Seq: 3, Snapshot: 4})
	fixture.Same(t, "datagram 2 is acknowledged", acks.Next(0).Has(2), false)

	acks.add(message.Mark{Seq: 2, Snapshot: 3})
	fixture.Same(t, "a late datagram is news", acks.HasNews(0), false)
	fixture.Same(t, "datagram 2 counts as acknowledged with 3", acks.sentWith(3).Has(2), false)
	acks.add(message.Mark{Seq: 4, Snapshot: 5})
	fixture.Same(t, "datagram 2 is acknowledged with 4", acks.Next(0).Has(2), true)
	fixture.Same(t, "a duplicate is new", acks.isNew(2), false)
}

func TestALateRecordFindsItsOwnEpoch(t *testing.T) {
	table := newEpochTable()
	first := &epoch{id: 7, openedAt: 10}
	second := &epoch{id: 8, openedAt: 20}
	table.begin(first)
	table.end(first, 20)
	table.begin(second)

	for at, want := range map[timeline.Snapshot]*epoch{10: nil, 11: first, 19: first, 20: nil, 21: second} {
		fixture.Same(t, fmt.Sprint("the epoch at ", at, " is right"), table.during(0, at) == want, true)
	}
	table.forgetOld(20 + limits.History)
	fixture.Same(t, "the first epoch is forgotten", table.during(0, 19) == nil, true)
}

func TestBaselinesComeOnlyFromWhatTheServerKnewToBeAcknowledged(t *testing.T) {
	ep := &epoch{openedAt: 10, opening: record{at: 10, lanes: []uint32{0}}}
	for seq := range uint64(4) {
		ep.keepFromDatagram(message.Mark{Seq: seq + 1, Snapshot: timeline.Snapshot(11 + seq)}, []uint32{0})
	}
	newer, older := ep.baselines(15, message.Received{Newest: 3, Missing: 0b10})
	fixture.Same(t, "the baselines", []timeline.Snapshot{newer.at, older.at}, []timeline.Snapshot{13, 11})
	newer, older = ep.baselines(15, message.Received{})
	fixture.Same(t, "with no acknowledgement, the opening is used", newer == &ep.opening && older == nil, true)
}

func TestAnEchoDoesNotUndoALaterWriteAndAnOverrideDoes(t *testing.T) {
	w := fixture.NewWorld(t, false, fixture.Channel(protocol.Policy{Ownership: protocol.OwnershipOwner}))
	r := New(w.World, nil)
	c := w.Spawn(1, fixture.Counter{})
	receive := func(public, override uint32) {
		state := c.Channel.Shape.NewState()
		state.Lanes[0] = public
		c.Channel.Stamp(&state)[message.StampOverride] = override
		r.receive(c, &state, wire.Whole)
	}
	receive(0, 1)

	fixture.ValueOf(c).Public = 2
	receive(1, 1)
	fixture.Same(t, "the value after the echo of an earlier write", fixture.ValueOf(c).Public, 2)
	receive(9, 2)
	fixture.Same(t, "the value after an override", fixture.ValueOf(c).Public, 9)
	for range r.Writes.Waiting {
		t.Error("the overridden write is still waiting to be sent")
	}
}

func TestAnInterpolatedEntityStaysUntilItsDespawnIsDrawn(t *testing.T) {
	w := fixture.NewWorld(t, false, fixture.Channel(protocol.Policy{Prediction: protocol.PredictionInterpolate}))
	despawns := New(w.World, nil).Despawns
	e := w.Spawn(0, fixture.Counter{}).Entity
	despawns.add(e, 10, false)
	for _, drawn := range []float64{9.9, 10} {
		w.Prediction.Display.Frame.InterpolationTick = drawn
		despawns.RemoveDue(false)
		fixture.Same(t, fmt.Sprint("dead at ", drawn), e.Dead, drawn == 10)
	}
}
