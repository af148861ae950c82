package zone

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// messenger sends messages to the servers of other zones, and screens the messages that come from them.
type messenger struct {
	loop *updateLoop
	zone *assignment
	// epochs has the highest epoch that each other zone has used in a message.
	epochs map[uint16]uint64
}

// send publishes a message to a zone. The message may be lost.
func (m *messenger) send(to uint16, message record.Message) {
	message.From = m.zone.number
	message.Epoch = m.zone.epoch
	m.loop.broker.Publish(zoneSubject(to), encode(record.MessageCodec, message))
}

// decode reads a message from another zone. It reports a malformed message, and then returns false.
func (m *messenger) decode(data []byte) (message record.Message, ok bool) {
	message, err := record.Decode(record.MessageCodec, data)
	needsParcel := message.Topic == record.Deliver
	if err == nil && (!m.zone.worldHasZone(message.From) || needsParcel != (message.Parcel != nil)) {
		err = protocol.Malformed
	}
	if err != nil {
		m.loop.report("reading another zone's message", err)
	}
	return message, err == nil
}

// accept reports whether to act on a message. A message from a server that has since been replaced is ignored.
func (m *messenger) accept(message *record.Message) bool {
	if message.Epoch < m.epochs[message.From] || m.loop.isEnding() {
		return false
	}
	m.epochs[message.From] = message.Epoch
	return true
}
