package replicate

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// writeDatagrams packs a client's predicted state, its unreliable calls and the records in e.chosen into datagrams. If
// there is nothing to send it still writes one datagram, which tells the client the tick and makes the client send an
// acknowledgement.
func (e *encoder) writeDatagrams(c *Client) {
	out := &c.outgoing
	out.datagrams.Reset()
	const maxBytes = limits.MaxDatagramsPerSnapshot * protocol.MaxDatagram
	const overdraft = 2 * protocol.MaxDatagram
	out.datagrams.Reserve(8 * (min(out.budget, maxBytes) + overdraft))

	records := e.chosen
	for i := range limits.MaxDatagramsPerSnapshot {
		carried := e.writeDatagram(c, records, i)
		records = records[carried:]
		out.ends = append(out.ends, len(out.datagrams.Bytes()))
		c.conn.Stats.Datagrams++
		c.conn.Stats.Records += uint64(carried)
		left := len(records) + c.conn.Link.Unreliable.Len() + c.predictedPiece(e.now, i+1).Count
		if left == 0 || !c.datagrams.hasRoom() {
			break
		}
	}
}

// writeDatagram writes one of a snapshot's datagrams, with as many of the records as fit, and returns how many that is.
func (e *encoder) writeDatagram(c *Client, records []candidate, index int) (carried int) {
	w := &c.outgoing.datagrams
	endBit := 8 * (len(w.Bytes()) + protocol.MaxDatagram)
	header, sent := c.datagrams.add(e.now)
	d := message.SnapshotDatagram{
		Header:    header,
		Timing:    c.timing.take(e.world.Clock.Tick),
		Predicted: c.predictedPiece(e.now, index),
	}
	sent.hasPredictedState = c.terms.Version == message.Version1 && index == 0 && !d.Predicted.Unchanged

	unreliable := &c.conn.Link.Unreliable
	frames := d.Write(w, unreliable)
	e.observeFrames(c, frames, false)
	unreliable.Discard(len(frames))

	if !header.Absolute {
		carried = e.copyRecords(w, records, endBit)
		c.datagrams.noteRecords(sent, records[:carried])
	}
	e.observeDatagram(c, sent, index == 0)
	return carried
}

// copyRecords copies records from e.records until the next one would pass endBit, and returns how many it copied.
func (e *encoder) copyRecords(w *wire.Writer, records []candidate, endBit int) int {
	w.Reserve(endBit - w.Len())
	var list message.RecordList
	for i, r := range records {
		if !list.Add(w, endBit, r.slot, &e.records, int(r.span.offset), int(r.span.bits)) {
			return i
		}
	}
	return len(records)
}
