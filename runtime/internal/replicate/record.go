package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// writeRecord writes the datagram channels that a client sees of one entity.
func (e *encoder) writeRecord(w *wire.Writer, c *Client, v *view, from message.Baselines) {
	e.values.BeginRecord(e.now, from, v.soleCell == nil)
	sources := message.Baselines{Newer: v.sourceOf(from.Newer), Older: v.sourceOf(from.Older), Far: from.Far}
	if cell := v.soleCell; cell != nil {
		e.writeDelta(w, cell, v.stateOf(cell), c.fieldsOf(v, cell), sources)
		return
	}
	for cell := range v.cells {
		if cell.Channel.Policy.OnStream() {
			continue
		}
		if e.values.WriteChanged(w, cell.ChangedFor(v.fields) > sources.Newer) {
			e.writeDelta(w, cell, v.stateOf(cell), c.fieldsOf(v, cell), sources)
		}
	}
}

// writePlainRecord writes what writeRecord would write for any client whose view of an entity is plain.
func (e *encoder) writePlainRecord(w *wire.Writer, entityIndex int, from message.Baselines) {
	public := wire.Whole.Public()
	soleCell := e.viewers.soleCell[entityIndex]
	e.values.BeginRecord(e.now, from, soleCell == nil)
	if soleCell != nil {
		e.writeDelta(w, soleCell, &soleCell.State, public, from)
		return
	}
	for _, cell := range e.viewers.entities[entityIndex].Cells {
		if !cell.Channel.Policy.OnStream() && e.values.WriteChanged(w, cell.ChangedFor(public) > from.Newer) {
			e.writeDelta(w, cell, &cell.State, public, from)
		}
	}
}

// writeDelta writes one channel of a record, with its baselines taken from the cell's history.
func (e *encoder) writeDelta(
	w *wire.Writer, cell *entity.Cell, state *wire.State, fields wire.View, from message.Baselines,
) {
	switch {
	case from.Older != 0:
		e.values.SetBaselines(cell.LanesAt(from.Newer, from.Older, &e.lanes))
	case from.Newer != 0:
		e.values.SetBaselines(cell.LanesAt(from.Newer, from.Newer, &e.lanes))
	default:
		e.values.SetBaselines(cell.Table.Zero.Lanes, cell.Table.Zero.Lanes)
	}
	shape := cell.Table.Channel.Shape
	if shape.UsesFar {
		var farLanes []uint32
		if from.Far != 0 {
			farLanes = cell.FarLanesAt(from.Far, &e.farLanes)
		}
		e.values.SetFarBaseline(farLanes)
	}
	start := w.Len()
	e.values.WriteDelta(w, shape, state, fields)
	if e.observed != nil {
		e.observeDelta(w, start, cell, fields)
	}
}

// writeValue writes one cell's state in a client's message, outside any record, as a delta from the state base.
func (e *encoder) writeValue(w *wire.Writer, c *Client, cell *entity.Cell, state, base *wire.State, fields wire.View) {
	start := w.Len()
	if c.takesEdits() {
		w.EncodeBlobsWith(&e.blobs)
	}
	e.blobs.Room = c.stream.editRoom
	e.blobs.Frugal = cell.Channel.Writable()
	e.values.Write(w, cell.Channel.Shape, state, base, fields)
	c.stream.editRoom = e.blobs.Room
	w.EncodeBlobsWith(nil)
	if e.observed != nil {
		e.observeDelta(w, start, cell, fields)
	}
}
