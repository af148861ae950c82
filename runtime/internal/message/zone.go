package message

import (
	"encoding/binary"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// RootID is the ID of the entity that every world has.
const RootID protocol.ID = 1

// SubjectOf returns the entity that decides which zone runs a call: the entity that the call is about, or else the
// root. A player sees the root of their home zone only.
func SubjectOf(call Frame) protocol.ID { return max(call.About, RootID) }

// Routed is the contents of a [RoutedCall] frame. The client sends the call again to each zone that comes to have
// its subject, until a zone gives a [Receipt]. The serials let the zones run it once, and in order.
type Routed struct {
	// Subject is the [SubjectOf] the call.
	Subject protocol.ID
	// Serial is the call's sequence number. Each client counts its routed calls from 1, across all subjects.
	Serial uint64
	// Previous is the serial of the client's previous call about the same subject. It is zero if a zone has confirmed
	// that call with a [Receipt].
	Previous uint64
	// Call is a [Call] frame.
	Call Frame
}

// PushRouted queues a routed call.
func (q *Queue) PushRouted(r Routed) {
	payload := binary.AppendUvarint(nil, r.Previous)
	payload = appendFrame(payload, r.Call.FrameHeader, r.Call.Payload, &q.header)
	q.Push(FrameHeader{Kind: RoutedCall, About: r.Subject, Serial: r.Serial}, payload)
}

// ParseRouted reads a [RoutedCall] frame.
func ParseRouted(f Frame) (Routed, error) {
	previous, size := binary.Uvarint(f.Payload)
	if size <= 0 {
		return Routed{}, Malformed("a routed call")
	}
	call, rest, err := cutFrame(f.Payload[size:])
	if err != nil || len(rest) > 0 || call.Kind != Call || SubjectOf(call) != f.About {
		return Routed{}, Malformed("a routed call")
	}
	return Routed{Subject: f.About, Serial: f.Serial, Previous: previous, Call: call}, nil
}

// Receipt returns the header of the frame that acknowledges the call. That frame has no payload.
func (r Routed) Receipt() FrameHeader {
	return FrameHeader{Kind: Receipt, About: r.Subject, Serial: r.Serial}
}

// HandOffAnswerHeader returns the header of a [HandOffAnswer] frame, which has no payload.
func HandOffAnswerHeader() FrameHeader { return FrameHeader{Kind: HandOffAnswer, About: RootID} }
