package recording

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/transport"
)

// playbackConn is the dialer and the connection of a playback's client. The client reads the playback encoder's
// messages from the stream, and everything that the client sends is discarded.
type playbackConn struct {
	// unread holds the stream bytes that the client has not yet received.
	unread message.Buffer
}

func (c *playbackConn) Receive() ([]byte, error) {
	data := c.unread
	c.unread = nil
	return data, nil
}

func (c *playbackConn) Dial() transport.Conn  { return c }
func (*playbackConn) Transports() []string    { return []string{"recording"} }
func (*playbackConn) Room(time.Duration) int  { return math.MaxInt32 }
func (*playbackConn) SendDatagram([]byte)     {}
func (*playbackConn) ReceiveDatagram() []byte { return nil }
func (*playbackConn) Write([]byte) bool       { return true }
func (*playbackConn) RemoteAddr() string      { return "a recording" }
func (*playbackConn) Hangup([]byte)           {}
func (*playbackConn) Close() error            { return nil }
