package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	rateLimitHint = "The server limits what one address may ask for, and the bots share an address. " +
		"Start the server with --net-exempt and the bots' address, or set room.Limits.Exempt."
	lateFramesHint = "The bots' machine could not keep up, so the times above are partly its own. " +
		"Run fewer bots on each machine, or lower FrameRate."
	// tolerableLatePercent is the share of late frames above which the report warns of the bots' machine.
	tolerableLatePercent = 1
)

// String returns the report as a table, followed by advice if the run was limited by something other than the game.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d bots for %.0f s; at the end %d were playing and %d were waiting\n\n",
		r.Bots, r.Seconds, r.Playing, r.Waiting)

	fmt.Fprintf(&b, "%-14s %9s %9s %9s %9s %9s\n", "", "count", "p50 ms", "p95 ms", "p99 ms", "max ms")
	writeTimes(&b, "joins", r.Joins)
	writeTimes(&b, "round trips", r.RoundTrips)
	writeTimes(&b, "snapshot gaps", r.SnapshotGaps)
	writeTimes(&b, "moves", r.Moves)
	writeTimes(&b, "reconnections", r.Reconnections)

	fmt.Fprintf(&b, "\nmissed ticks   %d of %d (%.2f%%)\n", r.MissedTicks, r.Ticks, percent(r.MissedTicks, r.Ticks))
	fmt.Fprintf(&b, "late frames    %d of %d (%.2f%%)\n", r.LateFrames, r.Frames, percent(r.LateFrames, r.Frames))
	fmt.Fprintf(&b, "payload        %.0f B/s up and %.0f B/s down for each bot\n", r.Payload.Up, r.Payload.Down)
	if r.Wire != (Traffic{}) {
		fmt.Fprintf(&b, "on the wire    %.0f B/s up and %.0f B/s down for each bot\n", r.Wire.Up, r.Wire.Down)
	}
	writeOutcomes(&b, "refused", r.Refusals)
	writeOutcomes(&b, "ended", r.Endings)
	if r.Errors.Count > 0 {
		fmt.Fprintf(&b, "errors         %d, first %q\n", r.Errors.Count, r.Errors.First)
	}
	if r.Stuck > 0 {
		fmt.Fprintf(&b, "stuck bots     %d\n", r.Stuck)
	}
	if r.Panics.Count > 0 {
		fmt.Fprintf(&b, "bots' panics   %d, first %s\n", r.Panics.Count, strings.TrimSpace(r.Panics.First))
	}

	if r.wasRateLimited() {
		fmt.Fprintf(&b, "\n%s\n", rateLimitHint)
	}
	if percent(r.LateFrames, r.Frames) > tolerableLatePercent {
		fmt.Fprintf(&b, "\n%s\n", lateFramesHint)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (r Report) wasRateLimited() bool { return r.Refusals[protocol.RateLimited].Count > 0 }

func writeTimes(b *strings.Builder, name string, t Times) {
	if t.Count == 0 {
		fmt.Fprintf(b, "%-14s %9d\n", name, 0)
		return
	}
	fmt.Fprintf(b, "%-14s %9d %9.1f %9.1f %9.1f %9.1f\n", name, t.Count, t.P50, t.P95, t.P99, t.Max)
}

// writeOutcomes quotes each reason, because a reason comes from the server and may hold a terminal's control codes.
func writeOutcomes(b *strings.Builder, name string, outcomes map[protocol.Code]Outcome) {
	for _, code := range slices.Sorted(maps.Keys(outcomes)) {
		fmt.Fprintf(b, "%-14s %d with %q, first %q\n", name, outcomes[code].Count, string(code), outcomes[code].First)
	}
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
