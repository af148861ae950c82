// Package queue holds the bounded buffers between the runtime's goroutine and a
// transport's. Each has one consumer, and reuses its memory.
package queue

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Signal wakes a goroutine. Signals that come together count as one.
type Signal chan struct{}

func (s Signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Datagrams is a queue that drops the oldest when it is full.
type Datagrams struct {
	// Filled is signalled after each Push.
	Filled Signal

	mu      sync.Mutex
	waiting [][]byte
	head    int
	free    [][]byte
	taken   []byte
}

// NewDatagrams returns an empty queue.
func NewDatagrams() *Datagrams { return &Datagrams{Filled: make(Signal, 1)} }

// Push queues a copy of p.
func (q *Datagrams) Push(p []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting)-q.head == transport.DatagramBuffer {
		q.free = append(q.free, q.waiting[q.head])
		q.head++
	}
	if q.head*2 >= len(q.waiting) {
		q.waiting, q.head = q.waiting[:copy(q.waiting, q.waiting[q.head:])], 0
	}
	buf := []byte{}
	if last := len(q.free) - 1; last >= 0 {
		buf, q.free = q.free[last][:0], q.free[:last]
	}
	q.waiting = append(q.waiting, append(buf, p...))
	q.Filled.send()
}

// Pop returns the oldest datagram, which lasts until the next call, or nil.
func (q *Datagrams) Pop() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken != nil {
		q.free, q.taken = append(q.free, q.taken), nil
	}
	if q.head < len(q.waiting) {
		q.taken = q.waiting[q.head]
		q.head++
	}
	return q.taken
}

// Stream is a queue of bytes that has an end.
type Stream struct {
	// Filled is signalled after each Push and End, and Drained after each Take.
	Filled, Drained Signal

	mu             sync.Mutex
	waiting, taken []byte
	end            error
}

// NewStream returns an empty queue.
func NewStream() *Stream { return &Stream{Filled: make(Signal, 1), Drained: make(Signal, 1)} }

// Push queues a copy of p, unless the queue is full. After the end it discards p.
func (q *Stream) Push(p []byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.end != nil {
		return true
	}
	if len(q.waiting) >= transport.StreamBuffer {
		return false
	}
	q.waiting = append(q.waiting, p...)
	q.Filled.send()
	return true
}

// End queues last, full or not, and then the cause. Only the first call counts.
func (q *Stream) End(last []byte, cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.end == nil {
		q.waiting, q.end = append(q.waiting, last...), cause
		q.Filled.send()
	}
}

// Take returns all that is waiting, which lasts until the next call, or if
// nothing is the cause of the end.
func (q *Stream) Take() ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return nil, q.end
	}
	q.taken, q.waiting = q.waiting, q.taken[:0]
	q.Drained.send()
	return q.taken, nil
}
