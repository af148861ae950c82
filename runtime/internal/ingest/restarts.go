package ingest

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// restarts follows a client's restarts, which are the times that its clock jumps back. The commands in a datagram from
// before the last jump must be ignored, or their presses would run a second time.
//
// The count of jumps wraps around, so it cannot show which of two datagrams was sent first. The acknowledgement in a
// datagram can, because a client's acknowledgements only grow. For [limits.CommandWindow] ticks after one jump, the
// server therefore accepts another jump only from a datagram that has an acknowledgement.
type restarts struct {
	// count is the client's latest [message.Simulation.Restarts].
	count uint8
	// changedAt is the tick on which count last changed, or zero.
	changedAt protocol.Tick
	// newestAck is the newest of the server's datagrams that the client has acknowledged.
	newestAck uint64
	// ackAtLastJump is what newestAck was when count last changed.
	ackAtLastJump uint64
}

// follow takes a datagram's count of jumps and its acknowledgement, which is zero if it has none. It reports whether
// the datagram was sent after the last jump, and whether the datagram is the first to tell of that jump.
func (r *restarts) follow(count uint8, ack uint64, now protocol.Tick) (isCurrent, hasJumped bool) {
	if count == r.count {
		r.newestAck = max(r.newestAck, ack)
		return ack == 0 || ack >= r.ackAtLastJump, false
	}
	if !r.isNewJump(count, ack, now) {
		return false, false
	}
	*r = restarts{count: count, changedAt: now, newestAck: max(r.newestAck, ack), ackAtLastJump: r.newestAck}
	return true, true
}

func (r *restarts) isNewJump(count uint8, ack uint64, now protocol.Tick) bool {
	switch {
	case r.changedAt == 0 || now-r.changedAt >= limits.CommandWindow:
		return true // no datagram from before the last jump is still on its way
	case now == r.changedAt:
		return false // allowing only one jump in a tick limits the work that a client can cause
	case count == (r.count+1)%message.RestartCycle:
		return ack != 0 && ack >= r.newestAck
	default:
		// The count has skipped a value, so the datagram may be old. It is new only if its acknowledgement is higher
		// than one that came after the last jump.
		return r.newestAck > r.ackAtLastJump && ack > r.newestAck
	}
}
