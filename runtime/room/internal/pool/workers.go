package pool

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// workers starts a pool's goroutines, and watches how long their ticks last. Only the dispatcher uses it.
type workers struct {
	pool *Pool
	all  []*worker
	// checkedAt is the time of the last check.
	checkedAt time.Time
}

// worker is one goroutine that runs ticks.
type worker struct {
	// task is the task whose tick is running, or nil.
	task atomic.Pointer[Task]
	// ticks counts the ticks that the worker has begun.
	ticks atomic.Uint64
	// retired makes the worker exit without taking another task.
	retired atomic.Bool
	// exited is true once the worker's goroutine has returned.
	exited atomic.Bool

	// The remaining fields belong to the dispatcher.

	// seenTicks is what ticks was at the last check.
	seenTicks uint64
	// stuckFor is how long the dispatcher has seen the worker in one tick.
	stuckFor time.Duration
}

// start starts a worker. If only is not nil, the worker runs one tick of that task and exits.
func (ws *workers) start(ctx context.Context, only *Task) {
	w := &worker{}
	w.retired.Store(only != nil)
	ws.all = append(ws.all, w)
	go func() {
		if only != nil {
			w.run(ws.pool, only)
		}
		w.serve(ctx, ws.pool)
		// This is not deferred, so that a tick which ends the goroutine with runtime.Goexit counts as hung.
		w.exited.Store(true)
	}()
}

func (w *worker) serve(ctx context.Context, p *Pool) {
	for !w.retired.Load() {
		select {
		case task := <-p.due:
			w.run(p, task)
		case <-ctx.Done():
			return
		}
	}
}

func (w *worker) run(p *Pool, task *Task) {
	w.ticks.Add(1)
	w.task.Store(task)
	began := time.Now()
	task.runner.Tick(task.phase.lastDue())
	took := time.Since(began)
	w.task.Store(nil)

	p.busy.Add(int64(took))
	task.busy.Add(int64(took))
	task.slow.Store(took > p.config.Overrun)
	task.dispatched.Store(false)
}

// check replaces each worker whose tick has overrun, and tells the runners of ticks that have overrun or hung.
func (ws *workers) check(ctx context.Context, now time.Time) {
	config := &ws.pool.config
	// A longer gap means that the whole process was paused, which is no fault of any task.
	elapsed := min(now.Sub(ws.checkedAt), config.Overrun)
	ws.checkedAt = now

	for _, w := range ws.all {
		task := w.task.Load()
		ticks := w.ticks.Load()
		if task == nil || ticks != w.seenTicks {
			w.seenTicks = ticks
			w.stuckFor = 0
			continue
		}
		before := w.stuckFor
		w.stuckFor += elapsed
		if before <= config.Overrun && w.stuckFor > config.Overrun {
			if !w.retired.Swap(true) {
				ws.start(ctx, nil)
			}
			go task.runner.Overran()
		}
		if w.stuckFor > config.Hang {
			go task.runner.Hung()
		}
	}
	ws.all = slices.DeleteFunc(ws.all, func(w *worker) bool { return w.exited.Load() || w.stuckFor > config.Hang })
}
