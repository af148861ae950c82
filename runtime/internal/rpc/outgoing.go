package rpc

import (
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// DefaultTimeout is how long a request waits for a reply, and how long a stream waits for its next reply.
const DefaultTimeout = 10 * time.Second

// Outgoing is a request that this machine has made.
type Outgoing struct {
	// Timeout is counted from the request, or from its last reply. Zero means no timeout.
	Timeout time.Duration
	// OnReply decodes one reply. An error from it ends the request.
	OnReply func(from *Link, payload []byte) error
	// OnEnd is called exactly once, with nil if the request succeeded.
	OnEnd func(error)

	// link is nil before the request is sent, and after it has ended.
	link *Link
	// entry is the request's method. It is nil for local work that only uses the timeout: see [Link.Track].
	entry  *Entry
	serial uint64
	// heardAt is the uptime at which the request was sent or its last reply came.
	heardAt time.Duration
}

// Request sends a request, and keeps o until the request ends.
func (l *Link) Request(e *Entry, about protocol.ID, payload []byte, o *Outgoing) error {
	if l.requests.len() >= limits.MaxCalls {
		return l.endpoint.Refuse(protocol.TooManyCalls)
	}
	l.lastSerial++
	if err := l.Send(e, about, l.lastSerial, payload); err != nil {
		return err
	}
	o.entry = e
	o.serial = l.lastSerial
	l.Track(o)
	return nil
}

// Track applies o's timeout without sending a request. It is for slow work on this machine.
func (l *Link) Track(o *Outgoing) {
	o.link = l
	o.heardAt = l.endpoint.clock.Uptime
	l.requests.add(o)
}

// TimeLeft returns how long o has until it times out. It returns zero if o has no timeout.
func (l *Link) TimeLeft(o *Outgoing) time.Duration {
	return max(o.heardAt+o.Timeout-l.endpoint.clock.Uptime, 0)
}

// Awaits reports whether the request with a serial has yet to end.
func (l *Link) Awaits(serial uint64) bool { return l.requests.find(serial) != nil }

// Fail ends the request with a serial, unless it has ended already.
func (l *Link) Fail(serial uint64, err error) {
	if o := l.requests.find(serial); o != nil {
		o.Finish(err)
	}
}

// Waiting reports whether the request has yet to end.
func (o *Outgoing) Waiting() bool { return o.link != nil }

// Abort ends the request with an error, and tells the other end to stop serving it.
func (o *Outgoing) Abort(reason error) {
	if o.link != nil && o.entry != nil {
		// The queue's limit is ignored here. Without this frame the other end would serve the request for ever.
		o.link.Reliable.Push(message.FrameHeader{Kind: message.Cancel, Serial: o.serial}, nil)
	}
	o.Finish(reason)
}

// Finish ends the request, unless it has ended already.
func (o *Outgoing) Finish(err error) {
	l := o.link
	if l == nil {
		return
	}
	o.link = nil
	l.requests.noteEnded()
	l.endpoint.faults.Call(func() { o.OnEnd(err) })
}

// ExpireRequests fails the link's requests that have waited too long.
func (l *Link) ExpireRequests() {
	expired := func(o *Outgoing) bool { return o.Timeout > 0 && l.endpoint.clock.Uptime-o.heardAt >= o.Timeout }
	for _, o := range l.requests.matching(expired) {
		// Check again, because the game's callback for an earlier request may have given this one more time.
		if expired(o) {
			o.Abort(protocol.TimedOut)
		}
	}
}

// receiveAnswer acts on a Reply or an End frame.
func (l *Link) receiveAnswer(f message.Frame) error {
	o := l.requests.find(f.Serial)
	switch {
	case o == nil:
		// The request was cancelled, or has timed out.
	case f.Kind == message.Reply:
		l.receiveReply(o, f.Payload)
	case len(f.Payload) == 0 && o.entry.Replies == ManyReplies:
		o.Finish(nil)
	default:
		refusal, err := message.ParseRefusal(f.Payload)
		if err != nil {
			return message.Malformed("the end of a request: %v", err)
		}
		o.Finish(refusal)
	}
	return nil
}

func (l *Link) receiveReply(o *Outgoing, payload []byte) {
	o.heardAt = l.endpoint.clock.Uptime
	err := fault.Safely(func() error { return o.OnReply(l, payload) })
	if err != nil {
		_ = l.refusalFor("a reply to "+o.entry.String(), err) // only to count and report the error
		o.Abort(err)
	} else if o.entry.Replies == OneReply {
		o.Finish(nil)
	}
}
