package load

import (
	"context"
	"fmt"
	"time"
)

// writeProgress writes one line every second until ctx is done. The counts in a line are totals since the run began.
func writeProgress(ctx context.Context, config *Config, counts *tally, began time.Time) {
	hasGivenHint := false
	for sleep(ctx, time.Second-time.Since(began)%time.Second) {
		elapsed := time.Since(began)
		if elapsed >= config.Duration {
			continue
		}
		r := counts.report(config.Bots, elapsed)
		// A writer that fails must not end the run, so its errors are ignored.
		_, _ = fmt.Fprintf(config.Progress,
			"%4.0fs  playing %d/%d  joins %d (p99 %.0f ms)  round trip p99 %.0f ms  missed ticks %d  refused %d  "+
				"late frames %d\n",
			r.Seconds, counts.playing.Load(), r.Bots, r.Joins.Count, r.Joins.P99, r.RoundTrips.P99, r.MissedTicks,
			total(r.Refusals), r.LateFrames)
		if r.wasRateLimited() && !hasGivenHint {
			hasGivenHint = true
			_, _ = fmt.Fprintln(config.Progress, rateLimitHint)
		}
	}
}
