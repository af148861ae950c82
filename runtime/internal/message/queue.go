package message

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Queue is a run of frames that wait to be sent. The zero Queue is empty.
type Queue struct {
	run []byte
	// filtered is how many bytes at the front have passed [Queue.DropHidden].
	filtered int
	// header is scratch memory for the header of a new frame.
	header wire.Writer
}

// Push adds a frame at the end.
func (q *Queue) Push(h FrameHeader, payload []byte) {
	q.run = appendFrame(q.run, h, payload, &q.header)
}

// Len returns how many bytes are waiting.
func (q *Queue) Len() int { return len(q.run) }

// Bytes returns every frame that is waiting.
func (q *Queue) Bytes() []byte { return q.run }

// Peek returns as many whole frames from the front as fit in limit bytes.
func (q *Queue) Peek(limit int) []byte {
	if len(q.run) <= limit {
		return q.run
	}
	fitting := 0
	for {
		_, rest := CutQueuedFrame(q.run[fitting:])
		end := len(q.run) - len(rest)
		if end > limit {
			return q.run[:fitting]
		}
		fitting = end
	}
}

// Take moves as many whole frames as fit in limit bytes from the front of another queue to the end of q.
func (q *Queue) Take(other *Queue, limit int) {
	taken := other.Peek(limit)
	q.run = append(q.run, taken...)
	other.Discard(len(taken))
}

// Truncate drops frames from the end until the rest fit in limit bytes, and returns the size of the rest.
func (q *Queue) Truncate(limit int) int {
	q.run = q.Peek(limit)
	q.filtered = min(q.filtered, len(q.run))
	return len(q.run)
}

// Discard removes the first n bytes, which must be whole frames.
func (q *Queue) Discard(n int) {
	left := copy(q.run, q.run[n:])
	q.run = q.run[:left]
	q.filtered = max(q.filtered-n, 0)
	if left == 0 && cap(q.run) > keptBuffer {
		q.run = nil
	}
}

// Clear removes every frame.
func (q *Queue) Clear() { q.Discard(len(q.run)) }

// DropHidden removes the calls that are about an entity which the receiver does not see.
// It looks only at the frames that were pushed since it last ran.
func (q *Queue) DropHidden(sees func(protocol.ID) bool) {
	kept := q.run[:q.filtered]
	for rest := q.run[q.filtered:]; len(rest) > 0; {
		f, after := CutQueuedFrame(rest)
		if f.Kind != Call || f.About == 0 || sees(f.About) {
			kept = append(kept, rest[:len(rest)-len(after)]...)
		}
		rest = after
	}
	q.run = kept
	q.filtered = len(kept)
}

// DropAllHidden is [Queue.DropHidden] for every frame, including those that have passed it before.
func (q *Queue) DropAllHidden(sees func(protocol.ID) bool) {
	q.filtered = 0
	q.DropHidden(sees)
}
