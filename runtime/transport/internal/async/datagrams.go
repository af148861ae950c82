package async

import (
	"context"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// Datagrams gives a [Link] its datagram methods, on top of a library whose own methods block.
type Datagrams struct {
	// Received holds the datagrams that have arrived. The link fills it, directly or with [Datagrams.ReceiveAll].
	Received queue.Datagrams

	unsent queue.Datagrams
	// sender passes the datagrams in unsent to the library.
	sender *queue.Worker
}

// NewDatagrams returns empty queues. send may block, and is called on another goroutine. A datagram that send cannot
// deliver counts as lost: if the connection has failed, the link's Read reports that.
func NewDatagrams(send func(p []byte) error) *Datagrams {
	d := &Datagrams{}
	d.sender = queue.NewWorker(func() {
		for p := d.unsent.Pop(); p != nil; p = d.unsent.Pop() {
			_ = send(p)
		}
	})
	return d
}

// ReceiveAll queues each datagram that receive returns, until receive fails. receive must return a new slice each time.
func (d *Datagrams) ReceiveAll(ctx context.Context, receive func(context.Context) ([]byte, error)) {
	for {
		p, err := receive(ctx)
		if err != nil {
			return
		}
		d.Received.Adopt(p)
	}
}

// Room implements [Link] for a transport that knows nothing about congestion, apart from whether a send has blocked.
func (d *Datagrams) Room(time.Duration) int {
	if d.sender.Busy() {
		return 0
	}
	return math.MaxInt32
}

// SendDatagram implements [Link].
func (d *Datagrams) SendDatagram(p []byte) {
	d.unsent.Push(p)
	d.sender.Wake()
}

// ReceiveDatagram implements [Link].
func (d *Datagrams) ReceiveDatagram() []byte { return d.Received.Pop() }
