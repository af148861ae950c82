package size

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/bench/pb"
	"github.com/netgen-go/netgen/examples/replay/trace"
)

// Protobuf returns the total size of a trace as protobuf messages, without packet headers. Each message holds one
// tick's changes from the previous tick, as a game would send them on a reliable stream.
func Protobuf(movement *trace.Trace) (bytes int) {
	known := map[int64]steps{}
	for _, rows := range movement.Ticks {
		bytes += deltas(known, rows).SizeVT()
	}
	return bytes
}

// deltas returns a message with the differences between known and rows, and updates known to match rows.
func deltas(known map[int64]steps, rows []trace.Row) *pb.Deltas {
	message := &pb.Deltas{}
	absent := maps.Clone(known)
	last := int64(0)
	for _, row := range rows {
		before, seen := known[row.ID]
		now := stepsOf(row)
		mask := uint32(0)
		for i := range now {
			change := now[i] - before[i]
			if i >= firstAngle {
				// Take the shorter way round the circle.
				change = (change+3*stepsPerTurn/2)%stepsPerTurn - stepsPerTurn/2
			}
			if change != 0 {
				mask |= 1 << i
				message.Changes = append(message.Changes, change)
			}
		}
		if mask != 0 || !seen {
			message.Ids = append(message.Ids, uint32(row.ID-last))
			message.Masks = append(message.Masks, mask)
			last = row.ID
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
