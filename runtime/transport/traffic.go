package transport

import "github.com/netgen-go/netgen/runtime/protocol"

// Traffic says what a connection has cost on the network, and which path its datagrams take.
type Traffic = protocol.Traffic

// Measured is implemented by a [Conn] that can report its [Traffic]. A Conn that wraps another can implement it by
// calling [TrafficOf].
type Measured interface{ Traffic() Traffic }

// TrafficOf returns a connection's traffic, or the zero Traffic if the connection does not implement [Measured].
func TrafficOf(c Conn) Traffic {
	if measured, ok := c.(Measured); ok {
		return measured.Traffic()
	}
	return Traffic{}
}
