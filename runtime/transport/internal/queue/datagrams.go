package queue

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Datagrams is a queue of datagrams. When the queue is full, a new datagram replaces the oldest one.
// The zero Datagrams is an empty queue.
type Datagrams struct {
	mu sync.Mutex
	// waiting holds the queued datagrams from index head onwards, oldest first.
	waiting [][]byte
	// head is the index of the oldest queued datagram. Earlier elements of waiting are stale.
	head int
	// free holds buffers that Push can reuse.
	free [][]byte
	// taken is the buffer that Pop returned last, which the consumer may still be reading.
	taken []byte
}

// Push queues a copy of p.
func (q *Datagrams) Push(p []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.makeRoom()
	buf := []byte{} // The buffer must not be nil even for an empty datagram, because Pop returns nil for "none".
	if last := len(q.free) - 1; last >= 0 {
		buf = q.free[last][:0]
		q.free = q.free[:last]
	}
	q.waiting = append(q.waiting, append(buf, p...))
}

// Adopt queues p itself, which saves a copy. p must not be nil, and the caller must not use p again.
func (q *Datagrams) Adopt(p []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.makeRoom()
	// A caller that brings its own buffers never takes a free one, so the free buffers would pile up.
	q.free = q.free[:0]
	q.waiting = append(q.waiting, p)
}

// makeRoom prepares waiting for one more datagram. The caller must hold the mutex.
func (q *Datagrams) makeRoom() {
	if len(q.waiting)-q.head == transport.DatagramBuffer {
		q.free = append(q.free, q.waiting[q.head])
		q.head++
	}
	if q.head*2 >= len(q.waiting) {
		// At least half of the slice is stale, so move the queued datagrams to its start.
		queued := copy(q.waiting, q.waiting[q.head:])
		q.waiting = q.waiting[:queued]
		q.head = 0
	}
}

// Pop removes and returns the oldest datagram, or returns nil if the queue is empty. The datagram is valid until the
// next call of Pop.
func (q *Datagrams) Pop() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken != nil {
		q.free = append(q.free, q.taken)
		q.taken = nil
	}
	if q.head < len(q.waiting) {
		q.taken = q.waiting[q.head]
		q.head++
	}
	return q.taken
}
