// Package jobs runs a game's slow work on other goroutines, and brings the results back to the world's goroutine.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// ErrBusy is the result of a job that was not started because the maximum number of jobs is already running. Package
// world exports it.
var ErrBusy = errors.New("too much work is running off the tick")

// Runner holds one world's jobs. Only [Runner.Post] may be called from other goroutines.
type Runner struct {
	faults *fault.Reporter
	// timeouts is an RPC link with no connection behind it. Jobs are tracked on it as if they were requests, to reuse
	// the link's handling of timeouts.
	timeouts *rpc.Link
	// running holds the jobs whose results have not been delivered, keyed by job.order.
	running map[uint64]*job
	// closed is true while the runner refuses new jobs.
	closed bool
	queue  queue
}

// Work is the slow part of a job. The function that it returns runs later on the world's goroutine,
// and gives the job's result.
type Work func(ctx context.Context) (result func() error)

type job struct {
	// order is a sequence number that jobs and posted functions share. Results that are ready together are delivered in
	// this order.
	order   uint64
	pending *rpc.Outgoing
	cancel  context.CancelFunc
	// result is what the job's Work returned. It is set before done is closed.
	result func() error
	done   chan struct{}
	// awaited says that [Runner.Await] has already waited for the job once.
	awaited bool
}

// NewRunner returns a runner with no jobs.
func NewRunner(endpoint *rpc.Endpoint, faults *fault.Reporter) *Runner {
	return &Runner{faults: faults, timeouts: endpoint.NewLink(0, false), running: map[uint64]*job{}}
}

// Post queues a function for the world's goroutine.
func (r *Runner) Post(run func()) { r.queue.push(r.queue.nextOrder(), run) }

// Start runs work on a new goroutine. The pending argument is the request that waits for the job. The work's result
// completes that request, unless the request has already ended, for example by a timeout.
func (r *Runner) Start(pending *rpc.Outgoing, work Work) {
	if r.closed {
		pending.OnEnd(protocol.ServerClosed)
		return
	}
	if len(r.running) >= limits.MaxJobs {
		pending.OnEnd(ErrBusy)
		return
	}

	ctx, cancel := context.WithCancel(context.Background())
	j := &job{order: r.queue.nextOrder(), pending: pending, cancel: cancel, done: make(chan struct{})}
	r.running[j.order] = j
	onEnd := pending.OnEnd
	pending.OnEnd = func(err error) {
		cancel()
		onEnd(err)
	}
	r.timeouts.Track(pending)
	go r.run(ctx, j, work)
}

// run is the body of a job's goroutine.
func (r *Runner) run(ctx context.Context, j *job, work Work) {
	defer close(j.done)
	panicked := fault.Safely(func() error {
		j.result = work(ctx)
		return nil
	})
	if panicked != nil {
		j.result = func() error {
			r.faults.Report(panicked)
			return panicked
		}
	}
	r.queue.push(j.order, func() { r.deliver(j) })
}

func (r *Runner) deliver(j *job) {
	delete(r.running, j.order)
	if j.pending.Waiting() {
		j.pending.Finish(j.result())
	}
}

// ExpireJobs ends the jobs that have run past their timeouts.
func (r *Runner) ExpireJobs() { r.timeouts.ExpireRequests() }

// RunPosted runs the posted functions and delivers the finished jobs, in the order in which they were started.
func (r *Runner) RunPosted() {
	for _, t := range r.queue.takeAll() {
		r.faults.Call(t.run)
	}
}

// Await blocks until the running jobs finish, or until limit has passed in real time. It skips any job that was already
// running at an earlier call. A simulator calls it so that quick jobs always finish before the next virtual tick.
func (r *Runner) Await(limit time.Duration) {
	var timeout <-chan time.Time
	expired := false
	for _, j := range r.running {
		skip := j.awaited || expired
		j.awaited = true
		if skip {
			continue
		}
		if timeout == nil {
			timeout = time.After(limit)
		}
		select {
		case <-j.done:
		case <-timeout:
			expired = true
		}
	}
}

// Close waits for every job, and refuses new ones. A job that has a timeout is given the rest of that timeout in
// real time. Any other job is cancelled at once.
func (r *Runner) Close() {
	r.closed = true
	running := slices.SortedFunc(maps.Values(r.running), func(a, b *job) int { return cmp.Compare(a.order, b.order) })
	for _, j := range running {
		timer := time.AfterFunc(r.timeouts.TimeLeft(j.pending), j.cancel)
		defer timer.Stop()
	}
	for _, j := range running {
		<-j.done
		r.deliver(j)
	}
}

// Closed reports whether the runner refuses new jobs.
func (r *Runner) Closed() bool { return r.closed }

// Reopen accepts jobs again after [Runner.Close]. A client needs it, because a closed client may connect again.
func (r *Runner) Reopen() { r.closed = false }
