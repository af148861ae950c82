package async

import (
	"io"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Link is an established connection of some transport.
type Link interface {
	// Read and Write use the stream, and may block. Read returns io.EOF when the other end has called CloseWrite.
	io.ReadWriter
	// CloseWrite ends the outgoing stream, and leaves the incoming stream open. It may block.
	CloseWrite() error
	// Abort closes the connection at once, which makes every blocked call return.
	Abort()

	// The remaining methods are those of [transport.Conn] and [transport.Measured]. They never block, and only the
	// runtime's goroutine calls them.

	Room(interval time.Duration) int
	SendDatagram(p []byte)
	ReceiveDatagram() []byte
	Traffic() transport.Traffic
}
