// Package metrics exports a server's or a client's counters to Prometheus. The metrics contain no player names,
// addresses or game state.
//
//net:layer adapter
package metrics

import (
	"context"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/runtime/inspect/internal/worldreader"
	"github.com/netgen-go/netgen/runtime/world"
)

// Collector is a [prometheus.Collector] for one world. At each scrape it reads the world between two ticks. The zero
// Collector is ready to use.
//
// To register several collectors, give each a different label value with [prometheus.WrapRegistererWith], and use the
// same label names for all. When a match ends, unregister its collector through the same wrapper.
type Collector struct {
	// reader holds nil while no world is being watched.
	reader atomic.Pointer[worldreader.Reader]
}

// Watch makes the collector read w instead of any earlier world. If w is nil, the collector reads no world. Call Watch
// from Setup. Any goroutine may call it.
func (c *Collector) Watch(w *world.World) { c.reader.Store(worldreader.New(w)) }

// Describe implements [prometheus.Collector]. It sends the same descriptions for a server as for a client, because a
// registry identifies a collector by its descriptions when unregistering it.
func (*Collector) Describe(to chan<- *prometheus.Desc) {
	for _, description := range descriptions() {
		to <- description
	}
}

// Collect implements [prometheus.Collector]. If the world does not tick within two seconds, the only metric is
// netgen_up, with the value 0.
func (c *Collector) Collect(to chan<- prometheus.Metric) {
	reader := c.reader.Load()
	all, err := worldreader.Read(context.Background(), reader, func() samples { return sampleWorld(reader.World) })
	isUp := 1.0
	if err != nil {
		isUp = 0
	}
	all.gauge(up, isUp)

	described := descriptions()
	for _, s := range all {
		metric, err := prometheus.NewConstMetric(described[s.series], s.kind, s.value, s.labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(described[s.series], err)
		}
		to <- metric
	}
}
