package server

import (
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/meter"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/internal/status"
)

// Meter calls each with every second's traffic, until stop is called. While any meter is on, encoding a snapshot
// costs several times as much. While none is on, nothing is counted.
func (s *Server) Meter(each func(Traffic)) (stop func()) {
	if each == nil {
		s.config.OnError(errors.New("meter: the function is nil"))
		return func() {}
	}
	return s.meters.add(func(t status.Traffic) { each(Traffic(t)) })
}

// meters holds the callbacks that want a server's traffic. It measures traffic only while there is a callback.
type meters struct {
	world       *core.World
	connections *connections
	replicator  *replicate.Replicator

	// callbacks is replaced and never changed, because a callback may add or remove one.
	callbacks []*func(status.Traffic)
	// meter is nil while there are no callbacks.
	meter *meter.Server
	// ticks counts the ticks of the current second.
	ticks int
	// bytesBefore is the server's total of bytes sent at the start of the current second.
	bytesBefore uint64
}

func (m *meters) add(each func(status.Traffic)) (stop func()) {
	if m.meter == nil {
		m.plugIn()
	}
	added := &each
	m.callbacks = append(slices.Clip(m.callbacks), added)
	return func() {
		isAdded := func(callback *func(status.Traffic)) bool { return callback == added }
		m.callbacks = slices.DeleteFunc(slices.Clone(m.callbacks), isAdded)
		if len(m.callbacks) == 0 {
			m.unplug()
		}
	}
}

func (m *meters) plugIn() {
	m.meter = meter.NewServer(m.world)
	m.replicator.Observe(func() replicate.Observer { return m.meter.NewCounter() })
	m.connections.intake.OnInput = m.meter.Received
	m.world.RPC.OnReply = m.meter.Reply
	m.beginSecond()
}

func (m *meters) unplug() {
	m.meter = nil
	m.replicator.StopObserving()
	m.connections.intake.OnInput = nil
	m.world.RPC.OnReply = nil
}

func (m *meters) beginSecond() {
	m.ticks = 0
	m.bytesBefore = m.connections.group.Totals.BytesSent
}

// endTick gives the callbacks a second's traffic, if a second is over.
func (m *meters) endTick() {
	if m.meter == nil {
		return
	}
	m.ticks++
	if m.ticks < m.world.Clock.TickRate {
		return
	}
	traffic := m.meter.Take()
	traffic.Bytes = m.connections.group.Totals.BytesSent - m.bytesBefore
	m.beginSecond()
	for _, callback := range m.callbacks {
		m.world.Faults.Protect("Meter", func() { (*callback)(traffic) })
	}
}

// overrunInterval is the least time between two reports of traffic over its targets.
const overrunInterval = 10 * time.Second

// checkTargets has OnError told whenever a second's traffic is over the targets.
func (m *meters) checkTargets(targets Targets) {
	var silentUntil time.Duration
	m.add(func(t status.Traffic) {
		now := m.world.Clock.Uptime
		if err := Traffic(t).Check(targets); err != nil && now >= silentUntil {
			silentUntil = now + overrunInterval
			m.world.Faults.Report(err)
		}
	})
}
