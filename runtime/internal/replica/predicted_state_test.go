package replica

import (
	"bytes"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestPiecesJoinInAnyOrderAndOnlyOnce(t *testing.T) {
	state := bytes.Repeat([]byte("state"), message.MaxPredictedBytes/2)
	var joiner pieceJoiner
	add := func(at timeline.Snapshot, index int) bool {
		joined, isWhole := joiner.add(at, message.CutPredictedPiece(state, index))
		if isWhole {
			fixture.Same(t, "the joined state", joined, state)
		}
		return isWhole
	}
	got := []bool{add(1, 2), add(2, 1), add(1, 0), add(1, 0), add(1, 1), add(1, 1), add(2, 0)}
	fixture.Same(t, "which pieces finish a state", got, []bool{false, false, false, false, true, false, false})

	add(2+maxUnfinished, 0)
	fixture.Same(t, "an overtaken state is finished", add(2, 2), false)
}

// changesTo returns a predicted state that does one thing to slot 3.
func changesTo(baselineAge timeline.Snapshot, op message.PredictedOp) []byte {
	var w wire.Writer
	message.PredictedHeader{BaselineAge: baselineAge}.Write(&w)
	new(message.PredictedSlots).Add(&w, 3, op)
	if op == message.PredictedPut {
		message.PredictedEntity{ID: 7, Own: true}.Write(&w, message.Version2)
	}
	return w.Bytes()
}

// FuzzPredictedState decodes two states, of which the second may be based on the first.
func FuzzPredictedState(f *testing.F) {
	put := changesTo(0, message.PredictedPut)
	for _, op := range []message.PredictedOp{message.PredictedChange, message.PredictedPut, message.PredictedRemove} {
		f.Add(put, changesTo(1, op))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		w := fixture.NewWorld(t, false, fixture.Channel(protocol.Policy{Prediction: protocol.PredictionReconcile}))
		states := newPredictedStates(w.World, message.Version2)
		for i, data := range [][]byte{first, second} {
			before := states.Newest().At
			err := states.Receive(timeline.Snapshot(10+i), message.PredictedPiece{Count: 1, Bytes: data})
			newest := states.Newest()
			if err != nil && newest.At != before {
				t.Errorf("a malformed state was kept: %v", err)
			}
			if len(newest.Entities) > limits.MaxPredicted {
				t.Errorf("the state has %d entities", len(newest.Entities))
			}
			for j := 1; j < len(newest.Entities); j++ {
				if newest.Entities[j-1].Slot >= newest.Entities[j].Slot {
					t.Errorf("the slots are out of order: %+v", newest.Entities)
				}
			}
		}
	})
}
