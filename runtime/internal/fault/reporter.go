package fault

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// A callback that runs on every tick may panic on every tick, so reports of its panics are throttled.
const (
	// panicBurst is how many panics of one callback are reported before the throttle starts.
	panicBurst = 10
	// panicInterval is the time between two reports once the throttle has started.
	panicInterval = time.Second
)

// repeatInterval is the least time between two reports about one field. Without it, a bad value would be reported at
// every snapshot.
const repeatInterval = 10 * time.Second

// Reporter delivers errors to one world's OnError.
type Reporter struct {
	// Counts counts every fault, including those that the throttles kept from being reported.
	Counts Counts

	clock   *timeline.Clock
	onError func(error)
	// deferred holds the errors that wait for the next call of Flush.
	deferred []error
	// panicsPaidAt has, for each callback, the uptime at which the callback may again have a full panicBurst of panics
	// reported. Each report moves that time later by panicInterval.
	panicsPaidAt map[string]time.Duration
	// silentUntil has, for each field that was reported, the time at which it may be reported again.
	silentUntil map[field]time.Duration
}

// Counts is how many faults of each kind a world has had.
type Counts struct {
	// Clamped counts the fields that were out of range, and were sent clamped.
	Clamped uint64
	// Unsendable counts the values that could not be sent at all, and so kept their last good state.
	Unsendable uint64
	// ShortenedRewinds counts the rewinds that could not go as far back as a player lagged.
	ShortenedRewinds uint64
}

// field identifies one field of a channel or of an RPC.
type field struct {
	subject string
	path    string
}

// NewReporter returns a reporter that calls onError, and whose throttles follow a clock's uptime.
func NewReporter(clock *timeline.Clock, onError func(error)) *Reporter {
	return &Reporter{
		clock:        clock,
		onError:      onError,
		panicsPaidAt: map[string]time.Duration{},
		silentUntil:  map[field]time.Duration{},
	}
}

// Report calls OnError at once. OnError may change the world, so use [Reporter.Defer] in the middle of a change.
func (r *Reporter) Report(err error) { r.onError(err) }

// Defer keeps an error for the next call of [Reporter.Flush].
func (r *Reporter) Defer(err error) { r.deferred = append(r.deferred, err) }

// Flush reports the deferred errors, oldest first.
func (r *Reporter) Flush() {
	for len(r.deferred) > 0 {
		err := r.deferred[0]
		r.deferred = r.deferred[1:]
		r.onError(err)
	}
}

// Call runs one of the game's one-off callbacks. A panic in the callback goes to OnError at once, with no throttling.
func (r *Reporter) Call(callback func()) {
	err := Safely(func() error {
		callback()
		return nil
	})
	if err != nil {
		r.onError(err)
	}
}

// Protect runs a callback that the runtime calls again and again, and reports whether it returned without a panic.
// The report of a panic carries the callback's name, and is throttled and deferred.
func (r *Reporter) Protect(name string, callback func()) (returned bool) {
	defer func() {
		if cause := recover(); cause != nil && r.mayReportPanic(name) {
			r.Defer(fmt.Errorf("%s: %w", name, panicError(cause)))
		}
	}()
	callback()
	return true
}

func (r *Reporter) mayReportPanic(name string) bool {
	now := r.clock.Uptime
	paidAt := max(r.panicsPaidAt[name], now) + panicInterval
	if paidAt > now+panicBurst*panicInterval {
		return false
	}
	r.panicsPaidAt[name] = paidAt
	return true
}

// Due reports whether a fault in one field of a channel or an RPC should be reported now.
// After it returns true, it returns false for the same field until repeatInterval has passed.
func (r *Reporter) Due(subject, path string) bool {
	key := field{subject, path}
	if r.clock.Uptime < r.silentUntil[key] {
		return false
	}
	r.silentUntil[key] = r.clock.Uptime + repeatInterval
	return true
}
