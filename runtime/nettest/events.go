package nettest

import (
	"container/heap"
	"time"
)

// event is a function that is scheduled to run at a virtual time.
type event struct {
	at time.Duration
	// order makes events with the same time run in the order in which they were scheduled.
	order uint64
	run   func()
}

// after schedules a function to run once the delay has passed in virtual time.
func (n *Net) after(delay time.Duration, run func()) {
	n.scheduled++
	heap.Push(&n.events, event{at: n.now + delay, order: n.scheduled, run: run})
}

// runDueEvents runs every event whose time has come, including those that the events themselves schedule.
func (n *Net) runDueEvents() {
	for len(n.events) > 0 && n.events[0].at <= n.now {
		heap.Pop(&n.events).(event).run()
	}
}

// eventQueue implements [heap.Interface]. The first element is the event that runs next.
type eventQueue []event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q eventQueue) Less(i, j int) bool {
	if q[i].at != q[j].at {
		return q[i].at < q[j].at
	}
	return q[i].order < q[j].order
}

func (q *eventQueue) Push(x any) { *q = append(*q, x.(event)) }

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
