package recording

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// maxDuration is the longest recording that can be read. The limit keeps times from overflowing a time.Duration.
	maxDuration = 100 * 365 * 24 * time.Hour
	// maxSnapshotGap is the most snapshots from one tick chunk to the next. After a longer silence, the recorder
	// writes a new start chunk.
	maxSnapshotGap = 1 << 16
)

// playhead relates a point in a recording to the snapshots of the recorded connection. Start and keyframe chunks
// begin with a whole playhead. A tick chunk begins with only the number of snapshots that have passed.
type playhead struct {
	// position is the playing time since the start of the recording.
	position time.Duration
	// snapshot is the number of the server's snapshot at this position.
	snapshot timeline.Snapshot
	// localPeer is the recorded client's peer ID on this connection.
	localPeer protocol.Peer
	// tickRate is the server's ticks per second.
	tickRate int
	// ticksPerSnapshot is the number of ticks from one snapshot to the next.
	ticksPerSnapshot int
}

func (p *playhead) write(w *wire.Writer) {
	w.Count(uint64(p.position))
	w.Count(uint64(p.snapshot))
	w.Count(uint64(p.localPeer))
	w.Count(uint64(p.tickRate - 1))
	w.Count(uint64(p.ticksPerSnapshot - 1))
}

// readPlayhead reads what [playhead.write] wrote, and fails the reader if a value is out of range.
func readPlayhead(r *wire.Reader) playhead {
	var p playhead
	p.position = time.Duration(r.Count())
	p.snapshot = timeline.Snapshot(r.Count())
	p.localPeer = protocol.Peer(r.Count())
	p.tickRate = r.Below(protocol.MaxTickRate) + 1
	p.ticksPerSnapshot = r.Below(protocol.MaxTickRate) + 1

	validPosition := p.position >= 0 && p.position <= maxDuration
	validSnapshot := p.snapshot != 0 && p.snapshot <= message.MaxSnapshot
	if !validPosition || !validSnapshot || p.localPeer == 0 {
		r.Fail(wire.ErrRange)
	}
	return p
}

// writeAdvance begins a tick chunk for a later snapshot, and moves the playhead to that snapshot.
func (p *playhead) writeAdvance(w *wire.Writer, to timeline.Snapshot) {
	w.Count(uint64(to - p.snapshot - 1))
	p.advance(to - p.snapshot)
}

// readAdvance reads the beginning of a tick chunk, and moves the playhead to that chunk's snapshot.
func (p *playhead) readAdvance(r *wire.Reader) {
	p.advance(timeline.Snapshot(r.Below(maxSnapshotGap) + 1))
	if p.position > maxDuration {
		r.Fail(wire.ErrRange)
	}
}

func (p *playhead) advance(snapshots timeline.Snapshot) {
	p.snapshot += snapshots
	p.position += p.durationOf(snapshots)
}

// durationOf converts a number of snapshots to playing time.
func (p *playhead) durationOf(snapshots timeline.Snapshot) time.Duration {
	return time.Duration(snapshots) * time.Duration(p.ticksPerSnapshot) * time.Second / time.Duration(p.tickRate)
}
