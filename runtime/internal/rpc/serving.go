package rpc

import (
	"context"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Serving is a request from the other end that this machine has yet to finish answering.
type Serving struct {
	link   *Link
	entry  *Entry
	serial uint64
	// done says that the request has been answered, or that the caller no longer waits.
	done bool
	// cause is why the request is done.
	cause error
	// ctx and cancel are nil until the handler first asks for the context.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// Link returns the link that the request came on.
func (s *Serving) Link() *Link { return s.link }

// Entry returns the request's method.
func (s *Serving) Entry() *Entry { return s.entry }

// Context is done once nobody waits for an answer.
func (s *Serving) Context() context.Context {
	if s.ctx == nil {
		s.ctx, s.cancel = context.WithCancelCause(context.Background())
		if s.done {
			s.cancel(s.cause)
		}
	}
	return s.ctx
}

// Err returns why no more replies can be sent, or nil if they can.
func (s *Serving) Err() error { return s.cause }

// Reply sends one reply. Unless the method is a stream, that ends the request.
func (s *Serving) Reply(payload []byte) error {
	if s.done {
		return s.cause
	}
	isStream := s.entry.Replies == ManyReplies
	// A stream of replies may fill only half of the queue. A handler that replies too fast then gets an error, and its
	// client is not dropped for a full queue.
	if isStream && s.link.Reliable.Len() > limits.MaxQueue/2 {
		return protocol.QueueFull
	}
	if err := s.link.PushReliable(message.FrameHeader{Kind: message.Reply, Serial: s.serial}, payload); err != nil {
		return err
	}
	if onReply := s.link.endpoint.OnReply; onReply != nil {
		onReply(s.link, s.entry, payload)
	}
	if !isStream {
		s.finish(protocol.Answered)
	}
	return nil
}

// End ends the request with a refusal. A nil error ends a stream successfully.
func (s *Serving) End(err error) {
	if s.done {
		return
	}
	var payload []byte
	if err != nil {
		refusal := s.link.refusalFor(s.entry.String(), err)
		w := s.link.endpoint.Payload()
		message.WriteRefusal(w, refusal)
		payload = w.Bytes()
	}
	header := message.FrameHeader{Kind: message.End, Serial: s.serial}
	_ = s.link.PushReliable(header, payload) // a full queue ends the connection
	s.finish(protocol.Answered)
}

// finish forgets the request, and cancels its context.
func (s *Serving) finish(cause error) {
	s.done = true
	s.cause = cause
	s.link.serving = slices.DeleteFunc(s.link.serving, func(other *Serving) bool { return other == s })
	if s.cancel != nil {
		s.cancel(cause)
	}
}

func (l *Link) receiveCancel(serial uint64) {
	if at := slices.IndexFunc(l.serving, func(s *Serving) bool { return s.serial == serial }); at >= 0 {
		l.serving[at].finish(protocol.Canceled)
	}
}
