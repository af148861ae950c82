package server

import (
	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
)

// maxInFlight is how far past its last acknowledgement a client is sent records.
// It leaves the client's log room for the window and for datagrams that overtake.
const maxInFlight = frame.LogSize - 2*frame.Window

// datagramLog remembers which entities each recent datagram carried.
type datagramLog struct {
	sent  uint64
	acked frame.Mark
	// entries holds consecutive datagrams from head on, the last one being sent.
	entries []logEntry
	head    int
	// slots is a ring, whose size is a power of two, of what they carried. carried counts all that ever were.
	slots   []int32
	carried uint64
	// news is the oldest datagram whose acknowledgement has not been acted on, or zero.
	news uint64
}

type logEntry struct {
	at    store.Snapshot
	first uint64 // of its slots, counted as datagramLog.carried is
	count int32  // zero once its acknowledgement has been acted on
	group bool   // it carried the predicted group whole
	acked bool
}

func (l *datagramLog) start(at store.Snapshot) { l.acked.Snapshot = uint64(at) }

// oldest returns the number of the first datagram in the log.
func (l *datagramLog) oldest() uint64 { return l.sent + 1 - uint64(len(l.entries)-l.head) }

func (l *datagramLog) entry(seq uint64) *logEntry { return &l.entries[l.head+int(seq-l.oldest())] }

// hasRoom reports whether the next datagram may carry records.
func (l *datagramLog) hasRoom() bool { return l.sent-l.acked.Seq < maxInFlight }

// add logs a new datagram, and returns its header and its entry.
func (l *datagramLog) add(at store.Snapshot) (frame.Header, *logEntry) {
	header := frame.Header{Mark: frame.Mark{Seq: l.sent + 1, Snapshot: uint64(at)}, Echo: l.acked, Absolute: !l.hasRoom()}
	if len(l.entries)-l.head == frame.LogSize {
		l.head++
	}
	if 2*l.head >= len(l.entries) {
		l.entries, l.head = l.entries[:copy(l.entries, l.entries[l.head:])], 0
	}
	l.sent, l.entries = l.sent+1, append(l.entries, logEntry{at: at, first: l.carried})
	return header, l.entry(l.sent)
}

// carry notes the records of the newest datagram.
func (l *datagramLog) carry(e *logEntry, records []choice) {
	for int(l.carried-l.entries[l.head].first)+len(records) > len(l.slots) {
		l.grow()
	}
	for i, c := range records {
		l.slots[(l.carried+uint64(i))&uint64(len(l.slots)-1)] = int32(c.slot)
	}
	l.carried, e.count = l.carried+uint64(len(records)), int32(len(records))
}

func (l *datagramLog) slot(i uint64) int32 { return l.slots[i&uint64(len(l.slots)-1)] }

func (l *datagramLog) grow() {
	grown := make([]int32, max(2*len(l.slots), 16))
	for i := l.entries[l.head].first; i < l.carried; i++ {
		grown[i&uint64(len(grown)-1)] = l.slot(i)
	}
	l.slots = grown
}

// acknowledge notes what a client has received. Only an acknowledgement of a newer
// datagram counts: the client's record of that one is what the next header will refer to.
func (l *datagramLog) acknowledge(received frame.Received) (sentAt store.Snapshot, news bool) {
	if received.Newest <= l.acked.Seq || received.Newest < l.oldest() {
		return 0, false
	}
	for seq := received.Newest; seq >= l.oldest() && seq+frame.Window > received.Newest; seq-- {
		if e := l.entry(seq); !e.acked && received.Has(seq) {
			if e.acked = true; l.news == 0 || seq < l.news {
				l.news = seq
			}
		}
	}
	sentAt = l.entry(received.Newest).at
	l.acked = frame.Mark{Seq: received.Newest, Snapshot: uint64(sentAt)}
	return sentAt, true
}

// confirmAll makes baselines of what has been acknowledged since the last snapshot.
// It waits for the snapshot so that the views are fetched into the cache once, and on any core.
func (p *peer) confirmAll() {
	l := &p.datagrams
	if l.news == 0 {
		return
	}
	for seq := l.news; seq <= l.acked.Seq; seq++ {
		if e := l.entry(seq); e.acked {
			p.group.acked = p.group.acked || e.group && e.at >= p.group.since
			for i := range uint64(e.count) {
				p.tracks[l.slot(e.first+i)].confirm(record{seq, e.at})
			}
			e.count = 0
		}
	}
	// A datagram that has not arrived is kept for as long as an acknowledgement can still name it.
	for l.news = 0; l.head < len(l.entries) && (l.entries[l.head].acked || l.oldest()+frame.Window <= l.acked.Seq); {
		l.head++
	}
}
