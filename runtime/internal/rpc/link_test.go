package rpc

import (
	"errors"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// The numbers of the methods that newServerLink declares.
const (
	messageToServer = iota + 1
	requestToServer
	messageToClients
	noSuchMethod
)

// newServerLink returns the server's end of a link. Its handlers do nothing, so requests are never answered.
func newServerLink(t *testing.T) *Link {
	var g Group
	g.Add(&Method{RPC: protocol.RPC{Name: "Message"}})
	g.Add(&Method{RPC: protocol.RPC{Name: "Request"}, Replies: OneReply})
	g.Add(&Method{RPC: protocol.RPC{Name: "Down", ToClients: true}})
	clock := &timeline.Clock{}
	x := NewEndpoint([]*Group{&g}, clock, fault.NewReporter(clock, func(err error) { t.Error(err) }))
	for i := range x.Entries {
		x.Entries[i].Handler = func(*Link, message.Frame, *Serving) error { return nil }
	}
	return x.NewLink(1, true)
}

func callOf(method int, serial uint64, payload []byte) message.Frame {
	return message.Frame{FrameHeader: message.FrameHeader{Number: method, Serial: serial}, Payload: payload}
}

// A well-behaved client refuses these itself, so only a bare link shows that the server does too.
func TestTheServerRefusesWhatAClientShouldNotSend(t *testing.T) {
	calls := map[protocol.Code]message.Frame{
		protocol.WrongDirection: callOf(messageToClients, 0, message.EmptyValue()),
		protocol.EmptyPayload:   callOf(messageToServer, 0, nil),
		protocol.Malformed:      callOf(requestToServer, 0, message.EmptyValue()),
	}
	for code, call := range calls {
		link := newServerLink(t)
		if err := link.Receive(call); err != nil || link.endpoint.Refusals[code] != 1 {
			t.Errorf("%s: got %v, %v", code, err, link.endpoint.Refusals)
		}
	}

	link := newServerLink(t)
	for serial := range uint64(limits.MaxCalls + 3) {
		_ = link.Receive(callOf(requestToServer, serial+1, message.EmptyValue()))
	}
	if link.endpoint.Refusals[protocol.TooManyCalls] != 3 {
		t.Errorf("three requests too many gave %v", link.endpoint.Refusals)
	}
	if err := link.Receive(callOf(noSuchMethod, 0, nil)); !errors.Is(err, protocol.Malformed) {
		t.Errorf("an unknown method gave %v", err)
	}
}

func FuzzFrames(f *testing.F) {
	var q message.Queue
	for kind := range message.HandOffAnswer + 1 {
		header := message.FrameHeader{Kind: kind, Number: int(kind), About: 5, Serial: uint64(kind % 3)}
		q.Push(header, message.EmptyValue())
		f.Add(slices.Clone(q.Bytes()))
	}
	f.Fuzz(func(t *testing.T, run []byte) {
		link := newServerLink(t)
		for len(run) > 0 {
			frame, rest, err := message.CutClientFrame(run)
			if err != nil {
				return
			}
			var again message.Queue
			again.Push(frame.FrameHeader, frame.Payload)
			same, _, err := message.CutClientFrame(again.Bytes())
			if err != nil || same.FrameHeader != frame.FrameHeader || len(rest) >= len(run) {
				t.Fatalf("%+v came back as %+v, %v", frame, same, err)
			}
			if link.Receive(frame) != nil {
				return
			}
			if len(link.serving) > limits.MaxCalls {
				t.Fatalf("%d requests are being served", len(link.serving))
			}
			run = rest
		}
	})
}
