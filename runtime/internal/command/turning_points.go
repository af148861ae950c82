package command

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// axisSpan is the number of ticks over which an integer field is watched. If the field changes on more than half of
// those ticks, it is an axis and not a button, because no player presses buttons that fast.
const axisSpan = 16

// TurningPoints finds the turning points among stored commands: see [Buttons]. It holds scratch memory for one command
// type.
type TurningPoints struct {
	buttons Buttons
	// active holds the buttons that are not being used as axes.
	active Buttons
	found  []protocol.Tick
}

// Between returns the ticks of the turning points after tick first and before tick last, oldest first. The command
// before is the one that was in force at tick first. The result is valid until the next call.
func (t *TurningPoints) Between(in *Input, before []uint32, first, last protocol.Tick) []protocol.Tick {
	t.found = t.found[:0]
	first = max(first, last-min(last, limits.CommandWindow))
	if last <= first+1 {
		return nil
	}
	t.leaveOutAxes(in, last)

	// candidate is the first command of the latest stretch of ticks in which no button has changed.
	var candidate *tickCommand
	for tick := first + 1; tick <= last; tick++ {
		next := in.stored(tick)
		switch {
		case next == nil:
		case candidate == nil:
			candidate = next
		case t.active.differ(candidate.lanes, next.lanes):
			if t.active.turn(before, candidate.lanes, next.lanes) {
				t.found = append(t.found, candidate.tick)
				before = candidate.lanes
			}
			candidate = next
		}
	}
	return t.found
}

// leaveOutAxes fills t.active, judging by the ticks up to last.
func (t *TurningPoints) leaveOutAxes(in *Input, last protocol.Tick) {
	t.active = t.active[:0]
	for _, b := range t.buttons {
		if !b.isInteger || countChanges(in, b, last) <= axisSpan/2 {
			t.active = append(t.active, b)
		}
	}
}

func countChanges(in *Input, b button, last protocol.Tick) (changes int) {
	for tick := last; tick > last-min(last, axisSpan); tick-- {
		newer, older := in.stored(tick), in.stored(tick-1)
		if newer != nil && older != nil && b.in(newer.lanes) != b.in(older.lanes) {
			changes++
		}
	}
	return changes
}
