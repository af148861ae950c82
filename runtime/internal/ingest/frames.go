package ingest

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// kindFilter selects the frames of a run that are acted on.
type kindFilter uint8

const (
	anyKind kindFilter = iota
	onlyWrites
	exceptWrites
)

func (f kindFilter) selects(kind message.Kind) bool {
	return f == anyKind || (f == onlyWrites) == (kind == message.Write)
}

// receiveFrames acts on the frames in a run that filter selects, until the allowance is used up. It returns the rest of
// the run, or an error if a frame breaks the protocol.
func (r *Receiver) receiveFrames(run []byte, allowed *allowance, filter kindFilter) ([]byte, error) {
	for len(run) > 0 && r.conn.Ended == nil {
		f, rest, err := message.CutClientFrame(run)
		if err != nil {
			return nil, err
		}
		if filter.selects(f.Kind) {
			if !r.intake.workload.take(allowed, r.workOf(f)) {
				break
			}
			failuresBefore := r.world.RPC.Failures
			if err := r.receiveFrame(f); err != nil {
				return nil, err
			}
			allowed.chargeFailures(r.world.RPC.Failures - failuresBefore)
		}
		run = rest
	}
	return run, nil
}

// workOf returns the most lanes that the server may have to decode or check to act on a frame.
func (r *Receiver) workOf(f message.Frame) int {
	switch f.Kind {
	case message.Write:
		if cell := r.cellOf(r.tableOf(f), f.About); cell != nil {
			return replicate.WorkOf(cell)
		}
		return 0
	case message.RoutedCall:
		routed, _ := message.ParseRouted(f) // a malformed one is about to end the connection
		f = routed.Call
	}
	if method := r.conn.Link.EntryOf(f); method != nil {
		if shape := method.ShapeOf(f.Kind); shape != nil {
			return shape.Lanes
		}
	}
	return 0
}

func (r *Receiver) receiveFrame(f message.Frame) error {
	switch {
	case f.Kind == message.Write:
		return r.receiveWrite(f)
	case f.Kind == message.RollbackCount:
		r.countRollbacks(f.Serial)
		return r.noteCorrection(f.Payload)
	case r.world.Zone != nil:
		return r.receiveInZone(f)
	default:
		return r.receiveRPC(f)
	}
}

// receiveRPC passes a call, or the answer to one, to the client's link.
func (r *Receiver) receiveRPC(f message.Frame) error {
	link := r.conn.Link
	if f.Kind == message.Call && r.intake.OnInput != nil {
		if method := link.EntryOf(f); method != nil {
			r.intake.OnInput(method.Name, 8*len(f.Payload))
		}
	}
	return link.Receive(f)
}

// countRollbacks updates the counters with the total number of rollbacks that a client claims to have had.
func (r *Receiver) countRollbacks(claimed uint64) {
	const maxIncrease = 1000 // keeps a liar from overflowing the server's total
	increase := min(claimed-min(claimed, r.conn.Stats.Rollbacks), maxIncrease)
	r.conn.Stats.Rollbacks += increase
	r.conn.Totals.Rollbacks += increase
}

// noteCorrection keeps the correction that a client reports with its count of rollbacks, if it reports one.
func (r *Receiver) noteCorrection(payload []byte) error {
	if r.conn.Terms.Version == message.Version1 || len(payload) == 0 {
		return nil
	}
	correction, err := message.ParseCorrection(payload)
	r.conn.Stats.CorrectionField = correction.Field
	r.conn.Stats.CorrectionSize = float64(correction.Size)
	return err
}

// cellOf returns an entity's cell in a table, or nil if there is no such entity, cell or table.
func (r *Receiver) cellOf(table *entity.Table, id protocol.ID) *entity.Cell {
	e := r.world.Entities.Find(id)
	if e == nil || table == nil {
		return nil
	}
	return e.Cell(table.Channel)
}

// sees reports whether a cell, which may be nil, exists and is shown to the client.
func (r *Receiver) sees(cell *entity.Cell) bool {
	return cell != nil && r.client.Sees(cell.Entity) && r.world.Visibility.Shows(r.conn.Player, cell)
}
