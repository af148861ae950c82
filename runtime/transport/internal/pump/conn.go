// Package pump runs a blocking connection on goroutines of its own, behind the
// interface that the runtime polls. Sends block under congestion, and the tick must not.
package pump

import (
	"context"
	"io"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// linger is how long a connection that has hung up waits for its last bytes to be read.
const linger = 2 * time.Second

// Link is an established connection. Its methods block, apart from those of its [Pacer].
type Link interface {
	// Read returns io.EOF when the other end has called CloseWrite.
	io.ReadWriter
	CloseWrite() error
	SendDatagram(p []byte) error
	ReceiveDatagram(ctx context.Context) ([]byte, error)
	// Abort ends the connection, and so every call that is blocked.
	Abort()
	Pacer
}

// Pacer knows what a path can take. Only the runtime's goroutine calls it.
type Pacer interface {
	Room(interval time.Duration) int
	// Sending is told of each datagram as it is queued.
	Sending(size int)
}

// Unpaced is the [Pacer] of a path that tells nothing of its congestion.
type Unpaced struct{}

// Room implements [Pacer].
func (Unpaced) Room(time.Duration) int { return math.MaxInt32 }

// Sending implements [Pacer].
func (Unpaced) Sending(int) {}

// Conn is a [transport.Conn].
type Conn struct {
	address                   string
	streamIn, streamOut       *queue.Stream
	datagramsIn, datagramsOut *queue.Datagrams
	// sending says that a datagram has left the queue and not yet been taken by the link.
	sending atomic.Bool

	// ctx ends the connection without further ado.
	ctx    context.Context
	cancel context.CancelFunc
	hangup sync.Once
	done   chan struct{}
	link   atomic.Pointer[Link] // nil until it is established
}

func newConn(address string) *Conn {
	c := &Conn{
		address: address, done: make(chan struct{}),
		streamIn: queue.NewStream(), streamOut: queue.NewStream(),
		datagramsIn: queue.NewDatagrams(), datagramsOut: queue.NewDatagrams(),
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Dial returns a connection at once, which connect establishes in the background.
func Dial(address string, connect func(context.Context) (Link, error)) transport.Conn {
	c := newConn(address)
	go func() {
		link, err := connect(c.ctx)
		if err != nil {
			c.finish(err)
			return
		}
		c.link.Store(&link)
		c.serve(link)
	}()
	return c
}

// ReceiveDatagram implements [transport.Conn].
func (c *Conn) ReceiveDatagram() []byte { return c.datagramsIn.Pop() }

// Write implements [transport.Conn].
func (c *Conn) Write(p []byte) bool { return c.streamOut.Push(p) }

// Receive implements [transport.Conn].
func (c *Conn) Receive() ([]byte, error) { return c.streamIn.Take() }

// RemoteAddr implements [transport.Conn].
func (c *Conn) RemoteAddr() string { return c.address }

// SendDatagram implements [transport.Conn].
func (c *Conn) SendDatagram(p []byte) {
	if link := c.link.Load(); link != nil {
		(*link).Sending(len(p))
		c.datagramsOut.Push(p)
	}
}

// Room implements [transport.Conn].
func (c *Conn) Room(interval time.Duration) int {
	if link := c.link.Load(); link != nil && !c.sending.Load() {
		return (*link).Room(interval)
	}
	return 0
}

// Hangup implements [transport.Conn].
func (c *Conn) Hangup(last []byte) {
	c.hangup.Do(func() {
		c.streamOut.End(last, io.EOF)
		c.streamIn.End(nil, net.ErrClosed)
		if c.link.Load() == nil {
			c.cancel()
			return
		}
		timer := time.AfterFunc(linger, c.cancel)
		context.AfterFunc(c.ctx, func() { timer.Stop() })
	})
}

// Close implements [transport.Conn].
func (c *Conn) Close() error {
	c.Hangup(nil)
	<-c.done
	return nil
}

// finish gives the cause of the end to the reader, and releases Close.
func (c *Conn) finish(cause error) {
	c.streamIn.End(nil, cause)
	c.cancel()
	close(c.done)
}

// serve moves bytes until either end closes the connection.
func (c *Conn) serve(link Link) {
	var group sync.WaitGroup
	group.Go(func() { c.writeStream(link) })
	group.Go(func() { c.sendDatagrams(link) })
	group.Go(func() { c.receiveDatagrams(link) })
	group.Go(func() {
		<-c.ctx.Done()
		link.Abort()
	})
	// The other end's end of stream is its hangup. Closing then tells it that all was read.
	err := c.readStream(link)
	c.cancel()
	group.Wait()
	c.finish(err)
}

// await reports false if the connection ends before the signal comes.
func (c *Conn) await(signal queue.Signal) bool {
	select {
	case <-signal:
		return true
	case <-c.ctx.Done():
		return false
	}
}

func (c *Conn) readStream(link Link) error {
	buf := make([]byte, 4<<10)
	for {
		n, err := link.Read(buf)
		// While the queue is full, flow control holds the sender back.
		for n > 0 && !c.streamIn.Push(buf[:n]) {
			if !c.await(c.streamIn.Drained) {
				return net.ErrClosed
			}
		}
		if err != nil {
			return err
		}
	}
}

// The senders stop at an error and leave it to readStream to report.

func (c *Conn) writeStream(link Link) {
	for {
		switch data, end := c.streamOut.Take(); {
		case end != nil:
			_ = link.CloseWrite()
			return
		case len(data) > 0:
			if _, err := link.Write(data); err != nil {
				return
			}
		case !c.await(c.streamOut.Filled):
			return
		}
	}
}

func (c *Conn) sendDatagrams(link Link) {
	for c.await(c.datagramsOut.Filled) {
		c.sending.Store(true)
		for datagram := c.datagramsOut.Pop(); datagram != nil; datagram = c.datagramsOut.Pop() {
			if link.SendDatagram(datagram) != nil {
				return
			}
		}
		c.sending.Store(false)
	}
}

func (c *Conn) receiveDatagrams(link Link) {
	for {
		datagram, err := link.ReceiveDatagram(c.ctx)
		if err != nil {
			return
		}
		c.datagramsIn.Push(datagram)
	}
}
