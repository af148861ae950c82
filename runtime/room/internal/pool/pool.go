// Package pool runs many periodic tasks on a few goroutines. It spreads the tasks over their period, and keeps a task
// that overruns or hangs from holding up the others.
package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Runner is the work of one task.
type Runner interface {
	// Tick does the work that is due at a time. The times of one task differ by whole periods. A period in which the
	// task is still running, or is still waiting for a worker, has no call of its own.
	Tick(due time.Time)
	// Overran is told that a call of Tick has lasted longer than [Config.Overrun]. The call is still running.
	Overran()
	// Hung is told that a call of Tick has lasted longer than [Config.Hang]. The call is still running.
	Hung()
}

// Config is a pool's settings. Every field is required.
type Config struct {
	// Workers is how many ticks run at once, not counting the ticks that overrun.
	Workers int
	// MaxTasks is the most tasks that the pool will be given at once.
	MaxTasks int
	// Overrun is how long a tick may keep a worker.
	Overrun time.Duration
	// Hang is how long a tick may last.
	Hang time.Duration
}

// Pool runs tasks. Any goroutine may use it.
type Pool struct {
	config Config
	// due holds the tasks that wait for a worker.
	due chan *Task
	// wake tells the dispatcher that there is a new phase.
	wake chan struct{}
	// busy adds up the time spent in ticks, in nanoseconds.
	busy atomic.Int64
	// dispatchedAt is when the dispatcher last ran, as nanoseconds since the schedule's epoch.
	dispatchedAt atomic.Int64

	mu       sync.Mutex
	schedule schedule
}

// Task is a [Runner] that has been added to a pool.
type Task struct {
	runner Runner
	phase  *phase
	// index is the task's position in its phase, or -1 once the task has been removed. The pool's mutex guards it.
	index int
	// dispatched is true from when the task is given to the workers until its tick returns.
	dispatched atomic.Bool
	// slow is true if the task's last tick overran. Its next tick then runs on a goroutine of its own.
	slow atomic.Bool
	// busy adds up the time spent in the task's ticks, in nanoseconds.
	busy atomic.Int64
}

// New returns a pool that runs nothing until [Pool.Run] is called.
func New(config Config) *Pool {
	return &Pool{
		config:   config,
		due:      make(chan *Task, config.MaxTasks),
		wake:     make(chan struct{}, 1),
		schedule: schedule{epoch: time.Now(), phaseSize: tasksPerWorkerInPhase * config.Workers},
	}
}

// Add starts to tick a runner rate times a second.
func (p *Pool) Add(runner Runner, rate int) *Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	task := &Task{runner: runner}
	if isNewPhase := p.schedule.add(task, rate, time.Now()); isNewPhase {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	return task
}

// Remove stops ticking a task. A tick that is running or is waiting for a worker still completes.
func (p *Pool) Remove(task *Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.schedule.remove(task)
}

// Busy returns the total time that the pool has spent in ticks.
func (p *Pool) Busy() time.Duration { return time.Duration(p.busy.Load()) }

// Busy returns the total time that the task has spent in ticks.
func (t *Task) Busy() time.Duration { return time.Duration(t.busy.Load()) }

// Idle returns how long it is since the pool last looked for due tasks. While the pool runs, that is at most Overrun.
func (p *Pool) Idle() time.Duration {
	return time.Since(p.schedule.epoch) - time.Duration(p.dispatchedAt.Load())
}

// Run ticks the tasks until ctx is done. It does not wait for the ticks that are running then.
func (p *Pool) Run(ctx context.Context) {
	running := workers{pool: p, checkedAt: time.Now()}
	for range p.config.Workers {
		running.start(ctx, nil)
	}

	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-p.wake:
		}
		now := time.Now()
		p.dispatchedAt.Store(int64(now.Sub(p.schedule.epoch)))
		running.check(ctx, now)
		next := p.dispatch(now, func(slow *Task) { running.start(ctx, slow) })
		timer.Reset(min(time.Until(next), p.config.Overrun/2))
	}
}

// dispatch gives the due tasks to the workers, or to runAlone if they are slow. It returns when more will be due.
func (p *Pool) dispatch(now time.Time, runAlone func(*Task)) (next time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	next = now.Add(time.Hour)
	for _, ph := range p.schedule.phases {
		if ph.advance(now) {
			for _, task := range ph.tasks {
				p.dispatchTask(task, runAlone)
			}
		}
		if due := ph.nextDue(); due.Before(next) {
			next = due
		}
	}
	return next
}

func (p *Pool) dispatchTask(task *Task, runAlone func(*Task)) {
	if !task.dispatched.CompareAndSwap(false, true) {
		return
	}
	if task.slow.Load() {
		runAlone(task)
		return
	}
	select {
	case p.due <- task:
	default:
		// Removed tasks have filled the queue, so this task must wait for its next period.
		task.dispatched.Store(false)
	}
}
