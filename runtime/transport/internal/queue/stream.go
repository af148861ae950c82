// Package queue provides the bounded queues between the runtime's goroutine and a transport's goroutines. Each queue
// must have only one consumer, because it reuses the memory that it returned to that consumer.
package queue

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Stream is a queue of bytes that can be ended with an error.
type Stream struct {
	// Drained is signalled after each Take that returns data and after End, to wake a producer that found the queue
	// full.
	Drained Signal

	mu sync.Mutex
	// waiting holds the queued bytes.
	waiting []byte
	// taken is the buffer that Take returned last. The next Take reuses it for waiting.
	taken []byte
	// end is the cause that was passed to End, or nil while the stream is open.
	end error
}

// NewStream returns an empty queue.
func NewStream() *Stream { return &Stream{Drained: make(Signal, 1)} }

// Push queues a copy of p, or reports false if the queue is full. After End, Push discards p and reports true.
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
	return true
}

// End queues last, even if the queue is full, and ends the stream with a cause. Later calls do nothing.
func (q *Stream) End(last []byte, cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.end == nil {
		q.waiting = append(q.waiting, last...)
		q.end = cause
		q.Drained.Send() // A producer that is waiting for room can go on, because Push always succeeds after End.
	}
}

// Take removes and returns all queued bytes, which are valid until the next call of Take. If the queue is empty and has
// ended, Take returns the cause that was passed to End.
func (q *Stream) Take() ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return nil, q.end
	}
	q.taken, q.waiting = q.waiting, q.taken[:0]
	q.Drained.Send()
	return q.taken, nil
}
