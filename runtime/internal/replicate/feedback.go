package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file holds what package ingest needs of a [Client] to act on the client's datagrams and writes.

// Progress is how far sending to a client has come, and how far the client has acknowledged it.
type Progress struct {
	// SentSeq is the number of the last datagram that was sent.
	SentSeq uint64
	// AckedSeq is the number of the newest datagram that was acknowledged.
	AckedSeq uint64
	// SentBytes is how many bytes of messages have gone to the stream.
	SentBytes uint64
	// ReadAll says that the client has read every message that was written for it.
	ReadAll bool
}

// Progress returns the client's progress.
func (c *Client) Progress() Progress {
	return Progress{
		SentSeq:   c.datagrams.sent,
		AckedSeq:  c.datagrams.acked.Seq,
		SentBytes: c.stream.outbox.Sent,
		ReadAll:   c.stream.read == c.stream.outbox.End(),
	}
}

// AckResult is what was new in an acknowledgement.
type AckResult struct {
	// ReadMore says that the client has read more of the stream.
	ReadMore bool
	// Snapshot is the snapshot of the newest datagram that was acknowledged. It is zero if that datagram, or a later
	// datagram, had been acknowledged before.
	Snapshot timeline.Snapshot
}

// Acknowledge records which datagrams the client has received, and how much of the stream it has read.
func (c *Client) Acknowledge(ack message.Ack) AckResult {
	var result AckResult
	if ack.Newest >= c.datagrams.acked.Seq && ack.Read > c.stream.read {
		c.stream.read = ack.Read
		result.ReadMore = true
	}
	if c.datagrams.acknowledge(ack.Received) {
		result.Snapshot = c.datagrams.acked.Snapshot
		if ack.StateAge < min(message.NoState, result.Snapshot) {
			c.predicted.acked = max(c.predicted.acked, result.Snapshot-ack.StateAge)
		}
	}
	return result
}

// timingReport tells a client how early its commands for one tick arrived.
type timingReport struct {
	// waiting says that the report has not been sent.
	waiting bool
	tick    protocol.Tick
	// lead is how many ticks early the commands were.
	lead int64
}

// ReportTiming notes that the client's commands for a tick arrived lead ticks early. Of all the reports between two
// snapshots, the client is sent only the report with the smallest lead. The result is true if this report has the
// smallest lead so far.
func (c *Client) ReportTiming(tick protocol.Tick, lead int64) bool {
	if c.timing.waiting && lead >= c.timing.lead {
		return false
	}
	c.timing = timingReport{waiting: true, tick: tick, lead: lead}
	return true
}

// take returns the report for a datagram that is sent on the given tick. Each report is returned once.
func (t *timingReport) take(now protocol.Tick) message.Timing {
	timing := message.Timing{Present: t.waiting, Ahead: int64(t.tick - now), Lead: t.lead}
	t.waiting = false
	return timing
}

// Sees reports whether an entity has a slot for this client. An entity that is newer than the last snapshot has no slot
// yet.
func (c *Client) Sees(e *entity.Entity) bool {
	_, seen := c.slots.find(e)
	return seen
}

// TakeWriteSerial reports whether a write's serial is higher than the serials of all the client's earlier writes to a
// cell. If so, it remembers the serial. It also returns the highest of those earlier serials. The client must see the
// cell's entity.
func (c *Client) TakeWriteSerial(cell *entity.Cell, serial uint64) (previous uint64, isNewest bool) {
	slot, _ := c.slots.find(cell.Entity)
	extra := c.slots.views[slot].extras()
	previous = extra.lastWrites[cell.Table.Number]
	if serial <= previous {
		return previous, false
	}
	if extra.lastWrites == nil {
		extra.lastWrites = map[int]uint64{}
	}
	extra.lastWrites[cell.Table.Number] = serial
	return previous, true
}

// MayStillHold reports whether the client may have a copy of a cell that is now hidden from it,
// because it has not yet been sent the message that hides the cell.
func (c *Client) MayStillHold(cell *entity.Cell) bool {
	e := cell.Entity
	slot, seen := c.slots.find(e)
	if !seen {
		return c.closed.writable[e.ID] != nil
	}
	wasShown := c.slots.views[slot].shows(slices.Index(e.Cells, cell))
	return wasShown || c.slots.tracks[slot].needsOpen || e.Restructured()
}
