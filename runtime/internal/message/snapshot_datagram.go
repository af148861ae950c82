package message

import (
	"errors"
	"iter"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ErrFuture is the error for a datagram or a message whose number is implausibly high.
var ErrFuture = errors.New("it is from too far ahead")

// SnapshotDatagram is a datagram from the server. A snapshot has one or more.
// It holds these fields in order, and then records until it ends: see [RecordList].
type SnapshotDatagram struct {
	Header Header
	Timing Timing
	// Predicted is the datagram's share of the client's predicted state.
	Predicted PredictedPiece
	// Frames is a run of unreliable RPC frames.
	Frames []byte
}

// maxLengthBytes is the most bytes that the length of a run of frames takes in a datagram.
const maxLengthBytes = 4

// Write writes the datagram up to its records, starting on a whole byte. It does not use d.Frames: it copies as many
// frames as fit from the front of a queue, and returns them. The caller must then discard those frames from the queue.
func (d *SnapshotDatagram) Write(w *wire.Writer, queue *Queue) (frames []byte) {
	end := len(w.Bytes()) + protocol.MaxDatagram
	w.Align()
	d.Header.write(w)
	d.Timing.write(w)
	d.Predicted.write(w)
	frames = queue.Peek(end - len(w.Bytes()) - maxLengthBytes)
	WriteFrames(w, frames)
	return frames
}

// ReadBody reads what lies between the header and the records. Read the header first, with [ReadHeader].
func (d *SnapshotDatagram) ReadBody(r *wire.Reader, version Version) {
	d.Timing = readTiming(r)
	d.Predicted = readPredictedPiece(r, version)
	d.Frames = ReadFrames(r)
}

// Mark names one of the server's datagrams.
type Mark struct {
	// Seq is the datagram's sequence number. The first datagram is 1, and the welcome counts as 0.
	Seq uint64
	// Snapshot is the snapshot that the datagram belongs to.
	Snapshot timeline.Snapshot
}

// Header starts every snapshot datagram.
type Header struct {
	Mark
	// Echo is the newest datagram that the server knows the client to have received. Mark is written as a distance from
	// Echo, so no number can wrap. The client remembers its acknowledgement of Echo, and works out each record's
	// baselines from that acknowledgement.
	Echo Mark
	// Absolute says that Echo is too old to name. Mark is then written in full, and the datagram has no records.
	Absolute bool
}

func (h *Header) write(w *wire.Writer) {
	w.Bool(h.Absolute)
	if h.Absolute {
		w.Count(h.Seq)
		w.Count(uint64(h.Snapshot))
		return
	}
	w.Bits(h.Echo.Seq&(1<<seqBits-1), seqBits)
	w.Count(h.Seq - h.Echo.Seq - 1)
	w.Count(uint64(h.Snapshot - h.Echo.Snapshot - 1))
}

// ReadHeader reads a header. It needs the number of the newest datagram that has arrived, and a way to look up a
// datagram that the client has acknowledged. It returns false if the client no longer remembers the header's Echo.
func ReadHeader(r *wire.Reader, newest uint64, acknowledged func(seq uint64) (Mark, bool)) (Header, bool) {
	h := Header{Absolute: r.Bool()}
	if h.Absolute {
		h.Seq = r.Count()
		h.Snapshot = timeline.Snapshot(r.Count())
	} else {
		echoSeq, _ := expand(r.Take(seqBits), seqBits, newest)
		datagramsAhead := r.Below(DatagramLogSize)
		snapshotsAhead := r.Below(1 << 30)
		echo, known := acknowledged(echoSeq)
		if !known {
			return h, false
		}
		h.Echo = echo
		h.Seq = echo.Seq + uint64(datagramsAhead) + 1
		h.Snapshot = echo.Snapshot + timeline.Snapshot(snapshotsAhead) + 1
	}
	if h.Seq == 0 || h.Seq > MaxSnapshot || h.Snapshot > MaxSnapshot {
		r.Fail(wire.ErrRange)
	}
	return h, true
}

// Timing tells a client how early the commands for one of its ticks reached the server. The client steers its clock
// by it.
type Timing struct {
	// Present says that there is a report. The other fields are sent only if there is.
	Present bool
	// Ahead names the tick that the report is about, as its distance from the snapshot's tick.
	Ahead int64
	// Lead is how many ticks early the commands came. It is negative if they were late.
	Lead int64
}

func (t Timing) write(w *wire.Writer) {
	w.Bool(t.Present)
	if t.Present {
		w.Int(t.Ahead)
		w.Int(t.Lead)
	}
}

func readTiming(r *wire.Reader) Timing {
	t := Timing{Present: r.Bool()}
	if t.Present {
		const limit = 1 << counterBits
		t.Ahead = r.Int()
		t.Lead = r.Within(r.Int(), -limit, 2*limit, "lead", wire.ErrRange)
	}
	return t
}

// RecordList writes the records that end a snapshot datagram. Each record follows the number of slots that were
// skipped to reach its slot. The zero RecordList is at the start of a datagram's records.
type RecordList struct {
	// next is one more than the slot of the last record.
	next int
}

// Add copies a slot's record from src to w. The record starts at byte offset in src, and is size bits long. If w would
// then be longer than end bits, Add writes nothing and returns false. The caller must have reserved end bits in w.
func (l *RecordList) Add(w *wire.Writer, end, slot int, src *wire.Writer, offset, size int) bool {
	skipped := uint64(slot - l.next)
	if w.Len()+wire.CountBits(skipped)+size > end {
		return false
	}
	w.PutCount(skipped)
	w.Splice(src, offset, size)
	l.next = slot + 1
	return true
}

// ReadRecordList visits the slots of a datagram's records. The loop must read each record.
func ReadRecordList(r *wire.Reader) iter.Seq[int] {
	return func(yield func(int) bool) {
		for slot := -1; r.More(); {
			slot += r.Below(limits.MaxVisible) + 1
			if !yield(slot) {
				return
			}
		}
	}
}
