package exchange

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Stream reads the exchange's messages from a connection, at either end.
type Stream struct {
	Conn transport.Conn

	inbox message.Inbox
}

// Next returns the next message, which is valid until the next call. It returns nil and no error if no whole message
// has arrived. If the other end has said goodbye, the error carries its [*protocol.Refusal].
func (s *Stream) Next(limit int) ([]byte, error) {
	data, err := s.inbox.Next(limit)
	if data != nil || err != nil {
		return data, err
	}
	if err := s.Fill(); err != nil {
		return nil, err
	}
	return s.inbox.Next(limit)
}

// Fill keeps the bytes that have arrived for a later call of Next. It returns an error if the connection has ended.
func (s *Stream) Fill() error {
	arrived, err := s.Conn.Receive()
	s.inbox.Feed(arrived)
	if err != nil {
		return fmt.Errorf("%w: %w", protocol.ConnectionLost, err)
	}
	return nil
}

// Unread returns the bytes that have arrived after the last message that Next returned.
func (s *Stream) Unread() []byte { return s.inbox.Unparsed() }

// Refuse ends the connection, and tells the other end why.
func (s *Stream) Refuse(reason *protocol.Refusal) { s.Conn.Hangup(message.AppendGoodbye(nil, reason)) }
