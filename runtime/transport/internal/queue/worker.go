package queue

import "sync/atomic"

// Worker empties a queue on a goroutine that exists only while there is work, so that an idle queue costs no stack.
type Worker struct {
	// requests counts the calls of Wake that no finished run of the job has answered.
	requests atomic.Int64
	// run is the body of the goroutine. It is stored so that starting the goroutine allocates nothing.
	run func()
}

// NewWorker returns a worker that calls job. Two calls of job never overlap.
func NewWorker(job func()) *Worker {
	w := &Worker{}
	w.run = func() {
		for pending := w.requests.Load(); pending > 0; pending = w.requests.Add(-pending) {
			job()
		}
	}
	return w
}

// Wake makes sure that a call of the job begins after this moment. It does not block.
func (w *Worker) Wake() {
	if w.requests.Add(1) == 1 {
		go w.run()
	}
}

// Busy reports whether the job is running or about to run.
func (w *Worker) Busy() bool { return w.requests.Load() > 0 }
