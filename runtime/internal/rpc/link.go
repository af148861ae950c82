package rpc

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Link is this machine's end of one connection.
type Link struct {
	// Peer is the player at the other end, or zero for the server.
	Peer protocol.Peer
	// Serves says that this is the server's end.
	Serves bool
	// Methods says how the other end numbers the methods. It is nil if both ends number them alike.
	Methods *message.IDMap
	// Reliable holds the frames that wait for the stream.
	Reliable message.Queue
	// Unreliable holds the frames that wait for a datagram.
	Unreliable message.Queue
	// Overflowed says that a reliable frame was lost to a full queue, so the connection must end.
	Overflowed bool
	// Arrival describes how the calls that are now being received crossed the network. Only a server sets it.
	Arrival Arrival

	endpoint *Endpoint
	// requests holds the requests that this end has made and that have not ended.
	requests waitingList
	// lastSerial is the serial of the last request that this end made.
	lastSerial uint64
	// serving holds the other end's requests that this end has not finished answering.
	serving []*Serving
	// rates holds a rate limit for each method, by number.
	rates []rateLimit
	// notices limits how often the other end is told of a refusal.
	notices bucket
	closed  bool
}

// NewLink returns a link to a peer. The link is in none of the endpoint's lists.
func (x *Endpoint) NewLink(peer protocol.Peer, serves bool) *Link {
	rates := make([]rateLimit, len(x.Entries))
	for i := range rates {
		rates[i] = newRateLimit(x.clock.RealUptime())
	}
	return &Link{Peer: peer, Serves: serves, endpoint: x, rates: rates}
}

// View returns the fields of a method's structs that the other end has.
func (l *Link) View(e *Entry) wire.View { return l.Methods.View(e.Number) }

// HasQueued reports whether any frame is waiting to be sent.
func (l *Link) HasQueued() bool { return l.Reliable.Len()+l.Unreliable.Len() > 0 }

// EntryOf returns the method of a call, of a log's frame, or of a reply to one of this end's requests.
// It returns nil for any other frame.
func (l *Link) EntryOf(f message.Frame) *Entry {
	switch f.Kind {
	case message.Reply:
		if o := l.requests.find(f.Serial); o != nil {
			return o.entry
		}
	case message.Call, message.LogBase, message.LogEvent:
		if number, known := l.Methods.Ours(f.Number, len(l.endpoint.Entries)); known {
			return &l.endpoint.Entries[number]
		}
	}
	return nil
}

// Close fails this end's requests, and cancels the requests that this end was serving.
func (l *Link) Close(reason error) {
	l.closed = true
	l.endpoint.removeClient(l)
	failure := fmt.Errorf("%w: %w", protocol.NotConnected, reason)
	for len(l.serving) > 0 {
		l.serving[0].finish(failure)
	}
	for _, o := range l.requests.matching(func(*Outgoing) bool { return true }) {
		o.Finish(failure)
	}
}

// Send queues a call. The serial is zero unless the call is a request.
func (l *Link) Send(e *Entry, about protocol.ID, serial uint64, payload []byte) error {
	if !l.Methods.Knows(e.Number) {
		return l.endpoint.Refuse(protocol.ClientTooOld)
	}
	// The server enforces the rates of both directions, because a client cannot be trusted to.
	if l.Serves && !l.withinRate(e, Arrival{}) {
		return l.endpoint.Refuse(protocol.RateLimited)
	}
	header := message.FrameHeader{Kind: message.Call, Number: l.Methods.Theirs(e.Number), About: about, Serial: serial}
	if e.Unreliable {
		return l.PushUnreliable(header, payload)
	}
	return l.PushReliable(header, payload)
}

// PushReliable queues a frame for the stream.
func (l *Link) PushReliable(h message.FrameHeader, payload []byte) error {
	if err := l.checkSize(payload, protocol.MaxPayload); err != nil {
		return err
	}
	if l.Reliable.Len() >= limits.MaxQueue {
		// A client's own call can simply return an error. If any other reliable frame were lost, the two ends would
		// disagree, so the connection must end.
		if l.Serves || h.Kind == message.End || h.Kind == message.Reply {
			l.Overflowed = true
		}
		return protocol.QueueFull
	}
	l.Reliable.Push(h, payload)
	return nil
}

// PushUnreliable queues a frame for a datagram.
func (l *Link) PushUnreliable(h message.FrameHeader, payload []byte) error {
	if err := l.checkSize(payload, protocol.MaxUnreliable); err != nil {
		return err
	}
	if l.Unreliable.Len() >= limits.MaxUnreliableQueue {
		return protocol.QueueFull
	}
	l.Unreliable.Push(h, payload)
	return nil
}

// checkSize returns an error if the link is closed, or if a payload is longer than limit.
func (l *Link) checkSize(payload []byte, limit int) error {
	if l.closed {
		return protocol.NotConnected
	}
	if len(payload) > limit {
		return fmt.Errorf("%w: it takes %d bytes, and the limit is %d", protocol.TooLarge, len(payload), limit)
	}
	return nil
}
