package launch

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestNetStatsShowTheWireAndThePath(t *testing.T) {
	pair := harness.NewMeasuredPair(t)
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, nil))
	onServer := statsLogger{logger: logger}
	onClient := statsLogger{logger: logger}
	for range 3 {
		onServer.logServer(pair.Now, pair.Server)
		onClient.logClient(pair.Now, pair.Client)
		pair.OnServer.BytesSent += 700
		pair.OnClient.BytesReceived += 700
		pair.Play(time.Second)
	}
	for _, want := range []string{
		" wire_out_bytes_per_s=700 wire_in_bytes_per_s=0 rejected_packets=2 paths=srtp:1 ",
		" wire_out_bytes_per_s=0 wire_in_bytes_per_s=700 rejected_packets=1 path=srtp ",
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &log)
		}
	}
}

func TestNetStatsShowCorrectionsAndUnpredictedEntitiesOnceThereAreAny(t *testing.T) {
	m := harness.NewEdgeMatch(t, server.Config{Budget: 1_000_000})
	c := m.Dial(harness.SteadyLink(), client.Config{Step: edges.Slide})
	m.Await(c, client.Connected)
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, nil))
	onServer := statsLogger{logger: logger}
	onClient := statsLogger{logger: logger}
	nextLines := func() string {
		log.Reset()
		m.Net.Advance(2 * time.Second)
		onServer.logServer(m.Net.Now(), m.Server)
		onClient.logClient(m.Net.Now(), c)
		return log.String()
	}
	crate := m.Spawn(harness.PeerOf(c), edges.CrateChannel.With(edges.Crate{}))
	nextLines() // The first call starts the interval.
	quiet := nextLines()
	harness.Expect(t, "the lines", strings.Count(quiet, "netstats"), 2)
	if strings.Contains(quiet, "correction") || strings.Contains(quiet, "unpredicted") {
		t.Errorf("with nothing to tell:\n%s", quiet)
	}

	for range limits.MaxPredicted + 2 {
		m.Must(m.Spawn(world.Server, edges.CrateChannel.With(edges.Crate{})).PredictForAll(true))
	}
	nextLines()
	edges.CrateChannel.Get(crate).Y = 0.1
	lines := nextLines()
	for _, want := range []string{
		" unpredicted=3 correction_peer=1 correction_field=Crate.Y correction_size=0.1\n",
		" unpredicted=3 correction_field=Crate.Y correction_count=1 " +
			"correction_mean=0.1 correction_largest=0.1 correction_last=0.1\n",
	} {
		if !strings.Contains(lines, want) {
			t.Errorf("%q is not in:\n%s", want, lines)
		}
	}
	harness.ExpectError(t, "the report", errors.Join(m.TakeReports()...), server.ErrTooManyPredicted)
}

// logged returns some attributes as a line of the log would show them.
func logged(attrs []slog.Attr) string {
	var log strings.Builder
	slog.New(slog.NewTextHandler(&log, nil)).Info("netstats", slog.GroupAttrs("", attrs...))
	_, text, _ := strings.Cut(log.String(), "msg=netstats")
	return strings.TrimSpace(text)
}

func TestNetStatsNameAClientsMostFrequentCause(t *testing.T) {
	got := logged(predictionOnClient(client.Stats{Corrections: map[string]protocol.Corrections{
		"Car.Honks": {Count: 3},
		"Car.X":     {Count: 3, Total: 1, Largest: 0.5, Last: 0.25},
		"Crate.X":   {Count: 1, Total: 90, Largest: 90, Last: 90},
	}}))
	harness.Expect(t, "the line", got,
		"correction_field=Car.X correction_count=3 correction_mean=0.333 correction_largest=0.5 correction_last=0.25")
}

func TestNetStatsQuoteTheLargestReportedCorrection(t *testing.T) {
	peers := []server.PeerStats{
		{Peer: 1, Unpredicted: 2},
		{Peer: 2, CorrectionField: "Car.Honks"},
		{Peer: 3, CorrectionField: `x" clients=9`, CorrectionSize: 7},
		{Peer: 4, CorrectionField: "Car.X", CorrectionSize: 1, Unpredicted: 3},
	}
	harness.Expect(t, "the line", logged(predictionOnServer(peers)),
		`unpredicted=5 correction_peer=3 correction_field="x\" clients=9" correction_size=7`)
	harness.Expect(t, "a correction that moved nothing", logged(predictionOnServer(peers[1:2])),
		"correction_peer=2 correction_field=Car.Honks correction_size=0")
}
