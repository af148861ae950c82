package inspect

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// graphedSeconds is how many seconds of traffic the page's graphs show.
	graphedSeconds = 60
	// maxIdleSeconds is how long metering continues after the page's last request.
	maxIdleSeconds = 10
)

// trafficSample is one second of what a server sent to its clients, or of what a client received.
// Its maps are never modified, so they can be shared with the goroutine that serves the page.
type trafficSample struct {
	// Bytes is the total payload.
	Bytes uint64 `json:"bytes"`
	// Channels holds the bits spent on each channel, by name.
	Channels map[string]uint64 `json:"channels"`
	// RPCs holds the bits spent on each RPC, by name.
	RPCs map[string]uint64 `json:"rpcs"`
	// Fields holds the bits spent on each field, by a path such as "Body.Pos.X".
	Fields map[string]uint64 `json:"fields"`
	// Received holds the bits that a server received from all clients, by RPC, command or channel name.
	Received map[string]uint64 `json:"received"`
	// ClientBytes is the most bytes that a server sent to any one client.
	ClientBytes uint64 `json:"clientBytes"`
	// EntityBytes is the most bytes that a server sent to one client about one entity.
	EntityBytes uint64 `json:"entityBytes"`
	// Snapshots is the most snapshots that a server sent to any one client.
	Snapshots uint64 `json:"snapshots"`
	// Events is the most reliable events that a server sent to any one client.
	Events uint64 `json:"events"`
}

// bandwidthHistory keeps a world's recent traffic. Metering slows a server, so the meter runs only while the page
// keeps asking for samples.
type bandwidthHistory struct {
	// samples holds up to graphedSeconds samples, oldest first.
	samples []trafficSample
	// idleSeconds counts the samples that have been taken since the page's last request.
	idleSeconds int
	// stopMeter removes the meter from the world. It is nil while no meter is running.
	stopMeter func()
	// bytesSent holds the running total of bytes sent to each client, as of the previous sample.
	bytesSent map[world.Peer]uint64
}

// recent returns a copy of the samples, and starts the meter or keeps it running.
func (h *bandwidthHistory) recent(w hooks.World) []trafficSample {
	h.idleSeconds = 0
	if h.stopMeter == nil {
		h.startMeter(w)
	}
	return slices.Clone(h.samples)
}

func (h *bandwidthHistory) startMeter(w hooks.World) {
	h.busiestClientBytes(w) // This call records the totals that the first sample is measured from.
	h.stopMeter = w.Meter(func(t status.Traffic) {
		var heaviestEntityBits uint64
		for _, bits := range t.Entities {
			heaviestEntityBits = max(heaviestEntityBits, bits)
		}
		h.add(trafficSample{
			Bytes:       t.Bytes,
			Channels:    t.Channels,
			RPCs:        t.RPCs,
			Fields:      t.Fields,
			Received:    t.Received,
			ClientBytes: h.busiestClientBytes(w),
			EntityBytes: (heaviestEntityBits + 7) / 8,
			Snapshots:   t.Snapshots,
			Events:      t.ReliableEvents,
		})
	})
}

// busiestClientBytes returns the most bytes that the server has sent to any one client since the previous call.
// In a client's world it returns zero.
func (h *bandwidthHistory) busiestClientBytes(w hooks.World) uint64 {
	report := w.Status()
	if report.Server == nil {
		return 0
	}
	var most uint64
	totals := map[world.Peer]uint64{}
	for _, peer := range report.Server.Peers {
		previous := h.bytesSent[peer.Peer]
		if previous > peer.BytesSent {
			// The player has reconnected, and the new connection counts from zero.
			previous = 0
		}
		totals[peer.Peer] = peer.BytesSent
		most = max(most, peer.BytesSent-previous)
	}
	h.bytesSent = totals
	return most
}

// add appends a sample. If the page has stopped asking, add stops the meter and discards the history.
func (h *bandwidthHistory) add(sample trafficSample) {
	excess := max(len(h.samples)+1-graphedSeconds, 0)
	h.samples = append(h.samples[excess:], sample)

	h.idleSeconds++
	if h.idleSeconds == maxIdleSeconds {
		h.stopMeter()
		*h = bandwidthHistory{}
	}
}
