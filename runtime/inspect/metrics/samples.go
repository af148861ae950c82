package metrics

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// sample is one measured value of a metric family.
type sample struct {
	series series
	kind   prometheus.ValueType
	value  float64
	// labels holds the label values, in the order in which the family's description names the labels.
	labels []string
}

// samples accumulates the values of one scrape.
type samples []sample

func (s *samples) gauge(of series, value float64, labels ...string) {
	*s = append(*s, sample{series: of, kind: prometheus.GaugeValue, value: value, labels: labels})
}

func (s *samples) counter(of series, value uint64, labels ...string) {
	*s = append(*s, sample{series: of, kind: prometheus.CounterValue, value: float64(value), labels: labels})
}

// sampleWorld measures everything but netgen_up. It must run on the world's goroutine.
func sampleWorld(w hooks.World) (s samples) {
	s.gauge(players, float64(len(w.Peers())))
	for _, ch := range w.Channels() {
		count := 0
		for range w.Values(ch.Number) {
			count++
		}
		s.gauge(entities, float64(count), ch.Name)
	}
	if report := w.Status(); report.Server != nil {
		s.addServer(report.Server)
	} else {
		s.addClient(report.Client)
	}
	return s
}

func (s *samples) addRefusals(counts map[protocol.Code]uint64) {
	// A game chooses its own result codes, and a single label that is not valid UTF-8 would fail the whole scrape.
	byCode := map[string]uint64{}
	for code, n := range counts {
		byCode[strings.ToValidUTF8(string(code), "?")] += n
	}
	for code, n := range byCode {
		s.counter(refusals, n, code)
	}
}

func (s *samples) addClient(c *status.Client) {
	stats := &c.Stats
	s.addRefusals(stats.Refusals)
	s.addTraffic(stats.BytesSent, stats.BytesReceived, stats.Malformed, stats.Rollbacks)
	s.addWire(stats.Wire)
	s.gauge(unpredicted, float64(stats.Unpredicted))
	// These labels come from the client's own build, so they are a bounded set.
	for field, sum := range stats.Corrections {
		s.counter(corrections, sum.Count, field)
	}
	if c.Connected {
		link := status.PeerStats{RoundTrip: stats.RoundTrip, Loss: stats.Loss, Cushion: stats.Cushion, Wire: stats.Wire}
		s.addLinks([]status.PeerStats{link})
	}
}

// addWire adds the counters of the transports, unless no connection has kept any.
func (s *samples) addWire(wire transport.Traffic) {
	if status.IsMeasured(wire) {
		s.counter(wireSentBytes, wire.BytesSent)
		s.counter(wireReceivedBytes, wire.BytesReceived)
		s.counter(rejectedPackets, wire.Rejected)
	}
}

// addPaths adds the number of connections on each path.
func (s *samples) addPaths(links []status.PeerStats) {
	byPath := map[string]int{}
	for _, link := range links {
		if path := link.Wire.Path; path != "" {
			byPath[strings.ToValidUTF8(path, "?")]++
		}
	}
	for path, n := range byPath {
		s.gauge(pathConnections, float64(n), path)
	}
}

// addTraffic adds the counters that both servers and clients have.
func (s *samples) addTraffic(sent, received, malformedCount, rollbackCount uint64) {
	s.counter(sentBytes, sent)
	s.counter(receivedBytes, received)
	s.counter(malformed, malformedCount)
	s.counter(rollbacks, rollbackCount)
}

func (s *samples) addServer(stats *status.Server) {
	totals := &stats.Totals
	s.addRefusals(stats.Refusals)
	s.addTraffic(totals.BytesSent, totals.BytesReceived, totals.Malformed, totals.Rollbacks)
	s.addWire(totals.Wire)
	s.counter(ticks, totals.Ticks)
	s.counter(missedTicks, totals.MissedTicks)
	s.counter(lateCommands, totals.LateCommands)
	s.counter(refusedConnections, totals.Refused)
	s.counter(shortenedRewinds, stats.Faults.ShortenedRewinds)
	s.counter(clampedFields, stats.Faults.Clamped)
	s.counter(unsendableValues, stats.Faults.Unsendable)
	s.gauge(connections, float64(len(stats.Peers)))
	s.addUnpredicted(stats.Peers)
	if len(stats.Peers) > 0 {
		s.addLinks(stats.Peers)
	}
}

// addUnpredicted adds the sum of the clients' unpredicted entities. A server exports no corrections, because a client
// chooses the text of the field that it reports, and could create any number of series with that text.
func (s *samples) addUnpredicted(peers []status.PeerStats) {
	total := 0
	for _, peer := range peers {
		total += peer.Unpredicted
	}
	s.gauge(unpredicted, float64(total))
}

// addLinks adds the minimum, median and maximum of each connection statistic. A separate time series for each player
// would make the number of series grow without limit.
func (s *samples) addLinks(links []status.PeerStats) {
	addSpread := func(name series, of func(status.PeerStats) float64) {
		var values []float64
		for _, link := range links {
			values = append(values, of(link))
		}
		slices.Sort(values)
		s.gauge(name, values[0], "min")
		s.gauge(name, values[len(values)/2], "median")
		s.gauge(name, values[len(values)-1], "max")
	}
	addSpread(roundTrip, func(p status.PeerStats) float64 { return p.RoundTrip.Seconds() })
	addSpread(loss, func(p status.PeerStats) float64 { return p.Loss })
	addSpread(cushion, func(p status.PeerStats) float64 { return p.Cushion.Seconds() })
	s.addPaths(links)
}
