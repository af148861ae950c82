package zone

import (
	"fmt"
	"time"
)

// throttle spaces out a repeated action. The zero throttle is ready at once.
type throttle struct {
	// next is the earliest time at which the action may happen again.
	next time.Time
}

// due reports whether the action may happen now. If so, the action is next due after the interval.
func (t *throttle) due(now time.Time, interval time.Duration) bool {
	if !t.ready(now) {
		return false
	}
	t.delay(now, interval)
	return true
}

// ready reports whether the action may happen now, and does not change the throttle.
func (t *throttle) ready(now time.Time) bool { return !now.Before(t.next) }

// delay holds the action back for an interval from now.
func (t *throttle) delay(now time.Time, interval time.Duration) { t.next = now.Add(interval) }

// reset makes the action due at once.
func (t *throttle) reset() { t.next = time.Time{} }

// reportEvery is the shortest time between two reports of errors in the same activity.
const reportEvery = 10 * time.Second

// throttledReporter passes errors to OnError, but does not flood OnError when a fault persists.
type throttledReporter struct {
	onError func(error)
	// throttles has one throttle for each activity that has failed.
	throttles map[string]*throttle
}

// report passes on an error in an activity, such as "renewing the lease", unless that activity was reported recently.
func (r *throttledReporter) report(now time.Time, activity string, err error) {
	if r.throttles == nil {
		r.throttles = map[string]*throttle{}
	}
	if r.throttles[activity] == nil {
		r.throttles[activity] = &throttle{}
	}
	if r.throttles[activity].due(now, reportEvery) {
		r.onError(fmt.Errorf("%s: %w", activity, err))
	}
}
