package size

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

func TestProtobufDeltasRebuildEveryRow(t *testing.T) {
	known := map[int64]steps{}
	rebuilt := map[int64]steps{}
	for tick, rows := range trace.Synthetic(4, 300, 1).Ticks {
		message := deltas(known, rows)
		id := int64(0)
		changes := message.Changes
		for i, gap := range message.Ids {
			id += int64(gap)
			s := rebuilt[id]
			for field := range s {
				if message.Masks[i]>>field&1 != 0 {
					s[field] = s[field] + changes[0]
					changes = changes[1:]
				}
				if field >= firstAngle {
					s[field] = (s[field] + stepsPerTurn) % stepsPerTurn
				}
			}
			rebuilt[id] = s
		}
		for _, row := range rows {
			if rebuilt[row.ID] != stepsOf(row) {
				t.Fatalf("tick %d: got %v, want %v", tick, rebuilt[row.ID], stepsOf(row))
			}
		}
	}
}

func TestNetgenPaysForOlderBaselines(t *testing.T) {
	movement := trace.Synthetic(8, 300, 1)
	near, nearErr := Netgen(MoverChannel, movement, 0)
	far, farErr := Netgen(MoverChannel, movement, 120*time.Millisecond)
	if nearErr != nil || farErr != nil || near < movement.Rows() || far <= near {
		t.Errorf("%d bytes (%v), and then %d (%v)", near, nearErr, far, farErr)
	}
}
