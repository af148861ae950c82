package ingest

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// liveness records when a client last showed signs of life.
type liveness struct {
	// heardAt is the tick of the client's last new acknowledgement. Before the first, it is the tick on which the
	// client connected or joined.
	heardAt protocol.Tick
	// readAt is the last tick at which the client had read the whole stream, or reported reading more of the stream.
	readAt protocol.Tick
}

// checkTimeouts drops a client that has gone silent, or that acknowledges datagrams and leaves the stream unread.
func (r *Receiver) checkTimeouts() {
	clock := &r.world.Clock
	limit := clock.Ticks(r.intake.timeout)
	progress := replicate.Progress{ReadAll: true}
	if r.conn.Joined() {
		progress = r.client.Progress()
	} else {
		limit = min(limit, clock.Ticks(limits.HandshakeTimeout))
	}
	if progress.ReadAll {
		r.liveness.readAt = clock.Tick
	}

	silence := clock.Tick - r.liveness.heardAt
	switch {
	case silence > limit || progress.SentSeq-progress.AckedSeq >= message.MaxUnacked:
		reason := fmt.Sprintf("nothing was acknowledged for %v", clock.Duration(silence))
		r.conn.Drop(&protocol.Refusal{Code: protocol.TimedOut, Reason: reason})
	case clock.Tick-r.liveness.readAt > limit:
		reason := fmt.Sprintf("the stream went unread for %v", r.intake.timeout)
		r.conn.Drop(&protocol.Refusal{Code: protocol.TooSlow, Reason: reason})
	}
}
