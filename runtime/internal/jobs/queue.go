package jobs

import (
	"cmp"
	"slices"
	"sync"
)

// queue holds the functions that wait for the world's goroutine. Any goroutine may use it.
type queue struct {
	mu    sync.Mutex
	tasks []task
	// lastOrder is the last number that nextOrder returned.
	lastOrder uint64
}

type task struct {
	// order decides which task runs first. It is fixed when a job starts, and not when the job finishes,
	// so that results come in a repeatable order.
	order uint64
	run   func()
}

func (q *queue) nextOrder() uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastOrder++
	return q.lastOrder
}

func (q *queue) push(order uint64, run func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, task{order: order, run: run})
}

// takeAll empties the queue, and returns its tasks in order.
func (q *queue) takeAll() []task {
	q.mu.Lock()
	tasks := q.tasks
	q.tasks = nil
	q.mu.Unlock()
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Compare(a.order, b.order) })
	return tasks
}
