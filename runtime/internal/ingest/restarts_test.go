package ingest

import (
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestOnlyDatagramsFromAfterTheLastJumpAreCurrent(t *testing.T) {
	var r restarts
	for i, d := range []struct {
		why       string
		count     uint8
		ack       uint64
		now       protocol.Tick
		isCurrent bool
	}{
		{"no jump yet", 0, 10, 1, true},
		{"the first jump, with no acknowledgement", 1, 0, 2, true},
		{"from before it, with the highest acknowledgement so far", 0, 12, 3, false},
		{"from after it", 1, 13, 4, true},
		{"the second jump", 2, 14, 5, true},
		{"a third jump in the same tick", 3, 15, 5, false},
		{"two jumps behind", 0, 12, 6, false},
		{"the third jump", 3, 15, 7, true},
		{"three jumps behind, with no acknowledgement", 0, 0, 8, false},
		{"three jumps behind", 0, 12, 9, false},
		{"no acknowledgement", 3, 0, 10, true},
		{"two jumps at once", 1, 17, 11, true},
		{"four jumps behind", 1, 13, 12, false},
		{"a jump long after the last", 2, 0, 11 + limits.CommandWindow, true},
	} {
		if isCurrent, _ := r.follow(d.count, d.ack, d.now); isCurrent != d.isCurrent {
			t.Errorf("datagram %d (%s): current is %v", i, d.why, isCurrent)
		}
	}
}
