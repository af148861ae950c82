package size

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/bench/pb"
	"github.com/netgen-go/netgen/examples/replay/trace"
)

// Protobuf returns the bytes of each tick's changes from the tick before, as on a reliable stream, with no headers.
func Protobuf(movement *trace.Trace) (bytes int) {
	known := map[int64]steps{}
	for _, rows := range movement.Ticks {
		bytes += deltas(known, rows).SizeVT()
	}
	return bytes
}

// deltas returns the message that brings known up to date, and does so.
func deltas(known map[int64]steps, rows []trace.Row) *pb.Deltas {
	message, absent, last := &pb.Deltas{}, maps.Clone(known), int64(0)
	for _, row := range rows {
		before, seen := known[row.ID]
		now, mask := stepsOf(row), uint32(0)
		for i := range now {
			change := now[i] - before[i]
			if i >= firstAngle {
				change = (change+3*stepsPerTurn/2)%stepsPerTurn - stepsPerTurn/2
			}
			if change != 0 {
				mask, message.Changes = mask|1<<i, append(message.Changes, change)
			}
		}
		if mask != 0 || !seen {
			message.Ids, message.Masks, last = append(message.Ids, uint32(row.ID-last)), append(message.Masks, mask), row.ID
		}
		known[row.ID] = now
		delete(absent, row.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(absent)) {
		message.Gone = append(message.Gone, uint32(id))
		delete(known, id)
	}
	return message
}
