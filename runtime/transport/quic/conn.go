package quic

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// linger is how long a connection that has hung up waits for its last bytes to be read.
const linger = 2 * time.Second

// conn runs a QUIC connection on goroutines of its own, because quic-go's sends
// block under congestion and the tick must not.
type conn struct {
	address                   string
	streamIn, streamOut       *queue.Stream
	datagramsIn, datagramsOut *queue.Datagrams
	pacer

	// ctx ends the connection without further ado.
	ctx    context.Context
	cancel context.CancelFunc
	hangup sync.Once
	done   chan struct{}
	// established is nil until the handshake is complete.
	established atomic.Pointer[quicgo.Conn]
}

func newConn(address string) *conn {
	c := &conn{
		address: address, done: make(chan struct{}),
		streamIn: queue.NewStream(), streamOut: queue.NewStream(),
		datagramsIn: queue.NewDatagrams(), datagramsOut: queue.NewDatagrams(),
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *conn) ReceiveDatagram() []byte  { return c.datagramsIn.Pop() }
func (c *conn) Write(p []byte) bool      { return c.streamOut.Push(p) }
func (c *conn) Receive() ([]byte, error) { return c.streamIn.Take() }
func (c *conn) RemoteAddr() string       { return c.address }

func (c *conn) SendDatagram(p []byte) {
	if established := c.established.Load(); established != nil {
		c.note(established, len(p))
		c.datagramsOut.Push(p)
	}
}

func (c *conn) Room(interval time.Duration) int {
	if established := c.established.Load(); established != nil {
		return c.room(established.ConnectionStats(), interval)
	}
	return 0
}

func (c *conn) Hangup(last []byte) {
	c.hangup.Do(func() {
		c.streamOut.End(last, io.EOF)
		c.streamIn.End(nil, net.ErrClosed)
		if c.established.Load() == nil {
			c.cancel()
			return
		}
		timer := time.AfterFunc(linger, c.cancel)
		context.AfterFunc(c.ctx, func() { timer.Stop() })
	})
}

func (c *conn) Close() error {
	c.Hangup(nil)
	<-c.done
	return nil
}

// finish gives the cause of the end to the reader, and releases Close.
func (c *conn) finish(cause error) {
	c.streamIn.End(nil, cause)
	c.cancel()
	close(c.done)
}

// serve moves bytes until either end closes the connection, and returns why.
func (c *conn) serve(established *quicgo.Conn, stream *quicgo.Stream) error {
	var group sync.WaitGroup
	group.Go(func() { c.writeStream(stream) })
	group.Go(func() { c.sendDatagrams(established) })
	group.Go(func() { c.receiveDatagrams(established) })
	group.Go(func() {
		<-c.ctx.Done()
		_ = established.CloseWithError(0, "") // it only ever returns nil
	})
	// The other end's end of stream is its hangup. Closing then tells it that all was read.
	err := c.readStream(stream)
	c.cancel()
	group.Wait()
	return err
}

func (c *conn) readStream(stream *quicgo.Stream) error {
	buf := make([]byte, 4<<10)
	for {
		n, err := stream.Read(buf)
		// While the queue is full, flow control holds the sender back.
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

func (c *conn) writeStream(stream *quicgo.Stream) {
	for {
		data, end := c.streamOut.Take()
		if end != nil {
			_ = stream.Close() // if the connection has failed, readStream reports it
			return
		}
		if len(data) > 0 {
			if _, err := stream.Write(data); err != nil {
				return
			}
			continue
		}
		select {
		case <-c.streamOut.Filled:
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *conn) sendDatagrams(established *quicgo.Conn) {
	for {
		for datagram := c.datagramsOut.Pop(); datagram != nil; datagram = c.datagramsOut.Pop() {
			err := established.SendDatagram(datagram)
			if _, tooLarge := errors.AsType[*quicgo.DatagramTooLargeError](err); err != nil && !tooLarge {
				return
			}
		}
		select {
		case <-c.datagramsOut.Filled:
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *conn) receiveDatagrams(established *quicgo.Conn) {
	for {
		datagram, err := established.ReceiveDatagram(c.ctx)
		if err != nil {
			return
		}
		c.datagramsIn.Push(datagram)
	}
}
