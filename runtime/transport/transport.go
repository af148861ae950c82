// Package transport defines the interface between the netgen runtime and a network. Its subpackages implement that
// interface.
//
// The runtime polls its connections from one goroutine, which must never wait. No method of these interfaces blocks,
// except Close.
package transport

import "time"

// Conn is an encrypted or in-process connection that carries one ordered, reliable stream and unreliable datagrams. A
// Conn copies the slices that are passed to it. A slice that a method returns is valid until that method is called
// again.
type Conn interface {
	// Room returns how many bytes can be sent during the coming interval without being queued. It returns 0 while
	// datagrams from the previous interval are still waiting to be sent.
	Room(interval time.Duration) int
	// SendDatagram sends p once, with no retransmission. The datagram may be dropped.
	SendDatagram(p []byte)
	// ReceiveDatagram returns a datagram that has arrived, or nil if there is none.
	ReceiveDatagram() []byte
	// Write queues all of p on the stream. If too much data is already waiting for the other end to read, Write queues
	// nothing and returns false.
	Write(p []byte) bool
	// Receive returns the stream bytes that have arrived. When the stream has ended and every byte has been returned,
	// Receive returns the reason as an error. The error is [io.EOF] if the other end called Hangup.
	Receive() ([]byte, error)
	// RemoteAddr returns the address of the other end.
	RemoteAddr() string
	// Hangup writes last, which may be of any size, and ends the stream. The connection closes once the other end has
	// received everything, or has stopped reading for a short while. If the connection is still being dialled, Hangup
	// abandons the attempt.
	Hangup(last []byte)
	// Close calls Hangup, and waits until the connection has closed and its resources have been released.
	Close() error
}

// Listener accepts connections.
type Listener interface {
	// Accept returns a new connection, or nil if none is waiting.
	Accept() Conn
	// Close stops listening, and closes every connection as [Conn.Close] does.
	Close() error
}

// Dialer connects to one server.
type Dialer interface {
	// Dial starts connecting, and returns without waiting. Stream data that is written before the connection is
	// established is queued. If connecting fails, the connection's Receive returns the error.
	Dial() Conn
}

const (
	// StreamBuffer is how many unread bytes a connection holds in each direction.
	StreamBuffer = 256 << 10
	// DatagramBuffer is how many unread datagrams a connection holds.
	DatagramBuffer = 128
)
