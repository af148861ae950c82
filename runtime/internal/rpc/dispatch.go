package rpc

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Receive acts on a frame from the other end. It returns an error only if the frame breaks the protocol.
// A call that is merely refused is answered with a refusal.
func (l *Link) Receive(f message.Frame) error {
	if l.closed {
		return nil
	}
	switch f.Kind {
	case message.Reply, message.End:
		return l.receiveAnswer(f)
	case message.Cancel:
		l.receiveCancel(f.Serial)
		return nil
	case message.Call:
		if e := l.EntryOf(f); e != nil {
			l.receiveCall(e, f)
			return nil
		}
	case message.LogBase, message.LogEvent:
		if e := l.EntryOf(f); e != nil && !l.Serves {
			l.receiveLogFrame(e, f)
			return nil
		}
	case message.Notice:
		if !l.Serves {
			return l.receiveNotice(f)
		}
	}
	return message.Malformed("a frame of kind %d and number %d", f.Kind, f.Number)
}

func (l *Link) receiveCall(e *Entry, call message.Frame) {
	var serving *Serving
	if call.Serial != 0 {
		serving = &Serving{link: l, entry: e, serial: call.Serial}
	}
	err := l.checkCall(e, call)
	if err == nil {
		if serving != nil {
			l.serving = append(l.serving, serving)
		}
		err = fault.Safely(func() error { return e.Handler(l, call, serving) })
	}
	if err == nil {
		return
	}
	if serving != nil && !serving.done {
		serving.End(err)
	} else {
		l.Refuse(e.String(), err)
	}
}

// checkCall returns the reason why a call must not reach its handler, or nil.
func (l *Link) checkCall(e *Entry, call message.Frame) error {
	isRequest := call.Serial != 0
	switch {
	case e.ToClients == l.Serves:
		return protocol.WrongDirection
	case isRequest == (e.Replies == NoReply):
		return protocol.Malformed
	case l.Serves && !l.withinRate(e, l.Arrival):
		return protocol.RateLimited
	case isRequest && len(l.serving) >= limits.MaxCalls:
		return protocol.TooManyCalls
	case len(call.Payload) == 0:
		return protocol.EmptyPayload
	case e.Handler == nil:
		return protocol.NoHandler
	default:
		return nil
	}
}

func (l *Link) receiveLogFrame(e *Entry, f message.Frame) {
	if e.Follower == nil {
		return
	}
	if err := fault.Safely(func() error { return e.Follower(l, f) }); err != nil {
		l.endpoint.faults.Report(fmt.Errorf("the log of %v: %w", e.Method, err))
	}
}
