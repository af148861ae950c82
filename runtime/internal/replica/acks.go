package replica

import (
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// Acks records which of a server's datagrams have arrived, and which of them the client has acknowledged.
type Acks struct {
	// Loss is a moving average of the share of datagrams that did not arrive.
	// All the connections of a client share one average.
	Loss *float64

	received message.Received
	// log holds the recent datagrams, indexed by number.
	log [message.DatagramLogSize]arrival
	// last is the acknowledgement that was last sent.
	last message.Ack
	// serverKnowsRead is the highest [message.Ack.Read] that is known to have reached the server.
	serverKnowsRead uint64
}

// arrival is the log's entry for a datagram that arrived and was applied.
type arrival struct {
	mark message.Mark
	// acknowledged says that an acknowledgement has named this datagram as the newest.
	acknowledged bool
	// missing is the [message.Received.Missing] of the acknowledgement that named this datagram as the newest. It is
	// never revised, so the server can refer to that whole acknowledgement by this datagram's number.
	missing uint64
	// read is the [message.Ack.Read] of the first acknowledgement that named this datagram as the newest.
	read uint64
}

func (a *Acks) slot(seq uint64) *arrival { return &a.log[seq%message.DatagramLogSize] }

// start records the welcome as datagram zero, which the server's first headers refer to.
func (a *Acks) start(welcomeAt timeline.Snapshot) {
	a.log[0] = arrival{mark: message.Mark{Snapshot: welcomeAt}, acknowledged: true}
}

// acknowledged returns the mark of datagram seq. It returns false unless an acknowledgement named that datagram as the
// newest, and the datagram is still in the log.
func (a *Acks) acknowledged(seq uint64) (message.Mark, bool) {
	entry := a.slot(seq)
	return entry.mark, entry.mark.Seq == seq && entry.acknowledged
}

// sentWith returns the set of datagrams in the acknowledgement that named datagram seq as the newest.
func (a *Acks) sentWith(seq uint64) message.Received {
	return message.Received{Newest: seq, Missing: a.slot(seq).missing}
}

// noteEcho records that the server has had an acknowledgement that named datagram seq as the newest.
func (a *Acks) noteEcho(seq uint64) { a.serverKnowsRead = max(a.serverKnowsRead, a.slot(seq).read) }

// isNew reports whether datagram seq is arriving for the first time. It returns false for a datagram that is too old
// for the log to tell.
func (a *Acks) isNew(seq uint64) bool {
	return seq+message.DatagramLogSize > a.received.Newest && a.slot(seq).mark.Seq != seq
}

// MustSendBefore reports whether to send an acknowledgement before applying datagram seq. An acknowledgement covers
// only the newest [message.AckWindow] datagrams, so waiting longer could leave earlier datagrams unacknowledged.
func (a *Acks) MustSendBefore(seq uint64) bool { return seq >= a.last.Newest+message.AckWindow/2 }

func (a *Acks) add(mark message.Mark) {
	*a.slot(mark.Seq) = arrival{mark: mark}
	newestBefore := a.received.Newest
	a.received.Add(mark.Seq)
	*a.Loss = a.received.Loss(newestBefore, *a.Loss)
}

// HasNews reports whether there is anything to acknowledge, given how much of the stream has been read.
func (a *Acks) HasNews(read uint64) bool {
	return a.received.Newest != a.last.Newest || read != a.last.Read
}

// Next returns the acknowledgement to send now, or nil if there is no news.
func (a *Acks) Next(read uint64) *message.Ack {
	if !a.HasNews(read) {
		return nil
	}
	if a.received.Newest != a.last.Newest {
		a.last.Received = a.received
		newest := a.slot(a.received.Newest)
		newest.acknowledged = true
		newest.missing = a.received.Missing
		newest.read = read
	}
	a.last.Read = read
	a.last.ReadIsOld = read == a.serverKnowsRead
	return &a.last
}
