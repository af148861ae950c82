package replicate

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// maxInFlight is how many datagrams with records a client may be sent beyond the last datagram that it acknowledged.
// The client remembers only [message.DatagramLogSize] datagrams. One [message.AckWindow] of those is reserved for the
// datagrams that an acknowledgement covers, and another for datagrams that arrive out of order.
const maxInFlight = message.DatagramLogSize - 2*message.AckWindow

// datagramLog remembers which slots each recent datagram had records for, so that an acknowledgement of the datagram
// can turn those records into baselines.
type datagramLog struct {
	// sent is the number of the last datagram.
	sent uint64
	// acked is the newest datagram that the client has acknowledged.
	acked message.Mark
	// entries holds consecutive datagrams, from index head to the last one sent.
	entries []sentDatagram
	head    int
	// slots is a ring buffer that holds the slot of each record of the datagrams in entries. Its length is a power of
	// two.
	slots []int32
	// records counts all the records that have ever been sent.
	records uint64
	// sentApplied is the number of the last datagram that [Client.applySent] has dealt with.
	sentApplied uint64
	// firstUnapplied is the number of the oldest datagram that has been acknowledged since the last call of
	// applyAcknowledged, or zero if there is no such datagram.
	firstUnapplied uint64
}

type sentDatagram struct {
	snapshot timeline.Snapshot
	// firstRecord is what [datagramLog.records] was before this datagram.
	firstRecord uint64
	// records is how many records the datagram carried. It is set to zero once the datagram's acknowledgement has been
	// applied.
	records int32
	// hasPredictedState says that the datagram carried a predicted state of wire version 1.
	hasPredictedState bool
	acked             bool
}

// oldest returns the number of the first datagram in the log.
func (l *datagramLog) oldest() uint64 { return l.sent + 1 - uint64(len(l.entries)-l.head) }

func (l *datagramLog) entry(seq uint64) *sentDatagram { return &l.entries[l.head+int(seq-l.oldest())] }

// hasRoom reports whether the next datagram may carry records.
func (l *datagramLog) hasRoom() bool { return l.sent-l.acked.Seq < maxInFlight }

// add logs a new datagram of a snapshot, and returns its header and its entry.
func (l *datagramLog) add(snapshot timeline.Snapshot) (message.Header, *sentDatagram) {
	header := message.Header{
		Mark:     message.Mark{Seq: l.sent + 1, Snapshot: snapshot},
		Echo:     l.acked,
		Absolute: !l.hasRoom(),
	}
	if len(l.entries)-l.head == message.DatagramLogSize {
		l.head++
	}
	if 2*l.head >= len(l.entries) {
		kept := copy(l.entries, l.entries[l.head:])
		l.entries = l.entries[:kept]
		l.head = 0
	}
	l.sent++
	l.entries = append(l.entries, sentDatagram{snapshot: snapshot, firstRecord: l.records})
	return header, l.entry(l.sent)
}

// noteRecords logs the records of the newest datagram.
func (l *datagramLog) noteRecords(d *sentDatagram, records []candidate) {
	for int(l.records-l.entries[l.head].firstRecord)+len(records) > len(l.slots) {
		l.growSlots()
	}
	mask := uint64(len(l.slots) - 1)
	for i, r := range records {
		l.slots[(l.records+uint64(i))&mask] = int32(r.slot)
	}
	l.records += uint64(len(records))
	d.records = int32(len(records))
}

func (l *datagramLog) slotAt(record uint64) int32 { return l.slots[record&uint64(len(l.slots)-1)] }

// slotsOf visits the slots of a datagram's records.
func (l *datagramLog) slotsOf(d *sentDatagram) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range uint64(d.records) {
			if !yield(int(l.slotAt(d.firstRecord + i))) {
				return
			}
		}
	}
}

func (l *datagramLog) growSlots() {
	grown := make([]int32, max(2*len(l.slots), 16))
	for record := l.entries[l.head].firstRecord; record < l.records; record++ {
		grown[record&uint64(len(grown)-1)] = l.slotAt(record)
	}
	l.slots = grown
}

// acknowledge marks the datagrams that a client has received. It returns false if it ignored the acknowledgement.
//
// It ignores an acknowledgement whose newest datagram is not newer than l.acked. The reason is that the next header
// names l.acked, and the client then derives the baselines from the acknowledgement in which it first reported l.acked.
// The server must not use any later information.
func (l *datagramLog) acknowledge(received message.Received) bool {
	if received.Newest <= l.acked.Seq || received.Newest < l.oldest() {
		return false
	}
	for seq := received.Newest; seq >= l.oldest() && seq+message.AckWindow > received.Newest; seq-- {
		d := l.entry(seq)
		if d.acked || !received.Has(seq) {
			continue
		}
		d.acked = true
		if l.firstUnapplied == 0 || seq < l.firstUnapplied {
			l.firstUnapplied = seq
		}
	}
	l.acked = message.Mark{Seq: received.Newest, Snapshot: l.entry(received.Newest).snapshot}
	return true
}

// applyAcknowledged passes each newly acknowledged datagram to apply, oldest first. It then forgets the datagrams
// that no later acknowledgement can name.
func (l *datagramLog) applyAcknowledged(apply func(seq uint64, d *sentDatagram)) {
	if l.firstUnapplied == 0 {
		return
	}
	for seq := l.firstUnapplied; seq <= l.acked.Seq; seq++ {
		if d := l.entry(seq); d.acked {
			apply(seq, d)
			d.records = 0
		}
	}
	l.firstUnapplied = 0
	for l.head < len(l.entries) && (l.entries[l.head].acked || l.oldest()+message.AckWindow <= l.acked.Seq) {
		l.head++
	}
}

// applySent notes in each slot's [track] that the slot had a record in the client's previous snapshot. By the time that
// those datagrams were written, the tracks had left the processor's cache, so this waits until the tracks are needed
// again. It does no harm to a slot that has been closed or reopened meanwhile, because a new epoch resets the track.
func (c *Client) applySent() {
	log := &c.datagrams
	for seq := log.sentApplied + 1; seq <= log.sent; seq++ {
		d := log.entry(seq)
		for slot := range log.slotsOf(d) {
			t := &c.slots.tracks[slot]
			t.urgency = 0
			t.sentAt = d.snapshot
		}
	}
	log.sentApplied = log.sent
}

// applyAcknowledgements turns the records that the client has acknowledged since the last snapshot into baselines. This
// runs during encoding and not when an acknowledgement arrives, so that it can run on any core, and so that each slot's
// [track] is fetched into the processor's cache only once.
func (c *Client) applyAcknowledgements() {
	c.datagrams.applyAcknowledged(func(seq uint64, d *sentDatagram) {
		if d.hasPredictedState && d.snapshot >= c.predicted.whole.changedAt {
			c.predicted.whole.acked = true
		}
		record := sentRecord{seq: seq, at: d.snapshot}
		for slot := range c.datagrams.slotsOf(d) {
			t := &c.slots.tracks[slot]
			t.confirm(record)
			if trail := c.slots.trailOf(slot); trail != nil && t.isCurrent(record) {
				trail.confirm(record)
			}
		}
	})
	c.slots.noteRead(c.stream.read)
}
