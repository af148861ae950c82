package server

import (
	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// maxInFlight is how far past its last acknowledgement a client is sent records.
// It leaves the client's log room for the window and for datagrams that overtake.
const maxInFlight = frame.LogSize - 2*frame.Window

// datagramLog remembers which entities each unacknowledged datagram carried.
type datagramLog struct {
	sent  uint64
	acked frame.Mark
	// entries holds consecutive datagrams, the last one being sent.
	entries []logEntry
	head    int
	spare   [][]int32
}

type logEntry struct {
	at    store.Snapshot
	slots []int32 // nil once acknowledged
	group bool    // it carried the predicted group whole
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
		l.forgetOldest()
	}
	if 2*l.head >= len(l.entries) {
		l.entries, l.head = l.entries[:copy(l.entries, l.entries[l.head:])], 0
	}
	entry := logEntry{at: at}
	if last := len(l.spare) - 1; last >= 0 {
		entry.slots, l.spare = l.spare[last][:0], l.spare[:last]
	}
	l.sent, l.entries = l.sent+1, append(l.entries, entry)
	return header, l.entry(l.sent)
}

func (l *datagramLog) release(e *logEntry) {
	if e.slots != nil {
		l.spare, e.slots = append(l.spare, e.slots), nil
	}
}

func (l *datagramLog) forgetOldest() {
	l.release(&l.entries[l.head])
	l.head++
}

// acknowledge makes baselines of what a client has received. Only an
// acknowledgement of a newer datagram counts: the client's record of that one is
// what the next header will refer to.
func (p *peer) acknowledge(received frame.Received) (sentAt store.Snapshot, news bool) {
	l := &p.datagrams
	if received.Newest <= l.acked.Seq || received.Newest < l.oldest() {
		return 0, false
	}
	for l.oldest()+frame.Window <= received.Newest {
		l.forgetOldest()
	}
	for seq := l.oldest(); seq <= received.Newest; seq++ {
		if e := l.entry(seq); received.Has(seq) {
			p.group.acked = p.group.acked || e.group && e.at >= p.group.since
			for _, slot := range e.slots {
				p.confirm(int(slot), record{seq, e.at})
			}
			l.release(e)
		}
	}
	sentAt = l.entry(received.Newest).at
	l.acked = frame.Mark{Seq: received.Newest, Snapshot: uint64(sentAt)}
	return sentAt, true
}

func (p *peer) confirm(slot int, r record) {
	v := &p.views[slot]
	if v.entity == nil || v.reopen || r.at < v.openedAt {
		return // it was for an earlier epoch of the slot
	}
	if r.seq > v.newer.seq {
		v.newer, v.older = r, v.newer
	} else if r.seq > v.older.seq {
		v.older = r
	}
	if r.at >= v.changedAt {
		p.settle(slot)
	}
}

// baselines returns the snapshots that a record sent now in a datagram is
// predicted from, newer first. Zero is none. The client applies the same rule.
func (p *peer) baselines(v *view, now store.Snapshot) (newer, older store.Snapshot) {
	usable := func(r record) bool {
		return r.seq != 0 && p.datagrams.acked.Seq-r.seq < frame.Window && now-r.at < protocol.History
	}
	switch {
	case usable(v.older):
		return v.newer.at, v.older.at
	case usable(v.newer):
		return v.newer.at, 0
	case now-v.openedAt < protocol.History:
		return v.openedAt, 0
	default:
		return 0, 0
	}
}
