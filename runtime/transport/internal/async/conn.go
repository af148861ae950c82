// Package async turns a blocking connection into a [transport.Conn], whose methods never block. A network send can
// block under congestion, but the game's tick must not. The blocking calls are therefore made on other goroutines,
// which exchange data with the runtime through queues. A goroutine that reads lasts as long as its connection, and a
// goroutine that writes exists only while there is something to write.
package async

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// After Hangup, a connection lingers: it stays open so that the other end can read the rest of the stream.
const (
	// maxStall ends the lingering if the link accepts no more stream data for this long.
	maxStall = 5 * time.Second
	// maxLinger is the longest that a connection lingers, even while it makes progress.
	maxLinger = 30 * time.Second
	// maxWriteSize is the most bytes in one write to the link. Each completed write counts as progress.
	maxWriteSize = 16 << 10
)

// Conn is a [transport.Conn] on top of a [Link].
type Conn struct {
	address string
	// link holds nil until the connection is established.
	link atomic.Pointer[Link]

	streamIn  *queue.Stream
	streamOut *queue.Stream
	// writer runs writeStream.
	writer *queue.Worker
	// writingEnded is true once the outgoing stream has been closed or has failed. Only writeStream uses it.
	writingEnded bool

	// ctx is cancelled to end the connection immediately, without lingering.
	ctx        context.Context
	cancel     context.CancelFunc
	hangupOnce sync.Once
	// wrote is signalled each time that a stream write to the link completes.
	wrote queue.Signal
	// lingering points to the listener's count of lingering connections.
	lingering *atomic.Int64
	// done is closed when the connection has ended and its link has been closed.
	done chan struct{}
}

func newConn(address string, lingering *atomic.Int64) *Conn {
	c := &Conn{
		address:   address,
		streamIn:  queue.NewStream(),
		streamOut: queue.NewStream(),
		wrote:     make(queue.Signal, 1),
		lingering: lingering,
		done:      make(chan struct{}),
	}
	c.writer = queue.NewWorker(c.writeStream)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Dial returns a connection without waiting, and calls connect on another goroutine to establish the link.
func Dial(address string, connect func(context.Context) (Link, error)) transport.Conn {
	c := newConn(address, new(atomic.Int64))
	go func() {
		link, err := connect(c.ctx)
		if err != nil {
			c.finish(err)
			return
		}
		c.link.Store(&link)
		c.writer.Wake() // The game may have written while the link was being established.
		c.serve(link)
	}()
	return c
}

// Write implements [transport.Conn].
func (c *Conn) Write(p []byte) bool {
	accepted := c.streamOut.Push(p)
	c.writer.Wake()
	return accepted
}

// Receive implements [transport.Conn].
func (c *Conn) Receive() ([]byte, error) { return c.streamIn.Take() }

// RemoteAddr implements [transport.Conn].
func (c *Conn) RemoteAddr() string { return c.address }

// Room implements [transport.Conn].
func (c *Conn) Room(interval time.Duration) int {
	if link := c.link.Load(); link != nil {
		return (*link).Room(interval)
	}
	return 0
}

// SendDatagram implements [transport.Conn].
func (c *Conn) SendDatagram(p []byte) {
	if link := c.link.Load(); link != nil {
		(*link).SendDatagram(p)
	}
}

// ReceiveDatagram implements [transport.Conn].
func (c *Conn) ReceiveDatagram() []byte {
	if link := c.link.Load(); link != nil {
		return (*link).ReceiveDatagram()
	}
	return nil
}

// Traffic implements [transport.Measured].
func (c *Conn) Traffic() transport.Traffic {
	if link := c.link.Load(); link != nil {
		return (*link).Traffic()
	}
	return transport.Traffic{}
}

// Hangup implements [transport.Conn].
func (c *Conn) Hangup(last []byte) {
	c.hangupOnce.Do(func() {
		c.streamOut.End(last, io.EOF)
		c.streamIn.End(nil, net.ErrClosed)
		if c.link.Load() == nil {
			// Cancel the dial, so that Close does not wait for a connection that is not wanted.
			c.cancel()
			return
		}
		c.writer.Wake()
		go c.linger()
	})
}

// Close implements [transport.Conn].
func (c *Conn) Close() error {
	c.Hangup(nil)
	<-c.done
	return nil
}

// finish marks the connection as ended. Receive will return cause, and Close stops waiting.
func (c *Conn) finish(cause error) {
	c.streamIn.End(nil, cause)
	c.cancel()
	close(c.done)
}

// serve reads the link's stream, and returns when the connection has ended.
func (c *Conn) serve(link Link) {
	abort := sync.OnceFunc(link.Abort)
	context.AfterFunc(c.ctx, abort)

	// readStream returns when the other end hangs up or the link fails. Closing the link after a hangup tells the other
	// end that its whole stream was read, so that it can stop lingering.
	err := c.readStream(link)
	abort()
	c.finish(err)
}

// linger waits until the connection ends, and ends it if maxStall or maxLinger passes first.
func (c *Conn) linger() {
	c.lingering.Add(1)
	defer c.lingering.Add(-1)
	defer c.cancel()
	deadline := time.After(maxLinger)
	for {
		select {
		case <-c.wrote:
			continue
		case <-time.After(maxStall):
		case <-deadline:
		case <-c.ctx.Done():
		}
		return
	}
}

// readStream copies the link's stream to streamIn, and returns the reason that the stream ended.
func (c *Conn) readStream(link Link) error {
	buf := make([]byte, 4<<10)
	for {
		n, err := link.Read(buf)
		// While the queue is full, nothing is read from the link, so flow control slows the sender down.
		for n > 0 && !c.streamIn.Push(buf[:n]) {
			select {
			case <-c.streamIn.Drained:
			case <-c.ctx.Done():
				return net.ErrClosed
			}
		}
		if err != nil {
			return err
		}
	}
}

// writeStream copies what is in streamOut to the link. It stops silently on an error, because readStream will report
// the link's failure.
func (c *Conn) writeStream() {
	link := c.link.Load()
	for link != nil && !c.writingEnded {
		data, end := c.streamOut.Take()
		switch {
		case end != nil:
			c.writingEnded = true
			_ = (*link).CloseWrite()
		case len(data) > 0:
			c.writingEnded = c.writeInPieces(*link, data) != nil
		default:
			return
		}
	}
}

func (c *Conn) writeInPieces(link Link, data []byte) error {
	for piece := range slices.Chunk(data, maxWriteSize) {
		if _, err := link.Write(piece); err != nil {
			return err
		}
		c.wrote.Send()
	}
	return nil
}
