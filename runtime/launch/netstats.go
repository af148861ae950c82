package launch

import (
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
)

// Reporter logs a line of figures every second, for --netstats. A nil Reporter logs nothing.
type Reporter struct {
	Logger *slog.Logger

	since          time.Time
	sent, received uint64
}

// rates returns the bytes a second since the last line, once the next is due.
func (r *Reporter) rates(now time.Time, sent, received uint64) (out, in int) {
	seconds := now.Sub(r.since).Seconds()
	out, in = int(float64(sent-min(r.sent, sent))/seconds), int(float64(received-min(r.received, received))/seconds)
	r.since, r.sent, r.received = now, sent, received
	return out, in
}

func (r *Reporter) due(now time.Time) bool {
	if r != nil && r.since.IsZero() {
		r.since = now
	}
	return r != nil && now.Sub(r.since) >= time.Second
}

// Server logs a server's figures, if they are due.
func (r *Reporter) Server(now time.Time, s *server.Server) {
	if !r.due(now) {
		return
	}
	stats := s.Stats()
	var received, late uint64
	for _, peer := range stats.Peers {
		received, late = received+peer.BytesReceived, late+peer.LateCommands
	}
	out, in := r.rates(now, stats.BytesSent, received)
	r.Logger.Info("netstats", "clients", len(stats.Peers), "out_bytes_per_s", out, "in_bytes_per_s", in, "late_commands", late, "missed_ticks", stats.MissedTicks)
}

// Client logs a client's figures, if they are due.
func (r *Reporter) Client(now time.Time, c *client.Client) {
	if !r.due(now) {
		return
	}
	stats := c.Stats()
	out, in := r.rates(now, stats.BytesSent, stats.BytesReceived)
	r.Logger.Info("netstats", "out_bytes_per_s", out, "in_bytes_per_s", in, "rollbacks", stats.Rollbacks, "ticks_ahead", stats.Unacknowledged, "delay", stats.Delay.Round(time.Millisecond))
}
