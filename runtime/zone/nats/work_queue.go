package nats

import (
	"context"
	"sync"
)

// maxQueued is the length at which a queue begins to drop messages. Package zone allows for the loss of any message.
const maxQueued = 1 << 14

// workQueue passes functions from any goroutine to the one goroutine that runs them.
type workQueue struct {
	// mu guards work.
	mu   sync.Mutex
	work []func()
	// ready holds a signal when work has been added.
	ready chan struct{}
}

func newWorkQueue() *workQueue { return &workQueue{ready: make(chan struct{}, 1)} }

// add queues a function that must not be lost.
func (q *workQueue) add(run func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.work = append(q.work, run)
	q.signal()
}

// addUnlessFull queues a function that may be lost.
func (q *workQueue) addUnlessFull(run func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.work) < maxQueued {
		q.work = append(q.work, run)
	}
	q.signal()
}

func (q *workQueue) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// runAll runs the functions that are in the queue now, in order.
func (q *workQueue) runAll() {
	q.mu.Lock()
	work := q.work
	q.work = nil
	q.mu.Unlock()
	for _, run := range work {
		run()
	}
}

// serve runs functions as they are added, until ctx is done.
func (q *workQueue) serve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.ready:
			q.runAll()
		}
	}
}
