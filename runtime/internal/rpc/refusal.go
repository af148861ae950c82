package rpc

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// noticesPerSecond keeps a flood of bad messages from drawing a flood of answers.
	noticesPerSecond = 10
	// maxCodes is the most refusal codes that are counted separately. A limit is needed because a game may pass on
	// codes that a client made up.
	maxCodes = 128
	// otherCodes is the key under which any further codes are counted together.
	otherCodes = "OTHER"
)

// Refuse counts one refusal with a code, and returns the code as an error.
func (x *Endpoint) Refuse(code protocol.Code) error {
	x.Refusals[code]++
	return code
}

// refusalFor counts an error, and returns what the other end may be told of it. An error that has no code is this
// machine's own failure, so it goes to OnError and the other end is told only INTERNAL.
func (l *Link) refusalFor(subject string, err error) *protocol.Refusal {
	x := l.endpoint
	refusal, _ := errors.AsType[*protocol.Refusal](err)
	if refusal == nil {
		code, hasCode := errors.AsType[protocol.Code](err)
		if !hasCode {
			code = protocol.Internal
			x.Failures++
			x.faults.Report(fmt.Errorf("%s from peer %d: %w", subject, l.Peer, err))
		}
		refusal = &protocol.Refusal{Code: code}
	}

	if len(x.Refusals) < maxCodes || x.Refusals[refusal.Code] > 0 {
		x.Refusals[refusal.Code]++
	} else {
		x.Refusals[otherCodes]++
	}
	return refusal
}

// Refuse counts the refusal of a message, a command or a write. None of those expects a reply, so a server tells
// the client with a notice. The subject names what was refused.
func (l *Link) Refuse(subject string, err error) {
	refusal := l.refusalFor(subject, err)
	if !l.Serves || !l.notices.take(l.endpoint.clock.Uptime, 0, noticesPerSecond) {
		return
	}
	w := l.endpoint.Payload()
	message.WriteNotice(w, subject, refusal)
	_ = l.PushReliable(message.FrameHeader{Kind: message.Notice}, w.Bytes()) // a full queue ends the connection
}

func (l *Link) receiveNotice(f message.Frame) error {
	subject, refusal, err := message.ParseNotice(f.Payload)
	if err != nil {
		return message.Malformed("notice: %v", err)
	}
	l.endpoint.faults.Report(fmt.Errorf("the server refused %s: %w", subject, refusal))
	return nil
}
