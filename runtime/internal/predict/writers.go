package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file follows which machine wrote last to a channel that clients may write, because that decides the timeline.
// Each change of timeline is eased.

// remoteWrite is the last value that another machine gave to a cell.
type remoteWrite struct {
	// isLast says that gameplay on this machine has not written to the cell since.
	isLast bool
	// value is a copy of the live value just after the write. It is nil until the first such write.
	value erased.Value
}

// followsWriters reports whether this machine needs to know who wrote a cell last. A server with no player draws
// nothing, and so does not.
func (d *Display) followsWriters(c *entity.Cell) bool {
	return c.Channel.Smoothed() && c.Channel.Writable() && d.roster.Local != 0
}

// mayWrite reports whether gameplay on this machine may write a cell.
func (d *Display) mayWrite(c *entity.Cell) bool {
	return d.roster.IsServer || c.WritableBy(d.roster.Local)
}

// followWriter notices a write by gameplay on this machine, and returns the cell's motion. Gameplay writes by plain
// assignment, so the only sign is that the live value has changed.
func (d *Display) followWriter(c *entity.Cell) *motion {
	m := d.cells.Of(c)
	// During a rewind the live values are not gameplay's own.
	if !m.remote.isLast || d.store.Rewound || !c.Channel.Type.Apart(c.Value, m.remote.value) || !d.mayWrite(c) {
		return m
	}
	// The write itself shows at once. Only the gap between the two timelines is eased.
	if shown := d.viewInPast(c, m); shown != nil {
		d.beginFrom(c, m, shown)
		d.endAt(c, m, m.remote.value)
	}
	m.remote.isLast = false
	return m
}

// NoteLocalWrite says that gameplay on a client has written to a cell. Drawing the cell would show that too, but a cell
// may go undrawn for a long time.
func (d *Display) NoteLocalWrite(c *entity.Cell) {
	if d.followsWriters(c) {
		d.followWriter(c)
	}
}

// BeforeRemoteWrite must be called just before another machine's value replaces a cell's live value. Afterwards call
// either [Display.AfterRemoteWrite] or [Display.CancelRemoteWrite].
func (d *Display) BeforeRemoteWrite(c *entity.Cell) {
	isNew := c.Fresh() && !d.roster.IsServer
	if d.followsWriters(c) && !isNew && d.timeline(c) == present {
		d.BeginCorrection(c)
	}
}

// CancelRemoteWrite says that the cell has kept its live value after all.
func (d *Display) CancelRemoteWrite(c *entity.Cell) {
	if d.followsWriters(c) {
		d.EndCorrection(c)
	}
}

// AfterRemoteWrite says that the cell's live value is now another machine's.
func (d *Display) AfterRemoteWrite(c *entity.Cell) {
	if !d.followsWriters(c) {
		return
	}
	m := d.cells.Of(c)
	if d.roster.IsServer && !m.remote.isLast {
		d.startHostSamples(c, m)
	}
	// A player's own entity is drawn as soon as it arrives, and stays in the present until somebody else writes to it.
	isOwnAndNew := !d.roster.IsServer && len(m.samples) == 0 && c.Entity.Owner == d.roster.Local
	isOwnersAlone := !d.roster.IsServer && c.Channel.Policy.Ownership == protocol.OwnershipOwner
	if !isOwnAndNew && !isOwnersAlone {
		if m.remote.value == nil {
			m.remote.value = c.Channel.Type.New()
		}
		c.Channel.Type.Copy(m.remote.value, c.Value)
		m.remote.isLast = true
	}
	d.EndCorrection(c)
}

// BeforeTransfer must be called on a client just before an entity's owner changes. Call [Display.AfterTransfer] once
// the entity has its new values.
func (d *Display) BeforeTransfer(e *entity.Entity) {
	for c := range e.Smoothed {
		if c.Channel.Writable() {
			d.BeginCorrection(c)
		}
	}
}

// AfterTransfer eases any change of timeline that a transfer has caused.
func (d *Display) AfterTransfer(e *entity.Entity) {
	for c := range e.Smoothed {
		if c.Channel.Writable() {
			d.EndCorrection(c)
		}
	}
}

// writtenCells visits every cell of a smoothed channel that clients may write.
func (d *Display) writtenCells(yield func(*entity.Cell) bool) {
	for _, table := range d.store.Tables {
		if !table.Channel.Smoothed() || !table.Channel.Writable() {
			continue
		}
		for c := range table.Unsorted {
			if !yield(c) {
				return
			}
		}
	}
}
