package zonetest

import (
	"slices"
	"time"
)

// event is a function that runs at a virtual time.
type event struct {
	at  time.Time
	run func()
}

// timeline lists events, the earliest first. Events with the same time stay in the order in which they were added.
type timeline []event

func (t *timeline) add(at time.Time, run func()) {
	i := len(*t)
	for i > 0 && (*t)[i-1].at.After(at) {
		i--
	}
	*t = slices.Insert(*t, i, event{at: at, run: run})
}

// runUntil runs and removes the events that are due at a time.
func (t *timeline) runUntil(now time.Time) {
	for len(*t) > 0 && !(*t)[0].at.After(now) {
		next := (*t)[0]
		*t = (*t)[1:]
		next.run()
	}
}
