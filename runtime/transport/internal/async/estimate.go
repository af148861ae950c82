package async

import (
	"sync/atomic"

	"github.com/netgen-go/netgen/runtime/transport"
)

// typicalPayload is about how much of a long message fits in one packet.
const typicalPayload = 1200

// Estimate gives a [Link] its Traffic method, if the link sees only messages and not the packets that carry them.
type Estimate struct {
	// Path is the name of the transport.
	Path string
	// Overhead is how many bytes the transport and the layers below it add to each packet.
	Overhead int

	sent, received atomic.Uint64
}

// CountSent counts an outgoing message of the given size.
func (e *Estimate) CountSent(size int) { e.sent.Add(e.onTheWire(size)) }

// CountReceived counts an incoming message of the given size.
func (e *Estimate) CountReceived(size int) { e.received.Add(e.onTheWire(size)) }

func (e *Estimate) onTheWire(size int) uint64 {
	packets := size/typicalPayload + 1
	return uint64(size + packets*e.Overhead)
}

// Traffic implements [Link].
func (e *Estimate) Traffic() transport.Traffic {
	return transport.Traffic{Path: e.Path, BytesSent: e.sent.Load(), BytesReceived: e.received.Load()}
}
