package meter

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/tap"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Client counts what a client receives, second by second.
type Client struct {
	world *core.World
	// each is given every second's traffic.
	each  func(status.Traffic)
	tally tally
	// bytes is the size of all that has been received in the current second.
	bytes uint64
	// started says that the first second has begun.
	started bool
	// secondBeganAt is the uptime at which the current second began.
	secondBeganAt time.Duration
	// Stop removes the meter from its world.
	Stop func()
}

// StartClient starts to meter a client's world. It calls each with every second's traffic.
func StartClient(w *core.World, each func(status.Traffic)) *Client {
	m := &Client{world: w, each: each}
	m.Stop = w.Taps.Add(&tap.Tap{
		Received: m.addBytes,
		Delta: func(ch *entity.Channel, base *wire.Baseline, fields wire.View, r wire.Reader) {
			m.tally.addDelta(ch, base, fields, r)
		},
		PredictedDelta: func(ch *entity.Channel, fields wire.View, r wire.Reader) {
			m.tally.addPredictedDelta(ch, fields, r)
		},
		PredictedState: func(state []byte) {
			m.tally.addPredictedState(state, w.Entities.Tables, nil, func(protocol.ID, int) {})
		},
		Frame: func(method *rpc.Entry, f message.Frame, _ timeline.Snapshot) {
			m.tally.addPayload(method, f.Kind, wire.Whole, f.Payload)
		},
	})
	return m
}

// addBytes counts received bytes. If the current second is over, it first reports that second's traffic.
func (m *Client) addBytes(bytes int) {
	now := m.world.Clock.Uptime
	if !m.started {
		m.started = true
		m.secondBeganAt = now
	}
	if elapsed := now - m.secondBeganAt; elapsed >= time.Second {
		m.secondBeganAt = now - elapsed%time.Second
		m.Flush()
	}
	m.bytes += uint64(bytes)
}

// Flush reports what has been counted so far, without waiting for the second to end.
func (m *Client) Flush() {
	traffic := newTraffic()
	traffic.Bytes = m.bytes
	m.bytes = 0
	m.tally.moveTo(&traffic)
	m.each(traffic)
}
