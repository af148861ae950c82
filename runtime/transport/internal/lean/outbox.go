package lean

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/transport/internal/queue"
)

// maxOutboxBytes is the most bytes that wait for a socket. Further packets are dropped.
const maxOutboxBytes = 16 << 20

// outbox collects the packets of all a port's connections, and writes them on another goroutine, because a write can
// block. That goroutine takes everything that has been added by the time it runs, so batches form without a timer.
type outbox struct {
	writer *queue.Worker
	// writing is the batch that the writer has taken. Only the writer uses it.
	writing batch

	mu sync.Mutex
	// filling is the batch that new packets join.
	filling batch
}

// batch is a list of packets to send.
type batch struct {
	// data holds the packets one after another.
	data    []byte
	entries []batchEntry
}

// batchEntry describes one packet of a batch.
type batchEntry struct {
	to *peer
	// start and end are the packet's offsets in the batch's data.
	start, end int
}

func (b *batch) packet(i int) []byte { return b.data[b.entries[i].start:b.entries[i].end] }

// start prepares the outbox to pass its batches to write.
func (o *outbox) start(write func(*batch)) {
	o.writer = queue.NewWorker(func() {
		o.mu.Lock()
		o.filling, o.writing = o.writing, o.filling
		o.mu.Unlock()

		write(&o.writing)
		o.writing.data = o.writing.data[:0]
		o.writing.entries = o.writing.entries[:0]
	})
}

// add queues a copy of a packet.
func (o *outbox) add(packet []byte, to *peer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	b := &o.filling
	start := len(b.data)
	if start >= maxOutboxBytes {
		return
	}
	b.data = append(b.data, packet...)
	b.entries = append(b.entries, batchEntry{to: to, start: start, end: len(b.data)})
	if start == 0 {
		o.writer.Wake()
	}
}
