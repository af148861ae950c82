package predict

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file holds what a server needs to draw for a player of its own. It draws what Step changes between two ticks.
// It draws what guests write as a client would, from one sample in each snapshot.

// AdvanceHostFrame moves the frame on to the tick that the server has just begun.
func (d *Display) AdvanceHostFrame() { d.SetHostFrame(d.Frame.Alpha) }

// SetHostFrame sets how far the frame is from the server's last tick to its next, from 0 to 1.
func (d *Display) SetHostFrame(alpha float64) {
	now := float64(d.clock.Tick) + alpha
	d.Frame = Frame{
		Tick:  d.clock.Tick,
		Alpha: alpha,
		// No sample has a network to cross, so one snapshot of delay always leaves a sample to move towards.
		InterpolationTick: now - float64(d.clock.SnapshotTicks),
		Time:              d.clock.Duration(d.clock.Tick) + time.Duration(alpha*float64(d.clock.Duration(1))),
	}
	if d.roster.Local != 0 {
		d.UpdateFamilies()
	}
}

// SaveBeforeStep keeps each smoothed value as it is before the current tick's Step.
func (d *Display) SaveBeforeStep() { d.saveForHost(d.clock.Tick - 1) }

// SaveAfterStep keeps each smoothed value as the current tick's Step has left it.
func (d *Display) SaveAfterStep() { d.saveForHost(d.clock.Tick) }

func (d *Display) saveForHost(tick protocol.Tick) {
	if d.roster.Local == 0 {
		return
	}
	const depth = 2
	for c := range d.smoothedCells {
		d.cells.Of(c).saved.save(c, tick, depth)
	}
}

// startHostSamples gives a cell that a guest has begun to write the sample that its motion starts from.
func (d *Display) startHostSamples(c *entity.Cell, m *motion) {
	swept := d.store.Journal.Swept
	m.samples = m.samples[:0]
	d.appendSample(c, m, sample{tick: d.clock.TickOf(swept - min(swept, 1)), lanes: c.State.Lanes})
	d.appendSample(c, m, sample{tick: d.clock.TickOf(swept), lanes: c.State.Lanes})
}

// SampleGuestWrites keeps the State of each cell that a guest wrote last. Call it after each snapshot.
func (d *Display) SampleGuestWrites() {
	if d.roster.Local == 0 {
		return
	}
	for c := range d.writtenCells {
		if m := d.followWriter(c); m.remote.isLast {
			d.addSample(c, m, d.clock.Tick, c.Entity.TeleportedAt == d.store.Journal.Swept)
		}
	}
}
