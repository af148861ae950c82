// Package roommetrics exports the figures of a server of rooms to Prometheus. The only labels are the kind of room and
// the code of a refusal, so the number of series does not grow with the rooms, and no series holds a player's text.
//
//net:layer adapter
package roommetrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/runtime/room"
)

// collector implements [prometheus.Collector].
type collector struct {
	server   *room.Server
	process  []series[processState]
	kinds    []series[room.KindStats]
	refusals *prometheus.Desc
}

// New returns a collector for a server. A scrape never waits for a room, so it is answered even while rooms hang.
func New(server *room.Server) prometheus.Collector {
	return &collector{
		server:   server,
		process:  processSeries(),
		kinds:    kindSeries(),
		refusals: describe("refusals_total", "Requests for a room or a list that were refused.", "code"),
	}
}

// Describe implements [prometheus.Collector].
func (c *collector) Describe(to chan<- *prometheus.Desc) {
	for _, s := range c.process {
		to <- s.description
	}
	for _, s := range c.kinds {
		to <- s.description
	}
	to <- c.refusals
}

// Collect implements [prometheus.Collector].
func (c *collector) Collect(to chan<- prometheus.Metric) {
	state := processState{
		Stats:     c.server.Stats(),
		isHealthy: c.server.CheckHealth() == nil,
		isReady:   c.server.CheckReady() == nil,
	}
	for _, s := range c.process {
		to <- metricOf(s.description, s.valueType, s.value(state))
	}
	for _, kind := range state.Kinds {
		for _, s := range c.kinds {
			to <- metricOf(s.description, s.valueType, s.value(kind), validLabel(kind.Kind))
		}
	}

	// Two codes that are not valid UTF-8 can become the same label, and a repeated series would fail the scrape.
	byCode := map[string]uint64{}
	for code, n := range state.Refusals {
		byCode[validLabel(string(code))] += n
	}
	for code, n := range byCode {
		to <- metricOf(c.refusals, prometheus.CounterValue, float64(n), code)
	}
}

// validLabel makes a game's text fit for a label, because one label that is not valid UTF-8 would fail the scrape.
func validLabel(text string) string { return strings.ToValidUTF8(text, "?") }

func metricOf(of *prometheus.Desc, valueType prometheus.ValueType, value float64, labels ...string) prometheus.Metric {
	metric, err := prometheus.NewConstMetric(of, valueType, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(of, err)
	}
	return metric
}
