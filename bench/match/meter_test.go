package match

import (
	"testing"
	"time"
)

func TestLatenessCountsLateAndSkippedTicks(t *testing.T) {
	const ms = time.Millisecond
	clock := lateness{period: 100 * ms}
	start := time.Unix(1000, 0)
	for _, tick := range []struct {
		at, delay time.Duration
		missed    int
	}{
		{at: 30 * ms}, // The first tick is late, which only the second reveals.
		{at: 100 * ms},
		{at: 290 * ms, delay: 90 * ms},
		{at: 410 * ms, delay: 110 * ms, missed: 1},
		{at: 410 * ms, delay: 10 * ms},
		{at: 1050 * ms, delay: 550 * ms, missed: 4}, // The server skips three ticks, and then catches up.
		{at: 1050 * ms, delay: 150 * ms, missed: 1},
		{at: 1050 * ms, delay: 50 * ms},
		{at: 1100 * ms},
	} {
		delay, missed := clock.tick(start.Add(tick.at))
		if delay != tick.delay || missed != tick.missed {
			t.Errorf("got a delay of %v and %d missed, want %+v", delay, missed, tick)
		}
	}
}
