package launch

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
)

// statsLogger logs a line of network statistics every second, for --netstats. A nil statsLogger logs nothing.
type statsLogger struct {
	logger *slog.Logger
	// clock keeps the interval between two lines positive, even if the caller's time goes back.
	clock steady.Clock
	// intervalStart is when the last line was logged, or when the first update ran if no line has been logged.
	intervalStart time.Time
	// bytesSent is the total of bytes sent at intervalStart.
	bytesSent uint64
	// bytesReceived is the total of bytes received at intervalStart.
	bytesReceived uint64
	// wire is the estimate of the traffic on the network at intervalStart.
	wire transport.Traffic
}

// isDue reports whether a second has passed since the last line.
func (l *statsLogger) isDue(now time.Time) bool {
	if l == nil {
		return false
	}
	now = l.clock.Read(now)
	if l.intervalStart.IsZero() {
		l.intervalStart = now
	}
	return now.Sub(l.intervalStart) >= time.Second
}

// endInterval returns the attributes that describe the traffic since the last line, and starts a new interval.
// It leaves out the figures for the wire if no connection measures them.
func (l *statsLogger) endInterval(now time.Time, sent, received uint64, wire transport.Traffic) []slog.Attr {
	now = l.clock.Read(now)
	elapsed := now.Sub(l.intervalStart)
	attrs := []slog.Attr{
		slog.Int("out_bytes_per_s", perSecond(l.bytesSent, sent, elapsed)),
		slog.Int("in_bytes_per_s", perSecond(l.bytesReceived, received, elapsed)),
	}
	if status.IsMeasured(wire) {
		attrs = append(attrs,
			slog.Int("wire_out_bytes_per_s", perSecond(l.wire.BytesSent, wire.BytesSent, elapsed)),
			slog.Int("wire_in_bytes_per_s", perSecond(l.wire.BytesReceived, wire.BytesReceived, elapsed)),
			slog.Uint64("rejected_packets", wire.Rejected),
		)
	}

	l.intervalStart = now
	l.bytesSent = sent
	l.bytesReceived = received
	l.wire = wire
	return attrs
}

// describePaths says how many clients are on each path, as in "quic:1,srtp:9".
func describePaths(peers []server.PeerStats) string {
	counts := map[string]int{}
	for _, peer := range peers {
		if peer.Wire.Path != "" {
			counts[peer.Wire.Path]++
		}
	}
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s:%d", path, counts[path]))
	}
	return strings.Join(parts, ",")
}

// predictionOnClient returns the attributes that say how many entities a client has no room to predict, and which field
// has caused the most corrections. It leaves out either fact if there is nothing to tell.
func predictionOnClient(stats client.Stats) []slog.Attr {
	attrs := describeUnpredicted(stats.Unpredicted)
	if len(stats.Corrections) == 0 {
		return attrs
	}
	// The fields are sorted so that a tie always goes to the same field, which is the inspector's first row.
	field := slices.MaxFunc(slices.Sorted(maps.Keys(stats.Corrections)), func(a, b string) int {
		sumA, sumB := stats.Corrections[a], stats.Corrections[b]
		return cmp.Or(cmp.Compare(sumA.Count, sumB.Count), cmp.Compare(sumA.Total, sumB.Total))
	})
	sum := stats.Corrections[field]
	return append(attrs,
		slog.String("correction_field", field),
		slog.Uint64("correction_count", sum.Count),
		describeSize("correction_mean", sum.Total/float64(sum.Count)),
		describeSize("correction_largest", sum.Largest),
		describeSize("correction_last", sum.Last),
	)
}

// predictionOnServer returns the attributes that say how many entities the clients have no room to predict, and which
// client's last reported correction is the largest. It leaves out either fact if there is nothing to tell.
func predictionOnServer(peers []server.PeerStats) []slog.Attr {
	unpredicted := 0
	var worst server.PeerStats
	for _, peer := range peers {
		unpredicted += peer.Unpredicted
		if peer.CorrectionField != "" && (worst.CorrectionField == "" || peer.CorrectionSize > worst.CorrectionSize) {
			worst = peer
		}
	}
	attrs := describeUnpredicted(unpredicted)
	if worst.CorrectionField == "" {
		return attrs
	}
	return append(attrs,
		slog.Uint64("correction_peer", uint64(worst.Peer)),
		// The client chose this text. Log handlers quote a value, so keep the text out of keys and out of the message.
		slog.String("correction_field", worst.CorrectionField),
		describeSize("correction_size", worst.CorrectionSize),
	)
}

// describeUnpredicted returns the attribute for a count of unpredicted entities, or none if the count is zero.
func describeUnpredicted(count int) []slog.Attr {
	if count == 0 {
		return nil
	}
	return []slog.Attr{slog.Int("unpredicted", count)}
}

// describeSize returns the attribute for the size of a correction, rounded to three significant digits.
func describeSize(key string, size float64) slog.Attr {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", size), 64) // A printed float always parses.
	return slog.Float64(key, rounded)
}

// perSecond returns how fast a counter has grown. It returns zero if the counter has gone down.
func perSecond(before, after uint64, elapsed time.Duration) int {
	growth := after - min(before, after)
	return int(float64(growth) / elapsed.Seconds())
}

// logServer logs a server's statistics, if a line is due.
func (l *statsLogger) logServer(now time.Time, s *server.Server) {
	if !l.isDue(now) {
		return
	}
	stats := s.Stats()
	traffic := l.endInterval(now, stats.BytesSent, stats.BytesReceived, stats.Wire)
	if paths := describePaths(stats.Peers); paths != "" {
		traffic = append(traffic, slog.String("paths", paths))
	}
	l.logger.Info("netstats",
		"clients", len(stats.Peers),
		slog.GroupAttrs("", traffic...),
		"late_commands", stats.LateCommands,
		"missed_ticks", stats.MissedTicks,
		slog.GroupAttrs("", predictionOnServer(stats.Peers)...),
	)
}

// logClient logs a client's statistics, if a line is due.
func (l *statsLogger) logClient(now time.Time, c *client.Client) {
	if !l.isDue(now) {
		return
	}
	stats := c.Stats()
	traffic := l.endInterval(now, stats.BytesSent, stats.BytesReceived, stats.Wire)
	if stats.Wire.Path != "" {
		traffic = append(traffic, slog.String("path", stats.Wire.Path))
	}
	l.logger.Info("netstats",
		slog.GroupAttrs("", traffic...),
		"rollbacks", stats.Rollbacks,
		"ticks_ahead", stats.Unacknowledged,
		"delay", stats.Delay.Round(time.Millisecond),
		slog.GroupAttrs("", predictionOnClient(stats)...),
	)
}
