// Package transport is the interface between the netgen runtime and a network.
// The packages below it implement it.
//
// The runtime polls from one goroutine and must never be made to wait, so apart
// from Close no method here blocks.
package transport

import "time"

// Conn is an encrypted or in-process connection that carries one ordered,
// reliable stream and unreliable datagrams. Slices passed in are copied, and
// slices returned last until the same method is called again.
type Conn interface {
	// Room returns how many bytes the path can take over the coming interval
	// without queueing. It is 0 while the last interval's datagrams have not left.
	Room(interval time.Duration) int
	// SendDatagram sends p at most once, or drops it.
	SendDatagram(p []byte)
	// ReceiveDatagram returns a datagram that has arrived, or nil.
	ReceiveDatagram() []byte
	// Write queues all of p on the stream. It returns false, and queues nothing,
	// while too much is waiting for the other end to read.
	Write(p []byte) bool
	// Receive returns the stream bytes that have arrived. Once there will be no
	// more it returns the cause, which is [io.EOF] after a Hangup.
	Receive() ([]byte, error)
	// RemoteAddr names the other end.
	RemoteAddr() string
	// Hangup ends the stream with last, and closes the connection once that has
	// arrived or a short while has passed.
	Hangup(last []byte)
	// Close hangs up and waits until the connection has released everything.
	Close() error
}

// Listener accepts connections.
type Listener interface {
	// Accept returns a connection that is waiting, or nil.
	Accept() Conn
	// Close hangs up every connection and waits until all is released.
	Close() error
}

// Dialer connects to one server.
type Dialer interface {
	// Dial returns at once. What is written meanwhile is queued, and a failure
	// to connect is an error from Receive.
	Dial() Conn
}

const (
	// StreamBuffer is how many unread bytes a connection holds in each direction.
	StreamBuffer = 256 << 10
	// DatagramBuffer is how many unread datagrams a connection holds.
	DatagramBuffer = 128
)
